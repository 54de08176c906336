// Package function is the contract of krmpipe's KRM functions. A [Function] is a plain value
// that knows nothing of streams or exit codes, so the same code runs over the wire ([Serve]),
// inside another Go program ([Function.Process]) and in-process ([Function.Apply]).
package function

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A Function reads documents, may edit them, and reports findings.
type Function struct {
	Name string
	// Doc is the function's README, which is also its --help.
	Doc string
	// Validator is set if the function never edits.
	Validator bool
	Rules     []finding.Rule
	Run       func(*Pass)
}

// Input is what one run of a function is given.
type Input struct {
	Resources []*document.Resource
	// Config is nil when the function is given none.
	Config *document.Resource
	Target Target
	// FromKustomize is set if kustomize calls the function. It strips comments, and shows no kustomization.
	FromKustomize bool
	// Known is what the caller knows of kinds beyond the resources.
	Known Known
}

// Known is knowledge of kinds from outside a function's input and configuration.
type Known struct {
	// Scopes yields to the function's own configuration, and beats all else.
	Scopes map[kinds.GroupKind]kinds.Scope
	// CRDs yield to those in the input.
	CRDs []*document.Resource
}

// Outcome is what one run of a function has to say.
type Outcome struct {
	Findings []finding.Finding
	// Summary describes the state that the run left, so a second run gives the same. It may be empty.
	Summary string

	omitItems bool
}

// A Pass is one run of a function.
type Pass struct {
	Input
	Outcome

	function *Function
	objects  []*document.Resource
	layers   *kustomization.Layers
}

// Apply runs the function, which edits the resources in place. After an error finding they
// may be half edited, and must not be written.
func (f *Function) Apply(in Input) Outcome {
	p := &Pass{Input: in, function: f}
	f.Run(p)
	p.checkShapes(f.Validator)
	p.checkConfigIsLocal()
	p.Findings = finding.Sorted(p.Findings)
	return p.Outcome
}

// Report records a finding at a node of r, or at its start if n is nil. With no r it has no place.
func (p *Pass) Report(r *document.Resource, n *document.Node, f finding.Finding) {
	if r != nil {
		f = r.Locate(n, f)
	}
	p.Findings = append(p.Findings, f)
}

// Failed reports whether an error has been recorded.
func (p *Pass) Failed() bool { return finding.Failed(p.Findings) }

// Kinds returns what is known of kinds, from the tables and from the input as it stands now.
func (p *Pass) Kinds(declared map[kinds.GroupKind]kinds.Scope) *kinds.Catalog {
	if len(declared) == 0 {
		declared = p.Known.Scopes
	} else if len(p.Known.Scopes) > 0 {
		own := declared
		declared = maps.Clone(p.Known.Scopes)
		maps.Copy(declared, own)
	}
	return kinds.New(append(slices.Clip(p.Resources), p.Known.CRDs...), declared)
}

// NameOf returns the last element of an image's name, without tag or digest.
func NameOf(image string) string {
	name, _, _ := strings.Cut(image, "@")
	name, _, _ = strings.Cut(path.Base(name), ":")
	return name
}

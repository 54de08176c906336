// Package function is the contract of krmpipe's KRM functions. A [Function] is a plain value
// that knows nothing of streams or exit codes, so the same code runs over the wire ([Serve]),
// inside another Go program ([Function.Process]) and in-process ([Function.Apply]).
package function

import (
	"context"
	"io/fs"
	"path"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A Function reads documents, may edit them, and reports findings.
type Function struct {
	Name string
	// Doc is the function's README, which is also its --help.
	Doc string
	// Validator is set if the function never edits.
	Validator bool
	// Repeatable is set for a mutator that changes nothing in its own output, so that a render may run it again.
	Repeatable bool
	// StandsInFor lists other people's images whose work it does.
	StandsInFor []Image
	Rules       []finding.Rule
	Run         func(*Pass)
}

// An Image is a function of kpt's catalog.
type Image struct {
	// Name is what follows the catalog's prefix. One with a slash is the whole name of a
	// function that is part of kpt, and has no image to run instead.
	Name string
	// Versions lists series such as "v0.2", oldest first. A step that pins another runs its image.
	Versions []string
}

// Input is what one run of a function is given.
type Input struct {
	Resources []*document.Resource
	// Config is nil when the function is given none.
	Config *document.Resource
	Target Target
	// Dir is the folder of the package that the function runs in, and Subpackages holds the
	// folders of those below it. They are named as in the resources' paths; "" is ".".
	Dir         string
	Subpackages []string
	// Image is the name of the catalog's image that the function runs in place of, or "".
	Image string
	// Version is the version of the catalog's image that the step pins, as in "v0.1" or "v0.1.4", or "".
	Version string
	// OthersSkipped is set if a check leaves out a mutator of the step's pipeline, before or after it.
	// What the step finds nothing of may be what that one adds, for this render or the next.
	OthersSkipped bool
	// FromKustomize is set if kustomize calls the function. It strips comments, and shows no kustomization.
	FromKustomize bool
	// Known is what the caller knows of kinds beyond the resources.
	Known Known
	// Shared, if set, is the result of [Input.NewIndex], which spares each validator from making its own.
	Shared *index.Index
}

// Pinned reports whether the step pins that version of the catalog's image, or one of that series.
func (in Input) Pinned(version string) bool { return strings.HasPrefix(in.Version+".", version+".") }

// MayLack reports whether a step that was not run might supply what the function looks for in vain.
func (in Input) MayLack() bool { return in.Target.Unfinished || in.OthersSkipped }

// Known is knowledge of kinds from outside a function's input and configuration.
type Known struct {
	// Scopes yields to the function's own configuration, and beats all else.
	Scopes map[kinds.GroupKind]kinds.Scope
	// Release is that of the cluster, or 0. It yields to the function's own configuration.
	Release kinds.Release
	// CRDs yield to those in the input.
	CRDs []*document.Resource
	// Configured holds the CRDs that the user says the cluster has. They yield to those in the input too.
	Configured kinds.Definitions
	// Repository holds the CRDs found anywhere around the input. The cluster may have later ones.
	Repository kinds.Definitions
	// Schemas holds the user's folders of JSON schemas. Each must be comparable, as those of package os are.
	Schemas []fs.FS
	// Memo, if set, is shared by the runs of one command.
	Memo *Memo
}

// Outcome is what one run of a function has to say.
type Outcome struct {
	Findings []finding.Finding
	// Summary describes the state that the run left, so a second run gives the same. It may be empty.
	Summary string
	// Changes holds what the caller has yet to do to the files. It is empty after an error.
	Changes []Change
	// Log is what the function printed for its user.
	Log string
	// Declined says why the function cannot do the work of the image that it stands in for, or is "".
	// It has then changed nothing, and has an error for a caller that cannot run the image.
	Declined string

	omitItems bool
}

// A Pass is one run of a function.
type Pass struct {
	Input
	Outcome

	ctx      context.Context
	function *Function
	index    *index.Index
	// configs is filled by [Pass.Configures].
	configs map[*document.Resource]string
	// growth is what [Pass.Grow] has counted.
	growth int
	// packageSet is filled by [Pass.PackageOf].
	packageSet packages
}

// Apply runs the function, which edits the resources in place. After an error finding they
// may be half edited, and must not be written. A panic is such a finding.
func (f *Function) Apply(ctx context.Context, in Input) Outcome {
	p := &Pass{Input: in, ctx: ctx, function: f}
	p.run()
	p.Findings = finding.Sorted(p.Findings)
	if p.Failed() {
		p.Changes = nil
	}
	return p.Outcome
}

func (p *Pass) run() {
	defer func() {
		if cause := recover(); cause != nil {
			p.Report(nil, nil, Failed.New("%s crashed: %v", p.function.Name, cause).
				WithHint("this is a fault of the function; tell its author, with the input that causes it"))
		}
	}()
	p.function.Run(p)
	p.checkShapes()
	p.checkConfigsAreLocal()
}

// Context ends when the run is to stop. A function that may take long watches it.
func (p *Pass) Context() context.Context { return p.ctx }

// Report records a finding at a node of r, or at its start if n is nil. With no r it has no place.
func (p *Pass) Report(r *document.Resource, n *document.Node, f finding.Finding) {
	if r != nil {
		f = r.Locate(n, f)
	}
	p.Findings = append(p.Findings, f)
}

// Failed reports whether an error has been recorded.
func (p *Pass) Failed() bool { return finding.Failed(p.Findings) }

// NameOf returns the last element of an image's name, without tag or digest.
func NameOf(image string) string {
	name, _, _ := strings.Cut(image, "@")
	name, _, _ = strings.Cut(path.Base(name), ":")
	return name
}

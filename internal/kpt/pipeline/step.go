package pipeline

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/google/cel-go/cel"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// A Step is one function in a Kptfile's pipeline.
type Step struct {
	// Package is the folder of the step's Kptfile.
	Package     string
	Image, Exec string
	Validator   bool
	// Builtin is the function that runs in-process for Image, or nil.
	Builtin *function.Function

	// plugin is set, and pkg and kptfile are not, if a kustomization asks for the step.
	plugin  *Plugin
	pkg     *tree.Package
	kptfile *document.Resource
	// node is the step in the Kptfile as it was read, where it is at index in its list.
	node  *document.Node
	index int

	name, tag             string
	selectors, exclusions []selector
	// given is the configuration of a step that is in no Kptfile, or nil.
	given *document.Resource
	// condition is the compiled `when`, or nil.
	condition cel.Program
	// standsInFor is the name of the catalog's image that Builtin runs in place of, or "".
	standsInFor string
	// version is the version of the catalog's image that Builtin stands in for, or "".
	version string
	// advice says what keeps a built-in function of the image's name from standing in, or is "".
	advice string
}

// String names the step for a message.
func (s *Step) String() string { return cmp.Or(s.name, s.Exec, function.NameOf(s.Image)) }

// Describe says what runs for the step, and in place of what.
func (s *Step) Describe() string {
	if s.Builtin == nil {
		return cmp.Or(s.Exec, s.Image)
	}
	if strings.HasPrefix(s.Image, ownPrefix+"/") || s.Image == s.Builtin.Name && s.alone() {
		return s.Builtin.Name
	}
	return fmt.Sprintf("%s (built in, in place of %s)", s.Builtin.Name, s.Image)
}

// alone reports whether the step is that of a [Call], and so in no Kptfile.
func (s *Step) alone() bool { return s.kptfile.Path == "" }

// list returns the key of the pipeline that the step stands under.
func (s *Step) list() string {
	if s.Validator {
		return "validators"
	}
	return "mutators"
}

// at places a finding at one of the step's keys.
func (s *Step) at(key string, f finding.Finding) finding.Finding {
	return s.kptfile.Locate(cmp.Or(document.Get(s.node, key), s.node), f)
}

// atFunction places a finding where the step names its function.
func (s *Step) atFunction(f finding.Finding) finding.Finding {
	if s.Exec != "" {
		return s.at("exec", f)
	}
	return s.at("image", f)
}

// relative returns the path of a file below dir as seen from there.
func relative(dir, file string) string {
	return strings.TrimPrefix(file, strings.TrimSuffix(dir, "/")+"/")
}

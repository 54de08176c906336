package pipeline

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	kptfilev1 "github.com/kptdev/kpt/api/kptfile/v1"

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

	kptfile    *document.Resource
	node       *document.Node
	name, tag  string
	configPath string
	selectors  []selector
	exclusions []selector
}

// String names the step for a message.
func (s *Step) String() string { return cmp.Or(s.name, s.Exec, function.NameOf(s.Image)) }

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

// readSteps returns a package's mutators and then its validators.
func readSteps(pkg *tree.Package, builtins []*function.Function) (steps []*Step, faults []finding.Finding) {
	file := pkg.Kptfile
	if file.Doc == nil {
		return nil, nil // reading it has already failed
	}
	version := kptfilev1.KptFileGVK().GroupVersion().String()
	if len(file.Resources) != 1 || !file.Resources[0].IsKptfile() || file.Resources[0].APIVersion() != version {
		return nil, []finding.Finding{KptfileInvalid.New("the file is not one Kptfile of version %s", version).
			WithHint("start it with `apiVersion: %s` and `kind: Kptfile`", version).
			At(finding.Position{File: file.Path, Line: 1, Column: 1})}
	}
	kptfile := file.Resources[0]
	report := func(n *document.Node, f finding.Finding) {
		f.Rule, f.Message = KptfileInvalid.ID, strings.Replace(f.Message, "the configuration", "the Kptfile", 1)
		faults = append(faults, kptfile.Locate(n, f))
	}
	pipeline := function.Settings{Report: report}.
		Strict(kptfile.Root, "apiVersion", "kind", "metadata", "upstream", "upstreamLock", "info", "pipeline", "inventory", "status").
		Section("pipeline", "mutators", "validators")
	for _, list := range []string{"mutators", "validators"} {
		for _, s := range pipeline.Sections(list, "image", "exec", "tag", "name", "configPath", "configMap", "selectors", "exclude") {
			step := readStep(s)
			step.Package, step.kptfile, step.Validator = pkg.Dir, kptfile, list == "validators"
			if i := slices.IndexFunc(builtins, func(f *function.Function) bool { return f.Name == function.NameOf(step.Image) }); i >= 0 {
				step.Builtin = builtins[i]
			}
			steps = append(steps, step)
		}
	}
	return steps, faults
}

func readStep(s function.Settings) *Step {
	step := &Step{
		node: s.Node, Image: s.Text("image"), Exec: s.Text("exec"), name: s.Text("name"), tag: s.Text("tag"),
		configPath: s.Text("configPath"), selectors: readSelectors(s, "selectors"), exclusions: readSelectors(s, "exclude"),
	}
	if (step.Image == "") == (step.Exec == "") {
		s.Report(s.Node, KptfileInvalid.New("the step needs exactly one of image and exec"))
	} else if step.Image != "" && kptfilev1.ValidateFunctionImageURL(step.Image) != nil {
		s.Invalid("image", "the name of an image")
	}
	if inline := s.Section("configMap").Node; step.configPath != "" && inline != nil && len(inline.Content) > 0 {
		s.Report(s.Get("configPath"), KptfileInvalid.New("the step has both configPath and configMap").WithHint("keep one of them"))
	}
	return step
}

// config returns the step's configuration as it stands among the package's files now, or nil if it has none.
func (s *Step) config(files []*tree.File) (*document.Resource, error) {
	if s.configPath == "" {
		return s.inlineConfig(), nil
	}
	var found []*document.Resource
	name := path.Join(s.Package, s.configPath)
	if i := slices.IndexFunc(files, func(f *tree.File) bool { return f.Path == name }); i >= 0 {
		found = files[i].Resources
	}
	if len(found) == 1 && !path.IsAbs(s.configPath) {
		return found[0], nil
	}
	if len(found) > 1 {
		return nil, s.at("configPath", ConfigMissing.New("%q holds %d resources, and a function takes one", s.configPath, len(found)).
			WithHint("move the configuration to a file of its own"))
	}
	fault := ConfigMissing.New("the package has no resource in %q to configure %s", s.configPath, s).
		WithHint("name a file inside the package, not hidden by .krmignore, that has an apiVersion and a kind")
	var names []string
	for _, file := range files {
		names = append(names, relative(s.Package, file.Path))
	}
	if near := finding.Nearest(s.configPath, names); near != "" {
		fault = fault.WithHint("did you mean %q?", near).Propose(near)
	}
	return nil, s.at("configPath", fault)
}

// inlineConfig wraps configMap as kpt does. Its nodes stay the Kptfile's, so findings point there.
func (s *Step) inlineConfig() *document.Resource {
	data := document.Get(s.node, "configMap")
	if data == nil || len(data.Content) == 0 {
		return nil
	}
	root := document.NewStrings("apiVersion", "v1", "kind", "ConfigMap")
	root.Line, root.Column = data.Line, data.Column
	document.Add(root, "metadata", document.NewStrings("name", "function-input"))
	document.Add(root, "data", data)
	return &document.Resource{File: s.kptfile.File, Root: root, Path: s.kptfile.Path}
}

// Describe says what runs for the step, and in place of what.
func (s *Step) Describe() string {
	if s.Builtin == nil {
		return cmp.Or(s.Exec, s.Image)
	}
	if path.Base(path.Dir(s.Image)) == "krmpipe" {
		return s.Builtin.Name
	}
	return fmt.Sprintf("%s (built in, in place of %s)", s.Builtin.Name, s.Image)
}

// relative returns the path of a file below dir as seen from there.
func relative(dir, file string) string {
	if dir == "." {
		return file
	}
	dir = strings.TrimSuffix(dir, "/")
	return file[min(len(dir)+1, len(file)):]
}

package pipeline

import (
	"path"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// config returns the step's configuration as it stands in the package now, or nil if it has none.
// Its error is a [finding.Finding].
func (s *Step) config() (*document.Resource, error) {
	if s.alone() {
		return s.given, nil
	}
	if name := document.Text(s.node, "configPath"); name != "" {
		return s.configAt(name)
	}
	if ref := document.Get(s.node, "configRef"); document.TypeOf(ref) == document.Map {
		return s.configNamed(ref)
	}
	return s.inlineConfig(), nil
}

func (s *Step) configAt(name string) (*document.Resource, error) {
	var found []*document.Resource
	wanted := path.Join(s.Package, name)
	i := slices.IndexFunc(s.pkg.Files, func(f *tree.File) bool { return f.Path == wanted })
	if i >= 0 && !path.IsAbs(name) && !strings.HasPrefix(path.Clean(name), "../") {
		found = s.pkg.Files[i].Resources
	}
	switch {
	case len(found) > 1:
		return nil, s.at("configPath", ConfigMissing.New("%q holds %d resources, and a function takes one", name, len(found)).
			WithHint("move the configuration to a file of its own"))
	case len(found) == 1 && found[0].Name() == "" && !found[0].IsKustomization():
		return nil, s.at("configPath", ConfigMissing.New("the resource in %q has no metadata.name, so kpt does not take it to configure %s", name, s).
			WithHint("give it any name"))
	case len(found) == 1:
		return found[0], nil
	}
	fault := ConfigMissing.New("the package has no resource in %q to configure %s", name, s).
		WithHint("name a file inside the package, not hidden by .krmignore, that has an apiVersion and a kind")
	var names []string
	for _, file := range s.pkg.Files {
		names = append(names, relative(s.Package, file.Path))
	}
	return nil, s.at("configPath", s.guess(fault, document.Get(s.node, "configPath"), names))
}

// configNamed returns the one resource in the package's own files that a configRef names.
func (s *Step) configNamed(ref *document.Node) (*document.Resource, error) {
	kind, name := document.Text(ref, "kind"), document.Text(ref, "name")
	var found []*document.Resource
	var names []string
	for _, file := range s.pkg.Files {
		for _, r := range file.Resources {
			if !hasIdentity(r, document.Text(ref, "apiVersion"), kind, document.Text(ref, "namespace"), "") {
				continue
			}
			names = append(names, r.Name())
			if r.Name() == name {
				found = append(found, r)
			}
		}
	}
	switch {
	case len(found) > 1:
		return nil, s.at("configRef", ConfigMissing.New("the package has %s %q %d times, and a function takes one", kind, name, len(found)).
			WithHint("add a namespace or an apiVersion to configRef, or rename one"))
	case len(found) == 1:
		return found[0], nil
	}
	fault := ConfigMissing.New("the package has no %s %q to configure %s", kind, name, s).
		WithHint("name a resource of this package, not of a subpackage, that .krmignore does not hide")
	return nil, s.at("configRef", s.guess(fault, document.Get(ref, "name"), names))
}

// guess offers the name that the Kptfile's node n is likely a misspelling of.
func (s *Step) guess(fault finding.Finding, n *document.Node, names []string) finding.Finding {
	near := finding.Nearest(n.Value, names)
	if near == "" {
		return fault
	}
	return fault.WithHint("did you mean %q?", near).WithGuess(s.kptfile.SetEdit(n, near))
}

// inlineConfig wraps configMap as kpt does. Its values stay the Kptfile's nodes, so findings point there.
func (s *Step) inlineConfig() *document.Resource {
	kptfile, step := s.current()
	written := document.Get(step, "configMap")
	if written == nil || len(written.Content) == 0 {
		return nil
	}
	data := document.NewMap()
	data.Line, data.Column = written.Line, written.Column
	for key, value := range document.Fields(written) {
		if document.TypeOf(value) == document.Null {
			value = document.NewString("")
			value.Line, value.Column = key.Line, key.Column
		}
		data.Content = append(data.Content, key, value)
	}
	root := document.NewStrings("apiVersion", "v1", "kind", "ConfigMap")
	root.Line, root.Column = data.Line, data.Column
	document.Add(root, "metadata", document.NewStrings("name", "function-input"))
	document.Add(root, "data", data)
	return &document.Resource{File: kptfile.File, Root: root, Path: kptfile.Path}
}

// current returns the step as its Kptfile has it now, since an earlier step may have set values in
// it. If the step is no longer in its place, it is the one that was read.
func (s *Step) current() (kptfile *document.Resource, step *document.Node) {
	for _, now := range s.pkg.Kptfile.Resources {
		steps := document.Items(now.Root, "pipeline", s.list())
		if s.index < len(steps) && document.Text(steps[s.index], "image") == s.Image && document.Text(steps[s.index], "exec") == s.Exec {
			return now, steps[s.index]
		}
	}
	return s.kptfile, s.node
}

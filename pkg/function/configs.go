package function

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// functionAnnotation makes a configuration a KRM function under kustomize.
const functionAnnotation = "config.kubernetes.io/function"

// Configures reports whether an object is the configuration of a function. That it would be
// applied is then its one fault, so rules that ask more of an applied object pass it over.
func (p *Pass) Configures(r *document.Resource) bool { return p.findConfigs()[r] != "" }

// findConfigs returns the name of the function that each configuration among the objects is for.
func (p *Pass) findConfigs() map[*document.Resource]string {
	if p.configs != nil {
		return p.configs
	}
	p.configs = map[*document.Resource]string{}
	steps := stepsByConfig(p.Resources)
	for _, r := range p.Objects() {
		// The Kptfile's word comes first, so that all functions tell of one file in the same words.
		name := steps.nameFor(r)
		switch {
		case name != "":
			p.configs[r] = name
		case p.isOwnConfig(r):
			p.configs[r] = p.function.Name
		case r.Origin != nil && r.Annotation(functionAnnotation) != nil:
			p.configs[r] = "a function"
		}
	}
	return p.configs
}

// isOwnConfig compares contents, since kpt hands over a configPath file twice.
func (p *Pass) isOwnConfig(r *document.Resource) bool {
	config := p.Config
	return config != nil && r.Kind() == config.Kind() && r.Name() == config.Name() && !config.LocalConfig() &&
		document.Equal(document.Get(r.Root, "data"), document.Get(config.Root, "data"))
}

// A configKey is how a step names its configuration: by a path, or by kind and name within a folder.
type configKey struct{ path, kind, name string }

type stepNames map[configKey]string

func stepsByConfig(resources []*document.Resource) stepNames {
	steps := stepNames{}
	for _, r := range resources {
		if !r.IsKptfile() {
			continue
		}
		dir := path.Dir(r.Path)
		all := slices.Concat(document.Items(r.Root, "pipeline", "mutators"), document.Items(r.Root, "pipeline", "validators"))
		for _, step := range slices.Backward(all) {
			program, _, _ := strings.Cut(document.Text(step, "exec"), " ")
			name := NameOf(cmp.Or(document.Text(step, "image"), program, "a function"))
			if file := document.Text(step, "configPath"); file != "" {
				steps[configKey{path: path.Join(dir, file)}] = name
			} else if ref := document.Get(step, "configRef"); ref != nil {
				steps[configKey{dir, document.Text(ref, "kind"), document.Text(ref, "name")}] = name
			}
		}
	}
	return steps
}

func (s stepNames) nameFor(r *document.Resource) string {
	if len(s) == 0 {
		return ""
	}
	return cmp.Or(s[configKey{path: r.Path}], s[configKey{path.Dir(r.Path), r.Kind(), r.Name()}])
}

// checkConfigsAreLocal has a mutator tell of its own configuration, and a validator of all.
func (p *Pass) checkConfigsAreLocal() {
	if !p.function.Validator && (p.Config == nil || p.Config.LocalConfig()) {
		return
	}
	for r, name := range p.findConfigs() {
		if !p.function.Validator && !p.isOwnConfig(r) {
			continue
		}
		f := ConfigApplied.New("%s configures %s, and would also be applied to the cluster", r, name).
			WithHint(`add the annotation %s: "true"`, document.LocalConfigAnnotation).
			WithGuess(r.SetEdit(document.Get(r.Root, "metadata"), "true", "annotations", document.LocalConfigAnnotation))
		at := document.Get(r.Root, "metadata", "name")
		if n := r.Annotation(functionAnnotation); n != nil && r.Origin != nil {
			at, f.Hint = n, "list it under transformers only, or "+f.Hint
		}
		p.Report(r, at, f)
	}
}

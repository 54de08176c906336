package appset

import (
	"slices"
	"strconv"

	"github.com/krmpipe/krmpipe/internal/units/argocd/template"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// parameters are those of one Application. Their map is flat unless the set uses Go's templates.
type parameters struct {
	values      *document.Node
	conditional bool
}

// kindOf returns the kind of a generator, and its settings.
func kindOf(generator *document.Node) (string, *document.Node) {
	for key, value := range document.Fields(generator) {
		if key.Value != "selector" && document.TypeOf(value) == document.Map {
			return key.Value, document.Resolve(value)
		}
	}
	return "", nil
}

// generate runs a generator. outer is nil but for the second of a matrix, which may use the parameters of the first.
func (e expander) generate(generator, outer *document.Node) []parameters {
	// Argo CD allows a matrix or merge inside another, and none inside that.
	const maxDepth = 3
	e.depth++
	if e.depth > maxDepth {
		return nil
	}
	kind, written := kindOf(generator)
	settings := written
	if outer != nil && kind != "matrix" && kind != "merge" {
		settings = e.fill(written, outer)
	}
	var all []parameters
	switch kind {
	case "":
	case "list":
		all = e.list(settings)
	case "git":
		all = e.git(settings)
	case "matrix":
		all = e.matrix(document.Items(settings, "generators"), outer)
	case "merge":
		all = e.merge(settings, outer)
	case "clusters":
		all = unknown("name", "nameNormalized", "server", "project", "metadata", "clusters")
	default:
		all = unknown(template.Unknown)
	}
	if len(all) > MaxApplications {
		all, e.Cut = all[:MaxApplications], true
	}
	if values := document.Get(written, "values"); values != nil {
		for i, p := range all {
			filled := e.fill(values, e.Merge(outer, p.values))
			all[i].values = e.Merge(p.values, e.shaped(document.NewMap(document.NewString("values"), filled)))
		}
	}
	return e.selected(all, document.Get(generator, "selector"))
}

// unknown returns one set of parameters that only a cluster knows.
func unknown(names ...string) []parameters {
	values := document.NewMap()
	for _, name := range names {
		document.Add(values, name, document.NewString(template.Unknown))
	}
	return []parameters{{values: values}}
}

// shaped returns a map as the set's style of template reads it.
func (e expander) shaped(values *document.Node) *document.Node {
	if e.goTemplate {
		return values
	}
	return flat(values)
}

// flat returns the scalars in a map under keys such as a.b.0.
func flat(values *document.Node) *document.Node {
	all := document.NewMap()
	var add func(name string, n *document.Node)
	add = func(name string, n *document.Node) {
		for key, value := range document.Fields(n) {
			add(name+"."+key.Value, document.Resolve(value))
		}
		for i, item := range document.Items(n) {
			add(name+"."+strconv.Itoa(i), document.Resolve(item))
		}
		if t := document.TypeOf(n); t != document.Map && t != document.List {
			document.Add(all, name, n)
		}
	}
	for key, value := range document.Fields(values) {
		add(key.Value, document.Resolve(value))
	}
	return all
}

func (e expander) list(settings *document.Node) []parameters {
	var all []parameters
	more, parses := e.parse(document.Get(settings, "elementsYaml"))
	for _, element := range slices.Concat(document.Items(settings, "elements"), document.Items(more)) {
		all = append(all, parameters{values: e.shaped(document.Resolve(element))})
	}
	if !parses {
		return append(all, unknown(template.Unknown)...)
	}
	return all
}

func (e expander) matrix(generators []*document.Node, outer *document.Node) []parameters {
	if len(generators) != 2 {
		return nil
	}
	var all []parameters
	for _, first := range e.generate(generators[0], outer) {
		for _, second := range e.generate(generators[1], e.Merge(outer, first.values)) {
			all = append(all, parameters{e.Merge(second.values, first.values), first.conditional || second.conditional})
		}
		if len(all) > MaxApplications {
			break
		}
	}
	return all
}

func (e expander) merge(settings, outer *document.Node) []parameters {
	generators, keys := document.Items(settings, "generators"), document.Items(settings, "mergeKeys")
	if len(generators) == 0 {
		return nil
	}
	all := e.generate(generators[0], outer)
	for _, generator := range generators[1:] {
		overrides := e.generate(generator, outer)
		var merged []parameters
		for _, base := range all {
			merged = append(merged, e.overridden(base, overrides, keys)...)
			if len(merged) > MaxApplications {
				break
			}
		}
		all = merged
	}
	return all
}

// overridden returns what may become of some parameters in a merge. Where a key is unknown, any
// of the overrides may be the one that fits, or none.
func (e expander) overridden(base parameters, overrides []parameters, keys []*document.Node) []parameters {
	var possible []parameters
	for _, override := range overrides {
		fits := yes
		for _, key := range keys {
			fits = min(fits, same(template.Lookup(base.values, document.Text(key)), template.Lookup(override.values, document.Text(key))))
		}
		if fits == no {
			continue
		}
		merged := parameters{e.Merge(base.values, override.values), base.conditional}
		if fits == yes && !override.conditional {
			return []parameters{merged}
		}
		merged.conditional = true
		possible = append(possible, merged)
	}
	base.conditional = base.conditional || len(possible) > 0
	return append([]parameters{base}, possible...)
}

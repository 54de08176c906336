// Package appset works out the Applications that an ApplicationSet makes. What only a cluster
// knows is [template.Unknown] in them.
package appset

import (
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/internal/units/argocd/template"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// MaxApplications bounds how many one generator makes, since a matrix multiplies them.
const MaxApplications = 5000

// An Application is one that was written, or that a set makes.
type Application struct {
	*Trail
	// Root holds its metadata and spec.
	Root *document.Node
	// Conditional is set if only the cluster knows whether it is made.
	Conditional bool
	// Unpatched is set if the set's templatePatch could not be worked out.
	Unpatched bool
}

// A Checkout is a repository that a git generator reads. Paths are given from its top.
type Checkout interface {
	// Folders returns the folders that are not hidden, and Files the files, both sorted.
	Folders() []string
	Files() []string
	Read(name string) *tree.File
}

// A Search is what came of one pattern of a git generator.
type Search struct {
	URL, Revision string
	Pattern       *document.Node
	// Files is set for a pattern of files, not of folders.
	Files bool
	Found bool
}

// An Expansion is what an object stands for.
type Expansion struct {
	*Trail
	Applications []Application
	Searches     []Search
	// Cut is set if there were more than [MaxApplications].
	Cut bool
}

type expander struct {
	*Expansion
	goTemplate bool
	checkout   func(url string) Checkout
	// depth counts the generators that are running.
	depth int
}

// Expand returns the Applications of a set, or an Application itself. checkout returns nil for a
// repository that is not at hand.
func Expand(object *document.Resource, checkout func(url string) Checkout) *Expansion {
	e := expander{Expansion: &Expansion{Trail: NewTrail(object)}, checkout: checkout}
	if object.Kind() == "Application" {
		e.Applications = []Application{{Trail: e.Trail, Root: object.Root}}
		return e.Expansion
	}
	spec := document.Get(object.Root, "spec")
	e.goTemplate = IsSet(spec, "goTemplate")
	for _, generator := range document.Items(spec, "generators") {
		_, settings := kindOf(generator)
		form := e.Merge(document.Get(spec, "template"), e.withoutBlanks(document.Get(settings, "template")))
		for _, p := range e.generate(generator, nil) {
			app := Application{Trail: e.Trail, Root: e.fill(form, p.values), Conditional: p.conditional}
			e.patch(&app, e.fill(document.Get(spec, "templatePatch"), p.values))
			e.Applications = append(e.Applications, app)
		}
	}
	return e.Expansion
}

// IsSet reports whether the field under keys is true.
func IsSet(n *document.Node, keys ...string) bool {
	value, _ := document.ParseBool(document.Text(n, keys...))
	return value
}

// withoutBlanks drops the empty fields of a generator's template, which override nothing.
func (e expander) withoutBlanks(n *document.Node) *document.Node {
	if document.TypeOf(n) != document.Map {
		return n
	}
	kept := document.NewMap()
	for key, value := range document.Fields(n) {
		value = e.withoutBlanks(document.Resolve(value))
		if len(value.Content) > 0 || document.Text(value) != "" {
			kept.Content = append(kept.Content, key, value)
		}
	}
	return e.made(kept, n)
}

func (e expander) patch(app *Application, text *document.Node) {
	patch, parses := e.parse(text)
	app.Unpatched = !parses
	if document.TypeOf(patch) == document.Map {
		app.Root = e.Merge(app.Root, patch)
	}
}

// parse reads the YAML in a string. It fails if more than the text of values is unknown.
func (e expander) parse(text *document.Node) (*document.Node, bool) {
	parsed, ok := document.ParseValue(document.Text(text))
	if !ok || parsed == nil {
		return nil, ok
	}
	ok = template.Known(parsed) || len(parsed.Content) > 0
	for n := range document.Nodes(parsed) {
		e.made(n, text)
		e.read[n] = e.read[text]
		for key := range document.Fields(n) {
			ok = ok && template.Known(key)
		}
	}
	if !ok {
		return nil, false
	}
	return parsed, true
}

// fill returns n with the parameters in each of its strings. It shares what has none with n.
func (e expander) fill(n, parameters *document.Node) *document.Node {
	n = document.Resolve(n)
	if n == nil {
		return nil
	}
	if strings.Contains(n.Value, "{{") {
		run := template.Substitute
		if e.goTemplate {
			run = template.Execute
		}
		text, read := run(n.Value, parameters)
		filled := e.made(document.NewString(text), n)
		e.read[filled] = read
		return filled
	}
	var content []*document.Node
	for i, child := range n.Content {
		next := e.fill(child, parameters)
		if next == child {
			continue
		}
		if content == nil {
			content = slices.Clone(n.Content)
		}
		content[i] = next
	}
	if content == nil {
		return n
	}
	filled := *n
	filled.Content = content
	return e.made(&filled, n)
}

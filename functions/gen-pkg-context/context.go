// Package genpkgcontext gives each package a ConfigMap with its name.
package genpkgcontext

import (
	_ "embed"
	"path"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

//go:embed README.md
var readme string

// Function is gen-pkg-context.
var Function = &function.Function{
	Name:        "gen-pkg-context",
	Doc:         readme,
	Repeatable:  true,
	StandsInFor: []function.Image{{Name: "builtins/gen-pkg-context"}},
	Run:         run,
}

// The ConfigMap's name and file, as in kpt.
const (
	contextName = "kptfile.kpt.dev"
	contextFile = "package-context.yaml"
)

func run(pass *function.Pass) {
	wanted := map[string]*document.Node{}
	var files []string
	for _, r := range pass.Resources {
		if r.IsKptfile() {
			file := path.Join(path.Dir(r.Path), contextFile)
			wanted[file], files = newContext(r.Name()), append(files, file)
		}
	}
	for _, r := range pass.Resources {
		if r.Kind() != "ConfigMap" || r.Name() != contextName {
			continue
		}
		context := wanted[r.Path]
		if context == nil {
			pass.Remove(r)
			continue
		}
		// The metadata stays, since kpt's merge comments and annotations are there.
		if r.File.EnsureMap(r.Root, "data") == nil {
			r.File.Put(r.Root, "data", document.NewMap())
		}
		r.File.Assign(r.File.Own(r.Root, "data"), document.Get(context, "data"))
		if !r.LocalConfig() {
			function.Annotate(r, document.LocalConfigAnnotation, "true")
		}
		delete(wanted, r.Path)
	}
	for _, file := range files {
		if context := wanted[file]; context != nil {
			pass.Add(context, file)
		}
	}
}

func newContext(packageName string) *document.Node {
	context, metadata := document.NewStrings("apiVersion", "v1", "kind", "ConfigMap"), document.NewStrings("name", contextName)
	document.Add(metadata, "annotations", document.NewStrings(document.LocalConfigAnnotation, "true"))
	document.Add(context, "metadata", metadata)
	document.Add(context, "data", document.NewStrings("name", packageName))
	return context
}

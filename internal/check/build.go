package check

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resmap"

	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// checkBuild builds a kustomization that no other uses, and judges its output.
func (c *checker) checkBuild(u *unit, root *kustomize.Kustomization) {
	closure := root.Closure()
	if slices.ContainsFunc(closure, func(k *kustomize.Kustomization) bool { return c.wired[k].broken }) {
		return
	}
	incomplete := c.incomplete(root)
	built, err := c.graph.Build(root, c.edits(root))
	if err != nil {
		// A repeated key has a finding already, at its own line.
		if !strings.Contains(err.Error(), "already defined at line") || !slices.ContainsFunc(closure, func(k *kustomize.Kustomization) bool { return c.wired[k].repeats }) {
			u.findings = append(u.findings, c.explain(root, err))
		}
		return
	}
	u.resources = resourcesOf(built)
	findings := c.validate(u.resources, incomplete)
	for _, r := range u.resources {
		if n := r.Annotation(functionAnnotation); n != nil {
			findings = append(findings, r.Locate(n, function.ConfigApplied.New("%s configures a function, and is also in the build", r).
				WithHint("list it under transformers only, or add the annotation %s: \"true\"", document.LocalConfigAnnotation)))
		}
	}
	// Builds with variables go through envsubst, Flux or their like on their way.
	if soften(findings, namespacePlaceholder); incomplete {
		softenUnfinished(findings)
	} else {
		u.targets = c.matchTargets(root, built)
	}
	findings, open := forKubectl(findings, u.resources)
	if open != nil {
		u.findings = append(u.findings, root.Resource.Locate(nil, open.WithHint("apply with kubectl -n, or set `namespace:` here")))
	}
	t := tracer{checker: c, root: root, closure: closure, blamed: map[string]bool{}}
	for _, f := range findings {
		if f, ok := t.trace(f, u.resources[f.Index]); ok {
			u.findings = append(u.findings, f)
		}
	}
}

// incomplete reports whether the build of root leaves anything out.
func (c *checker) incomplete(root *kustomize.Kustomization) bool {
	return slices.ContainsFunc(root.Closure(), func(k *kustomize.Kustomization) bool { return c.wired[k].incomplete })
}

// resourcesOf returns the objects of a build, each with its place in that as its Index.
func resourcesOf(built resmap.ResMap) []*document.Resource {
	var asPrinted func(n *document.Node)
	// kustomize quotes what its own YAML 1.2 parser took for a string.
	asPrinted = func(n *document.Node) {
		if n.Tag = n.ShortTag(); n.Tag == "!!str" && document.TypeOf(n) == document.Boolean {
			n.Style = document.NewString(n.Value).Style
		}
		for _, child := range n.Content {
			asPrinted(child)
		}
	}
	file := &document.File{Name: "the build"}
	var resources []*document.Resource
	for i, r := range built.Resources() {
		asPrinted(r.YNode())
		resources = append(resources, &document.Resource{File: file, Root: r.YNode(), Index: i})
	}
	return resources
}

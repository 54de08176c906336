package check

import (
	"cmp"
	"strings"

	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// An origin is an object of a build as its source spells it, with what layers make of its identity.
type origin struct {
	// source is the object's file or, for a generated one, the kustomization.
	source *document.Resource
	// entry is the generator's entry, or nil.
	entry            *document.Node
	apiVersion, kind string
	// was is its first identity, before its identity in the kustomization's input, and now in its output.
	was, before, now identity
}

type identity struct{ namespace, name string }

// contents lists the objects of a kustomization, as far as prefixes, suffixes and namespaces tell.
type contents []origin

// contentsOf must be asked only of a kustomization that builds, and so has no cycle.
func (c *checker) contentsOf(k *kustomize.Kustomization) contents {
	w := c.wired[k]
	w.listing.Do(func() {
		for _, link := range k.Links {
			if link.Role != kustomization.Resource || kustomization.Remote(link.Path) {
				continue
			}
			if link.Base != nil && link.Base.Resource != nil {
				w.contents = append(w.contents, c.contentsOf(link.Base)...)
				continue
			}
			for _, r := range c.graph.Read(link.File).Resources {
				id := identity{r.Namespace(), r.Name()}
				w.contents = append(w.contents, origin{source: r, apiVersion: r.APIVersion(), kind: r.Kind(), was: id, now: id})
			}
		}
		text := func(n *document.Node, key string) string { return document.Text(document.GetFold(n, key)) }
		for _, kind := range []string{"ConfigMap", "Secret"} {
			for _, entry := range document.Items(document.GetFold(k.Resource.Root, kind+"Generator")) {
				id := identity{text(entry, "namespace"), text(entry, "name")}
				w.contents = append(w.contents, origin{source: k.Resource, entry: entry, apiVersion: "v1", kind: kind, was: id, now: id})
			}
		}
		prefix, suffix, namespace := text(k.Resource.Root, "namePrefix"), text(k.Resource.Root, "nameSuffix"), text(k.Resource.Root, "namespace")
		for i := range w.contents {
			o := &w.contents[i]
			o.before, o.now.namespace = o.now, cmp.Or(namespace, o.now.namespace)
			if o.kind == "Namespace" {
				o.now.name = cmp.Or(namespace, o.now.name)
			} else if o.kind != "CustomResourceDefinition" && o.kind != "APIService" {
				o.now.name = prefix + o.now.name + suffix
			}
		}
	})
	return w.contents
}

// likeness scores how well an origin explains an object of the build. 0 is not at all.
func (o origin) likeness(built *document.Resource, name, namespace string) int {
	score := 1
	switch {
	case o.kind != built.Kind():
		return 0
	case o.now.name == name:
		score = 2000
	case strings.Contains(name, o.was.name): // a hash, or a transformer that is not followed here
		score += len(o.was.name)
	}
	if score *= 2; o.now.namespace == namespace {
		score++
	}
	return score
}

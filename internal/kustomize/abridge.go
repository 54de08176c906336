package kustomize

import (
	"bytes"
	"fmt"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/kustomize/provenance"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// The schemas of CRDs would take most of the time of real builds, as each patch encodes or walks its
// whole object. A patch, a field spec or a replacement must name a schema's key to reach into
// it. So kustomize gets a placeholder for each schema, and the record of the CRD keeps the real one.
// Only a step whose text has that key gets the real ones, of the objects that it works on.

const (
	crdKind        = "CustomResourceDefinition"
	schemaKey      = "openAPIV3Schema"
	placeholderKey = "krmpipe.dev/schema"
)

// liveCopy returns the nodes that kustomize gets for an object.
func (r *recording) liveCopy(root *document.Node) *document.Node {
	if r.withSchemas || document.Text(root, "kind") != crdKind {
		return document.Copy(root)
	}
	return r.graph.abridge(root)
}

// abridge copies a tree with a placeholder for each schema.
func (g *Graph) abridge(n *document.Node) *document.Node {
	n = document.Resolve(n)
	short := &document.Node{Kind: n.Kind, Style: n.Style, Tag: n.Tag, Value: n.Value, Content: make([]*document.Node, len(n.Content))}
	for i, child := range n.Content {
		if n.Kind != yaml.MappingNode || i%2 == 0 || n.Content[i-1].Value != schemaKey || child.Kind != yaml.MappingNode {
			short.Content[i] = g.abridge(child)
			continue
		}
		// Patches can move a schema whole, so each keeps an identity.
		id := fmt.Sprintf("at %p", child)
		g.schemas.LoadOrStore(id, sync.OnceValue(func() *document.Node { return asPrinted(child) }))
		short.Content[i] = document.NewStrings(placeholderKey, id)
	}
	return short
}

func namesSchema(text []byte) bool { return bytes.Contains(text, []byte(schemaKey)) }

// needsSchemas reports whether what kustomize does outside of any step may reach into a schema:
// a var, or a name reference that a configuration adds.
func (g *Graph) needsSchemas(k *Kustomization) bool {
	for _, entry := range k.View.Items(kustomization.Vars) {
		if namesSchema(document.EncodeJSON(entry)) {
			return true
		}
	}
	return slices.ContainsFunc(k.Links, func(link Link) bool {
		return (link.Field == kustomization.Configurations || link.Field == kustomization.CRDs) && namesSchema(g.Read(k, link).Data)
	})
}

// reachesSchemas reports whether the step may look into a schema.
func (s *step) reachesSchemas() bool {
	return namesSchema(s.config) || slices.ContainsFunc(s.loaded, func(file *tree.File) bool { return namesSchema(file.Data) })
}

// inflate gives kustomize's copies of some objects their real schemas.
func (g *Graph) inflate(objects []*resource.Resource) {
	for _, res := range objects {
		if res.GetKind() != crdKind {
			continue
		}
		// A placeholder is filled in only after the walk, which then need not go through the schema.
		var placeholders []*document.Node
		for n := range document.Nodes(res.YNode()) {
			if g.restoreSchema(n) != nil {
				placeholders = append(placeholders, n)
			}
		}
		for _, n := range placeholders {
			*n = *document.Copy(g.restoreSchema(n))
		}
	}
}

// asPrinted returns a tree with the types that kustomize would give its scalars. It shares what needs no change.
func asPrinted(n *document.Node) *document.Node {
	if n.Kind == yaml.ScalarNode {
		return provenance.AsPrinted(n)
	}
	printed := n
	for i, child := range n.Content {
		inner := asPrinted(child)
		if inner != child && printed == n {
			printed = new(*n)
			printed.Content = append([]*document.Node{}, n.Content...)
		}
		if inner != child {
			printed.Content[i] = inner
		}
	}
	return printed
}

// restoreSchema returns the schema that a map stands for, or nil if it is no placeholder.
func (g *Graph) restoreSchema(n *document.Node) *document.Node {
	if len(n.Content) != 2 || n.Content[0].Value != placeholderKey {
		return nil
	}
	if schema, ok := g.schemas.Load(n.Content[1].Value); ok {
		return schema.(func() *document.Node)()
	}
	return nil
}

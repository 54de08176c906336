package kustomize

import (
	"bytes"
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/kustomize/provenance"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// The schemas of CRDs take most of the time of real builds, since kyaml copies a subtree once for
// each map around it. A patch, a field spec or a replacement must name a schema's key to reach into
// it. So kustomize gets a placeholder for each schema, and the record of the CRD keeps the real one.
// Only a step whose text has that key gets the real ones, of the objects that it works on.

const (
	crdKind        = "CustomResourceDefinition"
	schemaKey      = "openAPIV3Schema"
	placeholderKey = "krmpipe.dev/schema"
)

// abridge returns the text of a file of objects without its schemas, or nil if it has none.
func (g *Graph) abridge(file *tree.File) []byte {
	if file.Doc == nil || !namesSchema(file.Data) {
		return nil
	}
	var out bytes.Buffer
	encoder, cut := yaml.NewEncoder(&out), 0
	for _, root := range file.Doc.Roots {
		short, ok := replaceSchemas(root, func(schema *document.Node) *document.Node {
			if document.Text(root, "kind") != crdKind {
				return schema
			}
			cut++
			// Patches can move a schema whole, so each keeps an identity.
			place := fmt.Sprintf("%s:%d:%d", file.Path, schema.Line, schema.Column)
			g.schemas.Store(place, asPrinted(schema))
			return document.NewStrings(placeholderKey, place)
		})
		if !ok || encoder.Encode(short) != nil {
			return nil
		}
	}
	if encoder.Close() != nil || cut == 0 {
		return nil
	}
	return out.Bytes()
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

// replaceSchemas copies a tree with each schema replaced. It fails on an alias, whose anchor may be gone.
func replaceSchemas(n *document.Node, replace func(schema *document.Node) *document.Node) (short *document.Node, ok bool) {
	if n.Alias != nil {
		return nil, false
	}
	short = &document.Node{Kind: n.Kind, Style: n.Style, Tag: n.Tag, Value: n.Value, Content: make([]*document.Node, len(n.Content))}
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 1 && n.Content[i-1].Value == schemaKey && child.Kind == yaml.MappingNode {
			short.Content[i] = replace(child)
		} else if short.Content[i], ok = replaceSchemas(child, replace); !ok {
			return nil, false
		}
	}
	return short, true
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
	schema, _ := g.schemas.Load(n.Content[1].Value)
	whole, _ := schema.(*document.Node)
	return whole
}

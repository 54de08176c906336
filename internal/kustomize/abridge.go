package kustomize

import (
	"bytes"
	"errors"
	"fmt"
	"sync"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/resmap"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
)

const schemaKey = "openAPIV3Schema"

var errSchemaNamed = errors.New("a file of the build names " + schemaKey)

// BuildAbridged is [Graph.Build] for an output that only goes to [Difference]: the schema of
// each CRD may be a placeholder. kyaml copies a subtree once for each map around it, so
// schemas take most of the time of real builds. A patch, field spec or replacement must name
// a schema's key to reach into it, so the build is a full one if any other file has that key.
func (g *Graph) BuildAbridged(k *Kustomization, edits Edits) (resmap.ResMap, error) {
	onlyResource := map[*tree.File]bool{}
	for _, base := range k.Closure() {
		for _, link := range base.Links {
			if link.Base == nil && !kustomization.Remote(link.Path) {
				file := g.Read(link.File)
				so, seen := onlyResource[file]
				onlyResource[file] = link.Role == kustomization.Resource && (so || !seen)
			}
		}
	}
	built, err := g.build(k, &guardedFS{edits: edits, abridgeable: onlyResource})
	if errors.Is(err, errSchemaNamed) {
		return g.Build(k, edits)
	}
	return built, err
}

// abridged returns the text of a file without its schemas, or nil if it has their key elsewhere too.
func (g *Graph) abridged(file *tree.File) []byte {
	text, _ := g.abridgements.LoadOrStore(file, sync.OnceValue(func() []byte {
		if file.Doc == nil {
			return nil
		}
		var out bytes.Buffer
		encoder, cut := yaml.NewEncoder(&out), 0
		for _, root := range file.Doc.Roots {
			isCRD := document.Text(document.Get(root, "kind")) == "CustomResourceDefinition"
			short, ok := abridge(root, func(schema *document.Node) *document.Node {
				if !isCRD {
					return schema
				}
				cut++
				// Patches can move a schema whole, so each keeps an identity.
				place := document.NewString(fmt.Sprintf("%s:%d:%d", file.Path, schema.Line, schema.Column))
				return &document.Node{Kind: yaml.MappingNode, Content: []*document.Node{document.NewString("title"), place}}
			})
			if !ok || encoder.Encode(short) != nil {
				return nil
			}
		}
		if encoder.Close() != nil || cut != bytes.Count(file.Data, []byte(schemaKey)) {
			return nil
		}
		return out.Bytes()
	}))
	return text.(func() []byte)()
}

// abridge copies a tree with each schema replaced. It fails on an alias, whose anchor may be gone.
func abridge(n *document.Node, replace func(schema *document.Node) *document.Node) (short *document.Node, ok bool) {
	if n.Alias != nil {
		return nil, false
	}
	short = &document.Node{Kind: n.Kind, Style: n.Style, Tag: n.Tag, Value: n.Value, Content: make([]*document.Node, len(n.Content))}
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 1 && n.Content[i-1].Value == schemaKey && child.Kind == yaml.MappingNode {
			short.Content[i] = replace(child)
		} else if short.Content[i], ok = abridge(child, replace); !ok {
			return nil, false
		}
	}
	return short, true
}

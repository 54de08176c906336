package kustomize

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// For a JSON patch, kustomize encodes and parses the whole object several times over. So the maps
// and lists that none of its pointers leads into are replaced by numbers until it is done.

// A stash holds what was taken out, by its number.
type stash []*document.Node

// A pointer is the keys of a JSON pointer.
type pointer []string

// pointers returns all that the step's patch names, or nil if it is no JSON patch.
func (s *step) pointers() []pointer {
	config, _ := document.ParseValue(string(s.config))
	operations, _ := document.ParseValue(cmp.Or(document.Text(config, "patch"), document.Text(config, "jsonOp")))
	if len(s.loaded) == 1 {
		if doc := s.graph.prepare(s.loaded[0]).doc; doc != nil && len(doc.Roots) == 1 {
			operations = doc.Roots[0]
		}
	}
	var all []pointer
	for _, operation := range document.Items(operations) {
		all = append(all, parsePointer(document.Text(operation, "path")))
		if from := document.Get(operation, "from"); from != nil {
			all = append(all, parsePointer(document.Text(from)))
		}
	}
	if all == nil {
		return nil
	}
	// kustomize itself reads and writes the metadata.
	return append(all, pointer{"metadata"})
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

func parsePointer(text string) pointer {
	keys := strings.Split(text, "/")[1:]
	for i, key := range keys {
		keys[i] = pointerEscapes.Replace(key)
	}
	return keys
}

// take stashes all below n that no pointer leads to or into. Operations move the entries of a list, so any index stands for each.
func (f *stash) take(n *document.Node, pointers []pointer) {
	if slices.ContainsFunc(pointers, func(p pointer) bool { return len(p) == 0 }) {
		return
	}
	for i, child := range n.Content {
		if len(child.Content) == 0 || n.Kind == yaml.MappingNode && i%2 == 0 {
			continue
		}
		var inner []pointer
		for _, p := range pointers {
			if n.Kind == yaml.SequenceNode || p[0] == n.Content[i-1].Value {
				inner = append(inner, p[1:])
			}
		}
		if inner != nil || changesWhenEncoded(child) {
			f.take(child, inner)
			continue
		}
		n.Content[i] = &document.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: stubKey + strconv.Itoa(len(*f))}
		*f = append(*f, child)
	}
}

// changesWhenEncoded reports a tree with a scalar in the style >, to which each encoding may add line breaks.
func changesWhenEncoded(n *document.Node) bool {
	return n.Style&yaml.FoldedStyle != 0 || slices.ContainsFunc(n.Content, changesWhenEncoded)
}

// restore puts back all that was stashed below n.
func (f *stash) restore(n *document.Node) {
	for i, child := range n.Content {
		if number, isStashed := strings.CutPrefix(child.Value, stubKey); isStashed {
			nth, _ := strconv.Atoi(number)
			n.Content[i] = (*f)[nth]
		} else {
			f.restore(child)
		}
	}
}

package searchreplace

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// A match is a scalar that the search finds, or a list that is to get a comment.
type match struct {
	node *document.Node
	// inFlow is set if it stands between brackets, where no comment can be its own.
	inFlow bool
}

// A finder walks one resource, which has no aliases.
type finder struct {
	*config
	// at is the path of the node that is being visited. It is kept only for a search by path.
	at      []string
	matches []match
}

func (c *config) find(r *document.Resource) []match {
	f := &finder{config: c}
	f.visit(r.Root, false)
	return f.matches
}

func (f *finder) visit(n *document.Node, inFlow bool) {
	inside := inFlow || n.Style&yaml.FlowStyle != 0
	switch n.Kind {
	case yaml.MappingNode:
		for key, value := range document.Fields(n) {
			if !function.IsBookkeeping(key.Value) && !f.isOwnData(key, value) {
				f.visitField(key, value, inside)
			}
		}
	case yaml.SequenceNode:
		for i, item := range n.Content {
			f.visitEntry(i, item, inside)
		}
	default:
		if f.matchesPath() && f.matchesValue(n.Value) {
			f.matches = append(f.matches, match{n, inFlow})
		}
	}
}

// isOwnData reports the search itself, in its file or its Kptfile. It would find its own by-value.
func (f *finder) isOwnData(key, value *document.Node) bool {
	return (key.Value == "data" || key.Value == "configMap") && document.Equal(value, f.data)
}

func (f *finder) visitField(key, value *document.Node, inFlow bool) {
	depth := len(f.at)
	if f.path != nil {
		f.at = slices.AppendSeq(f.at, strings.SplitSeq(key.Value, "."))
	}
	if value.Kind == yaml.SequenceNode && f.putComment != "" && !f.byValue() && f.matchesPath() {
		f.matches = append(f.matches, match{value, inFlow})
	}
	f.visit(value, inFlow)
	f.at = f.at[:depth]
}

func (f *finder) visitEntry(index int, item *document.Node, inFlow bool) {
	if f.path == nil {
		f.visit(item, inFlow)
		return
	}
	last := len(f.at) - 1
	list := f.at[last]
	f.at[last] += "[" + strconv.Itoa(index) + "]"
	f.visit(item, inFlow)
	f.at[last] = list
}

func (f *finder) matchesPath() bool { return f.path == nil || f.path.matches(f.at) }

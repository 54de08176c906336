package applyreplacements

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/utils"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// A path is a field path of kustomize's, such as spec.containers.[name=app].image.
type path struct {
	text string
	// node is where the configuration has it.
	node  *document.Node
	parts []part
}

// A part is a key, an index, `*`, or `[field=value]`, where no field means the entry itself.
type part struct {
	key string
	// index is -1 unless the key is a number.
	index int
	// chooses is set for `[field=value]`.
	chooses bool
	field   string
	value   word
}

// parsePath reports false for a path with an empty part or a malformed choice.
func parsePath(text string, node *document.Node) (path, bool) {
	p := path{text: cmp.Or(text, "metadata.name"), node: node}
	for _, key := range utils.SmarterPathSplitter(p.text, ".") {
		next := part{key: strings.TrimSpace(key), index: -1}
		switch {
		case next.key == "":
			return p, false
		case yaml.IsIdxNumber(next.key):
			next.index, _ = strconv.Atoi(next.key)
		case yaml.IsListIndex(next.key):
			field, value, chooses := strings.Cut(next.key[1:len(next.key)-1], "=")
			// kustomize drops the brackets of a key only if it has a dot. Here they go from any.
			next = part{key: field, index: -1, chooses: chooses, field: field, value: newWord(value, false)}
		}
		p.parts = append(p.parts, next)
	}
	return p, len(p.parts) <= document.MaxDepth
}

func (p part) wantsList() bool { return p.chooses || p.index >= 0 || p.key == "*" }

// A walk follows a path through one file's nodes, which have no aliases.
type walk struct {
	file *document.File
	// create is set if what is missing is added, with a blank value.
	create bool
	// exact is set if `[field=value]` means the first entry with just that value, as in a source.
	exact bool
	// visit is given each field. It is also given a string that the path leads into, with the rest of the path.
	visit func(n *document.Node, rest []part)
}

func (w *walk) follow(n *document.Node, parts []part) {
	if len(parts) == 0 {
		w.visit(n, nil)
		return
	}
	next, rest := parts[0], parts[1:]
	if w.create && document.TypeOf(n) == document.Null {
		w.file.Set(n, emptyFor(next))
	}
	switch document.TypeOf(n) {
	case document.Map:
		if next.chooses || next.key == "*" {
			return
		}
		if w.create && document.Get(n, next.key) == nil {
			w.file.Put(n, next.key, document.NewPlain(""))
		}
		if field := document.Get(n, next.key); field != nil {
			w.follow(field, rest)
		}
	case document.List:
		for _, entry := range w.entries(n, next) {
			w.follow(entry, rest)
		}
	case document.String:
		w.visit(n, parts)
	}
}

func emptyFor(next part) *document.Node {
	if next.wantsList() {
		return document.NewList()
	}
	return document.NewMap()
}

// entries returns those of a list that a part stands for.
func (w *walk) entries(list *document.Node, p part) []*document.Node {
	var added *document.Node
	switch count := len(list.Content); {
	case p.chooses:
		if chosen := w.choose(list, p); chosen != nil || !w.create {
			return chosen
		}
		added = document.NewString(p.value.text)
		if p.field != "" {
			added = document.NewMap(document.NewString(p.field), added)
		}
	case p.key == "*":
		return list.Content
	case p.index >= 0 && p.index < count:
		return list.Content[p.index : p.index+1]
	case p.key == "-" && w.exact && count > 0:
		return list.Content[count-1:]
	case p.index == count && w.create:
		added = document.NewPlain("")
	default:
		return nil
	}
	w.file.Splice(list, len(list.Content), len(list.Content), added)
	return []*document.Node{added}
}

// choose prefers the entries that have the very value. kustomize takes it as an expression that may
// match anywhere, so its [name=app] is also app-sidecar, and it never creates DB beside DB_HOST.
func (w *walk) choose(list *document.Node, p part) []*document.Node {
	var equal, similar []*document.Node
	for _, entry := range list.Content {
		field := entry
		if p.field != "" {
			field = document.Get(entry, p.field)
		}
		switch {
		case field == nil || len(field.Content) > 0:
		case field.Value == p.value.text:
			equal = append(equal, entry)
		case p.value.matches(field.Value):
			similar = append(similar, entry)
		}
	}
	undotted := strings.ReplaceAll(p.value.text, ".", "")
	isName := regexp.QuoteMeta(undotted) == undotted
	switch {
	case w.exact && equal != nil:
		return equal[:1]
	case w.exact, equal != nil, w.create && isName:
		return equal
	}
	return similar
}

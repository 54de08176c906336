package migrate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// nestLabels turns the map of commonLabels into a list with one entry of labels.
func nestLabels(k *text, key string) ([]byte, error) {
	name, pairs := document.EntryFold(k.root, key)
	if kind := document.TypeOf(pairs); kind != document.Map && kind != document.Null {
		return nil, fmt.Errorf("it is %s, not a map", kind)
	} else if pairs.Anchor != "" {
		return nil, errors.New("it has an anchor, whose aliases would change")
	}
	s, dash := k.sectionOf(name, pairs), k.listIndent()
	pad := strings.Repeat(" ", dash)
	k.lines[s.key] += pad + "- includeSelectors: true" + k.newline + pad + "  pairs:" + k.newline
	k.shift(s.key+1, s.last, dash+2-(name.Column-1))
	inner := *pairs
	inner.Line, inner.LineComment = 0, ""
	k.Set(pairs, document.NewList(document.NewMap(
		document.NewString("includeSelectors"), document.NewPlain("true"), document.NewString("pairs"), &inner)))
	return k.result()
}

// listIndent returns the column of the dashes of the first list in the file.
func (k *text) listIndent() int {
	for _, n := range k.root.Content {
		if n.Kind == yaml.SequenceNode && n.Style == 0 && n.Anchor == "" {
			return n.Column - 1
		}
	}
	return k.root.Column - 1
}

// move renames the old key or, if the successor is there already, moves the entries to it.
func (recipe recipe) move(k *text, key string) ([]byte, error) {
	oldKey, entries := document.EntryFold(k.root, key)
	newKey, list := document.EntryFold(k.root, recipe.successor)
	for _, n := range []*document.Node{entries, list} {
		if kind := document.TypeOf(n); kind != document.List && kind != document.Null {
			return nil, fmt.Errorf("it or %s is %s, not a list", recipe.successor, kind)
		}
	}
	if !slices.Contains(k.root.Content, oldKey) || newKey != nil && !slices.Contains(k.root.Content, newKey) {
		return nil, errors.New("it comes through a merge key")
	}
	if newKey == nil {
		k.Set(oldKey, document.NewString(recipe.successor))
		data, _, err := k.Bytes()
		return data, err
	}
	if entries.Anchor != "" || list.Anchor != "" {
		return nil, errors.New("a list has an anchor, whose aliases would change")
	}
	var remark string
	if comments := k.Comments(oldKey, entries); len(comments) > 0 {
		remark = comments[0].Text
	}
	k.moveLines(k.sectionOf(oldKey, entries), k.sectionOf(newKey, list), remark, recipe.first)

	// Lists in brackets have no lines to move. The splicer writes their entries from these nodes.
	var moved []*document.Node
	for _, entry := range document.Items(entries) {
		moved = append(moved, document.Copy(entry))
		if moved[len(moved)-1].LineComment = entry.LineComment; len(moved) == 1 {
			moved[0].HeadComment = remark
		}
	}
	if kept := document.Items(list); len(moved) > 0 && recipe.first {
		k.Set(list, document.NewList(slices.Concat(moved, kept)...))
	} else if len(moved) > 0 {
		k.Set(list, document.NewList(slices.Concat(kept, moved)...))
	}
	k.Delete(k.root, oldKey.Value)
	return k.result()
}

// moveLines puts all of one section but its key at the start or the end of another.
func (k *text) moveLines(from, to section, remark string, first bool) {
	if from.indent >= 0 && to.indent >= 0 {
		k.shift(from.key+1, from.last, to.indent-from.indent)
	} else if to.indent >= 0 {
		k.shift(from.key+1, from.last, to.indent-k.commentedIndent(from, to.indent))
	}
	if k.lines[from.key] = ""; remark != "" {
		k.lines[from.key] = remark + k.newline
	}
	// Entries that follow their new neighbours already need only lose the key between them.
	between := k.lines[min(to.last+1, from.head):from.head]
	if !first && to.last < from.head && strings.TrimSpace(strings.Join(between, "")) == "" {
		return
	}
	block := strings.Join(k.lines[from.head:from.last+1], "")
	clear(k.lines[from.head : from.last+1])
	// One blank line is enough where the section stood.
	if k.isBlank(from.head-1) && from.head > 1 && (from.last+1 == len(k.lines) || k.isBlank(from.last+1)) && !k.data[from.head-1] {
		k.lines[from.head-1] = ""
	}
	if first {
		k.lines[to.key] += block
	} else {
		k.lines[to.last] += block
	}
}

// commentedIndent returns the column that a section's first commented-out entry would have, or otherwise.
func (k *text) commentedIndent(s section, otherwise int) int {
	for _, line := range k.lines[s.key+1 : s.last+1] {
		if commentedEntry().MatchString(line) {
			return (strings.IndexByte(line, '-') - 1) &^ 1
		}
	}
	return otherwise
}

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
	newKey, list := document.EntryFold(k.root, string(recipe.successor))
	for _, n := range []*document.Node{entries, list} {
		if kind := document.TypeOf(n); kind != document.List && kind != document.Null {
			return nil, fmt.Errorf("it or %s is %s, not a list", string(recipe.successor), kind)
		}
	}
	if !slices.Contains(k.root.Content, oldKey) || newKey != nil && !slices.Contains(k.root.Content, newKey) {
		return nil, errors.New("it comes through a merge key")
	}
	if recipe.field == JSON6902 && slices.ContainsFunc(document.Items(entries), isScalar) {
		return nil, errors.New("an entry is not a map")
	}
	if newKey == nil {
		k.Set(oldKey, document.NewString(string(recipe.successor)))
		return k.spliced()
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
	data, err := k.result()
	if err != nil {
		return nil, err
	}
	return k.rescueComments(data, string(recipe.successor))
}

// moveLines puts all of one section but its key at the start or the end of another.
func (k *text) moveLines(from, to section, remark string, first bool) {
	if have, want := k.entryIndent(from), k.entryIndent(to); have >= 0 && want >= 0 {
		k.shift(from.key+1, from.last, want-have)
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
	if next := from.last + 1; next == len(k.lines) && k.isBlank(from.head-1) && !k.data[from.head-1] {
		k.lines[from.head-1] = ""
	} else if next < len(k.lines) && k.isBlank(from.head-1) && k.isBlank(next) {
		k.lines[next] = ""
	}
	if first {
		k.lines[to.key] += block
	} else {
		k.lines[to.last] += block
	}
}

// entryIndent returns the column of a section's entries or, if all are commented out, the
// column that the first would have. It is -1 if there are none of either kind.
func (k *text) entryIndent(s section) int {
	for line := s.key + 1; line <= s.last && s.indent < 0; line++ {
		if commentedEntry().MatchString(k.lines[line]) {
			return (strings.IndexByte(k.lines[line], '-') - 1) &^ 1
		}
	}
	return s.indent
}

// rescueComments returns data, an edit of k, with the comments that it lost put above key.
// Within brackets a comment has no line of its own that could move with its entry.
func (k *text) rescueComments(data []byte, key string) ([]byte, error) {
	before, err := parseText(k.input)
	if err != nil {
		return nil, err
	}
	after, err := parseText(data)
	if err != nil {
		return nil, err
	}
	name, _ := document.EntryFold(after.root, key)
	if name == nil || len(after.comments()) >= len(before.comments()) {
		return data, nil
	}
	var lost string
	kept := after.comments()
	for _, comment := range before.comments() {
		if i := slices.Index(kept, comment); i >= 0 {
			kept = slices.Delete(kept, i, i+1)
		} else {
			lost += strings.Repeat(" ", indentOf(after.lines[name.Line])) + comment + k.newline
		}
	}
	after.lines[name.Line] = lost + after.lines[name.Line]
	return after.result()
}

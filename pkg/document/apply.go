package document

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// Apply makes the edits of a fix, whose positions are those of the text as it was parsed.
// [File.Bytes] then gives the result. Other uses of an anchor keep their values. If any edit
// cannot be made, none is. The edits' file names are not looked at.
func (f *File) Apply(edits ...finding.Edit) error {
	// A trial on a copy shows that all edits can be made, and what each use of an anchor must hold afterwards.
	trial, scratch := expand(f), &File{}
	places := make([]editPlace, len(edits))
	for i, edit := range edits {
		places[i] = f.placeOf(edit)
		err := scratch.applyAt(trial.placeFor(places[i]), edit)
		if err != nil {
			return fmt.Errorf("%s at %s:%d:%d: %w", edit.Operation, f.Name, edit.Line, edit.Column, err)
		}
	}
	shared := f.hasAliases()
	for i, edit := range edits {
		if err := f.applyAt(places[i], edit); err != nil {
			return fmt.Errorf("%s at %s:%d:%d: %w", edit.Operation, f.Name, edit.Line, edit.Column, err)
		}
	}
	if shared {
		trial.assignTo(f)
	}
	return nil
}

// An editPlace is the node of an edit, and the list or map that holds it. A root has no parent.
type editPlace struct{ node, parent *Node }

// placeOf finds the node of an edit. A map starts where its first key does, so the operation tells which is meant.
func (f *File) placeOf(edit finding.Edit) editPlace {
	var found editPlace
	consider := func(n, parent *Node, isKey bool) {
		if found.node == nil && n.Line > 0 && n.Line == edit.Line && n.Column == edit.Column && isKey == (edit.Operation == finding.Rename) {
			found = editPlace{n, parent}
		}
	}
	for _, root := range f.Roots {
		consider(root, nil, false)
		Walk(root, func(parent *Node) {
			for i, child := range parent.Content {
				consider(child, parent, parent.Kind == yaml.MappingNode && i%2 == 0)
			}
		})
	}
	return found
}

func (x *expansion) placeFor(at editPlace) editPlace {
	first := func(n *Node) *Node {
		if copies := x.copiesOf[n]; len(copies) > 0 {
			return copies[0]
		}
		return nil
	}
	return editPlace{first(at.node), first(at.parent)}
}

var errNoNode = errors.New("the file has no such node")

func (f *File) applyAt(at editPlace, edit finding.Edit) error {
	if at.node == nil {
		return errNoNode
	}
	switch edit.Operation {
	case finding.Set:
		return f.setBelow(at.node, edit.Keys, edit.Value)
	case finding.Unquote:
		f.Set(at.node, NewPlain(edit.Value))
		return nil
	case finding.Rename:
		return f.rename(at, edit.Value)
	case finding.Delete:
		return f.deleteBelow(at, edit.Keys)
	case finding.Replace:
		text := Text(Get(at.node, edit.Keys...))
		if edit.Old == "" || !strings.Contains(text, edit.Old) {
			return errors.New("the text to replace is not there")
		}
		return f.setBelow(at.node, edit.Keys, strings.Replace(text, edit.Old, edit.Value, 1))
	}
	return errors.New("there is no such operation")
}

func (f *File) setBelow(n *Node, keys []string, value string) error {
	if len(keys) == 0 {
		f.Set(n, NewString(value))
		return nil
	}
	last := len(keys) - 1
	parent := f.EnsureMap(f.Own(n), keys[:last]...)
	if parent == nil {
		return errors.New("something else stands where a map belongs")
	}
	f.PutAfter(parent, "name", keys[last], NewString(value))
	return nil
}

func (f *File) rename(at editPlace, name string) error {
	if other, _ := Entry(at.parent, name); other != nil && other != at.node {
		return fmt.Errorf("the map has the key %q already", name)
	}
	f.Set(at.node, NewString(name))
	return nil
}

func (f *File) deleteBelow(at editPlace, keys []string) error {
	if len(keys) > 0 {
		if Get(at.node, keys...) == nil {
			return errNoNode
		}
		last := len(keys) - 1
		f.Delete(f.Own(at.node, keys[:last]...), keys[last])
		return nil
	}
	i := slices.Index(Items(at.parent), at.node)
	if i < 0 {
		return errors.New("the node is no entry of a list")
	}
	f.Splice(at.parent, i, i+1)
	return nil
}

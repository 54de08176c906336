package document

import "github.com/krmpipe/krmpipe/pkg/finding"

// These describe an edit for a finding's fix. They change nothing.

// SetEdit gives the string value to the node n or, with keys, to a field below the map n.
func (r *Resource) SetEdit(n *Node, value string, keys ...string) finding.Edit {
	return r.editAt(n, finding.Edit{Operation: finding.Set, Keys: keys, Value: value})
}

// UnquoteEdit puts the number or boolean that value spells in place of the string n.
func (r *Resource) UnquoteEdit(n *Node, value string) finding.Edit {
	return r.editAt(n, finding.Edit{Operation: finding.Unquote, Value: value})
}

// RenameEdit gives a key another name.
func (r *Resource) RenameEdit(key *Node, name string) finding.Edit {
	return r.editAt(key, finding.Edit{Operation: finding.Rename, Value: name})
}

// DeleteEdit removes the list entry n or, with keys, a field below the map n.
func (r *Resource) DeleteEdit(n *Node, keys ...string) finding.Edit {
	return r.editAt(n, finding.Edit{Operation: finding.Delete, Keys: keys})
}

// ReplaceEdit puts value in place of the first old in the string n.
func (r *Resource) ReplaceEdit(n *Node, old, value string) finding.Edit {
	return r.editAt(n, finding.Edit{Operation: finding.Replace, Old: old, Value: value})
}

func (r *Resource) editAt(n *Node, edit finding.Edit) finding.Edit {
	if place := r.PlaceOf(n); place.Verbatim {
		edit.Position = finding.Position{File: place.File, Line: place.Line, Column: place.Column}
	}
	return edit
}

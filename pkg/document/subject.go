package document

import (
	"cmp"
	"slices"
	"strings"
)

// subjectOf returns what a finding at n is about: the value n, or else the name of the list
// entry that it is part of. It is "" for what may be the value of a Secret or of a setter.
func (r *Resource) subjectOf(n *Node) string {
	var nearestName, subject *Node
	for node := n; node != r.Root; {
		at := r.slotOf(node)
		if at.parent == nil || holdsFreeValues(at) {
			return ""
		}
		// A map of so many keys is no named entry, and to search it for each of its findings would take quadratic time.
		if len(node.Content) <= fewNodes {
			nearestName = cmp.Or(nearestName, Get(node, "name"), Get(node, "path"))
		}
		if TypeOf(at.parent) == List {
			subject = nearestName
		}
		node = at.parent
	}
	if Text(n) != "" && !r.slotOf(n).isKey() {
		subject = Resolve(n)
	}
	const longest = 300
	text := Text(subject)
	if text == "" || len(text) > longest || strings.Contains(text, "\n") || strings.Contains(subject.LineComment, setterMarker) {
		return ""
	}
	if r.Origin == nil && r.File.HoldsSecret(subject.Line) {
		return ""
	}
	return text
}

const setterMarker = "kpt-set:"

func (s slot) isKey() bool { return TypeOf(s.parent) == Map && s.index%2 == 0 }

// holdsFreeValues reports a field whose content is the user's own data, and no name of anything.
func holdsFreeValues(at slot) bool {
	if TypeOf(at.parent) != Map {
		return false
	}
	key := at.parent.Content[at.index&^1].Value
	return slices.Contains([]string{"data", "stringData", "literals", "patch", lastApplied}, key) ||
		key == "configMap" && cmp.Or(Get(at.parent, "image"), Get(at.parent, "exec")) != nil
}

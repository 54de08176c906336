package document

import (
	"bytes"
	"regexp"
	"sort"
	"strings"
	"sync"
)

// lastApplied is the annotation in which kubectl repeats an object.
const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// lineRange runs from the first line to the last, both from 1.
type lineRange struct{ first, last int }

// HoldsSecret reports whether a line, from 1, may show a value of a Secret, of a patch of one, or of a secretGenerator.
func (f *File) HoldsSecret(line int) bool {
	if f.secrets == nil { // the file was not parsed, and has no lines
		return false
	}
	ranges := f.secrets()
	i := sort.Search(len(ranges), func(i int) bool { return ranges[i].last >= line })
	return i < len(ranges) && ranges[i].first <= line
}

func onceSecrets(f *File) func() []lineRange { return sync.OnceValue(f.findSecrets) }

func (f *File) mentionsSecrets() bool { return bytes.Contains(f.text, []byte("ecret")) }

// findSecrets returns the secret lines as ranges, in order and apart.
func (f *File) findSecrets() []lineRange {
	if !f.mentionsSecrets() {
		return nil
	}
	var ranges []lineRange
	var hide, visit func(n *Node)
	hide = func(n *Node) {
		n = f.old(n)
		ranges = append(ranges, lineRange{n.Line, f.LastLine(n)})
		Walk(n, func(inner *Node) {
			if target := Resolve(inner); target != inner {
				hide(target)
			}
		})
	}
	visit = func(n *Node) {
		n = f.old(n)
		if strings.Contains(n.Value, "Secret") && embeddedSecret().MatchString(n.Value) {
			hide(n)
		}
		isMap, isSecret := TypeOf(n) == Map, Text(n, "kind") == "Secret"
		for i, child := range n.Content {
			if isMap && i%2 == 1 && secretField(n, n.Content[i-1].Value, isSecret) {
				hide(child)
			} else {
				visit(child)
			}
		}
	}
	for _, root := range f.Roots {
		visit(root)
	}
	sort.Slice(ranges, func(i, j int) bool { return ranges[i].first < ranges[j].first })
	var apart []lineRange
	for _, r := range ranges {
		if last := len(apart) - 1; last >= 0 && r.first <= apart[last].last {
			apart[last].last = max(apart[last].last, r.last)
		} else {
			apart = append(apart, r)
		}
	}
	return apart
}

// embeddedSecret matches a string that is itself a Secret's manifest, such as an inline patch.
var embeddedSecret = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bkind["']?\s*:\s*["']?Secret\b`) })

// secretField reports whether the value of a key of the map m is secret.
func secretField(m *Node, key string, inSecret bool) bool {
	switch key {
	case "data", "stringData", "<<":
		return inSecret
	case lastApplied:
		return true
	}
	return strings.EqualFold(key, "secretGenerator") ||
		strings.EqualFold(key, "patch") && strings.Contains(Text(GetFold(m, "target"), "kind"), "Secret")
}

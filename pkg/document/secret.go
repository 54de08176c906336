package document

import (
	"bytes"
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"
)

// lastApplied is the annotation in which kubectl repeats an object.
const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"

// lineRange runs from the first line to the last, both from 1.
type lineRange struct{ first, last int }

// HoldsSecret reports whether a line, from 1, may show a value of a Secret, as far as the file itself
// tells: its data and comments, a secretGenerator, or an inline patch that could reach a Secret.
func (f *File) HoldsSecret(line int) bool {
	if f.secrets == nil { // the file was not parsed, and has no lines
		return false
	}
	ranges := f.secrets()
	i := sort.Search(len(ranges), func(i int) bool { return ranges[i].last >= line })
	return i < len(ranges) && ranges[i].first <= line
}

// MayTargetSecret reports whether the target of a patch could select a Secret. kustomize takes
// its kind and group for patterns, and a missing one for any. It is false for no target.
func MayTargetSecret(target *Node) bool {
	allows := func(field, value string) bool {
		pattern := Text(GetFold(target, field))
		if pattern == "" {
			return true
		}
		if regexp.QuoteMeta(pattern) == pattern {
			return pattern == value
		}
		matches, err := regexp.MatchString("^(?:"+pattern+")$", value)
		return matches || err != nil
	}
	return TypeOf(target) == Map && allows("kind", "Secret") && allows("group", "")
}

func onceSecrets(f *File) func() []lineRange { return sync.OnceValue(f.findSecrets) }

// mayHoldSecrets spares most files the search. Text that does not parse can be judged only so.
func (f *File) mayHoldSecrets() bool {
	return slices.ContainsFunc([]string{"ecret", "ECRET", "patch", "Patch", "PATCH", "jsonOp", "stringData", `\u00`}, func(word string) bool {
		return bytes.Contains(f.text, []byte(word))
	})
}

// findSecrets returns the secret lines as ranges, in order and apart.
func (f *File) findSecrets() []lineRange {
	if !f.mayHoldSecrets() {
		return nil
	}
	search := secretSearch{File: f, hidden: map[*Node]bool{}}
	for _, root := range f.Roots {
		search.visit(root)
	}
	slices.SortFunc(search.ranges, func(a, b lineRange) int { return a.first - b.first })
	var apart []lineRange
	for _, r := range search.ranges {
		if last := len(apart) - 1; last >= 0 && r.first <= apart[last].last {
			apart[last].last = max(apart[last].last, r.last)
		} else {
			apart = append(apart, r)
		}
	}
	return apart
}

// A secretSearch goes through a file's nodes as they were parsed.
type secretSearch struct {
	*File
	ranges []lineRange
	hidden map[*Node]bool
}

func (s *secretSearch) visit(n *Node) {
	n = s.old(n)
	if strings.Contains(n.Value, "Secret") && embeddedSecret().MatchString(n.Value) {
		s.hide(n)
	}
	if len(n.Content) == 0 {
		return
	}
	isMap, kind := TypeOf(n) == Map, Text(n, "kind")
	if kind == "Secret" && Get(n, "metadata") != nil {
		s.hideComments(n.Line, s.lastLineWithComments(n))
	}
	for i, child := range n.Content {
		if !isMap || i%2 == 0 {
			s.visit(child)
			continue
		}
		key := s.old(n.Content[i-1])
		switch {
		case isSecretField(n, kind, Resolve(key).Value):
			s.hideField(key, child)
		case slices.Contains([]string{"transformers", "generators"}, strings.ToLower(key.Value)):
			s.visitInline(child)
		default:
			s.visit(child)
		}
	}
}

// visitInline hides each entry of a list that is the text of a configuration with a secret in it.
func (s *secretSearch) visitInline(list *Node) {
	s.visit(list)
	for _, entry := range Items(s.old(list)) {
		if inner, err := Parse("", []byte(Text(s.old(entry)))); err == nil && len(inner.secrets()) > 0 {
			s.hide(entry)
		}
	}
}

// hideField hides a value with the comments around it, where people keep the former value or its plain text.
func (s *secretSearch) hideField(key, value *Node) {
	s.hide(value)
	above := key.Line
	for above > 1 && s.isCommentLine(above-1) {
		above--
	}
	s.hideComments(above, s.lastLineWithComments(value))
}

// hide hides a node, and all that its aliases stand for.
func (s *secretSearch) hide(n *Node) {
	n = s.old(n)
	if s.hidden[n] {
		return
	}
	s.hidden[n] = true
	s.ranges = append(s.ranges, lineRange{n.Line, s.LastLine(n)})
	Walk(n, func(inner *Node) {
		if target := Resolve(inner); target != inner {
			s.hide(target)
		}
	})
}

// hideComments hides the lines that have a comment. A setter's marker names no value, and is none.
func (s *secretSearch) hideComments(first, last int) {
	for line := first; line <= last; line++ {
		_, comment, found := strings.Cut(s.Line(line), "#")
		if found && !strings.HasPrefix(strings.TrimSpace(comment), setterMarker) {
			s.ranges = append(s.ranges, lineRange{line, line})
		}
	}
}

func (s *secretSearch) isCommentLine(line int) bool {
	return strings.HasPrefix(strings.TrimSpace(s.Line(line)), "#")
}

// lastLineWithComments returns the last line of n, or of the comments between it and whatever comes next.
func (s *secretSearch) lastLineWithComments(n *Node) int {
	line := s.LastLine(n)
	for line < len(s.source().lines) && (s.isCommentLine(line+1) || strings.TrimSpace(s.Line(line+1)) == "") {
		line++
	}
	return line
}

// embeddedSecret matches a string that is itself a Secret's manifest, such as an inline patch.
var embeddedSecret = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bkind["']?\s*:\s*["']?Secret\b`) })

// isSecretField reports whether the value of a key is secret, in the map m of that kind.
func isSecretField(m *Node, kind, key string) bool {
	switch strings.ToLower(key) {
	case "data", "<<":
		return kind == "Secret"
	case "literals":
		return kind == "SecretGenerator"
	case "patch", "jsonop":
		return MayTargetSecret(GetFold(m, "target"))
	case "stringdata", "secretgenerator", lastApplied:
		return true
	}
	return false
}

package document

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

var awkward = []string{
	"x", "two words", "no", "0123", "1e3", "", "é🙂", "a: b", "# c", "- d", "it's", `"q"\`, "[a, b]", "*x", "null", " pad ",
	"one\ntwo\n", "one\n\n  two", " lead\nx\n", "keep\n\n", "tab\there", "\x1b[0m", "---", "a\r\nb", "\u2028",
}

// A writer makes documents in the styles that people use. Each line that it writes has a
// number of its own in a key, value or comment, so a test can tell which lines survive.
type writer struct {
	*rand.Rand
	strings.Builder
	step, count int
	anchors     []string
}

func (w *writer) word() string {
	w.count++
	return fmt.Sprintf("%s%d", []string{"w", "é", "w-"}[w.IntN(3)], w.count)
}

func (w *writer) endLine() {
	if w.IntN(4) == 0 {
		w.WriteString(strings.Repeat(" ", 1+w.IntN(3)) + "# " + w.word())
	}
	w.WriteString("\n")
}

func (w *writer) collection(indent, depth int, isList, compact bool) {
	pad := strings.Repeat(" ", indent)
	for i := range 1 + w.IntN(3) {
		if i > 0 || !compact {
			w.WriteString([]string{"", "", "", "\n", pad + "# " + w.word() + "\n"}[w.IntN(5)] + pad)
		}
		if isList {
			w.WriteString("-")
		} else {
			w.WriteString(w.word() + ":")
		}
		w.value(indent, depth, isList)
	}
}

func (w *writer) value(indent, depth int, inList bool) {
	inner := strings.Repeat(" ", indent+w.step)
	choice := w.IntN(11 + min(depth, 1)*7)
	switch {
	case choice >= 11 && inList:
		w.WriteString(" ")
		w.collection(indent+2, depth-1, choice == 11, true)
		return
	case choice >= 11:
		w.endLine()
		if isList := choice < 14; isList && w.step == 2 {
			w.collection(indent, depth-1, true, false)
		} else {
			w.collection(indent+w.step, depth-1, isList, false)
		}
		return
	case choice == 0:
		w.WriteString(" " + []string{"|", "|-", ">", "|+"}[w.IntN(4)])
		w.endLine()
		w.WriteString(inner + w.word() + "\n\n" + inner + " # " + w.word() + "\n")
		return
	case choice == 1:
		w.WriteString(" " + w.word() + "\n" + inner + w.word())
	case choice == 2:
		fmt.Fprintf(w, ` [%s, {%s: "%s"},  '%s' ]`, w.word(), w.word(), w.word(), w.word())
	case choice == 3:
		w.WriteString([]string{"", " {}", " []", " ~"}[w.IntN(4)])
	case choice == 4:
		anchor := fmt.Sprint("a", w.count)
		w.anchors = append(w.anchors, anchor)
		w.WriteString(" &" + anchor + " " + w.word())
	case choice == 5 && len(w.anchors) > 0:
		w.WriteString(" *" + w.anchors[w.IntN(len(w.anchors))])
	default:
		fmt.Fprintf(w, []string{" %s", `   "%s\""`, " '%s'''", " !!str %s"}[w.IntN(4)], w.word())
	}
	w.endLine()
}

func randomDocument(r *rand.Rand) string {
	w := &writer{Rand: r, step: 2 + r.IntN(3)}
	for i := range 1 + r.IntN(2) {
		if w.anchors = nil; i > 0 {
			w.WriteString("---\n")
		}
		w.collection(0, 3, false, false)
	}
	if r.IntN(4) == 0 {
		return strings.ReplaceAll(w.String(), "\n", "\r\n")
	}
	return w.String()
}

func randomValue(r *rand.Rand, depth int) *Node {
	switch choice := r.IntN(6 + depth*2); {
	case choice == 0:
		return NewPlain([]string{"1", "true", "1.5", "null"}[r.IntN(4)])
	case choice < 6:
		return NewString(awkward[r.IntN(len(awkward))])
	case choice%2 == 0:
		return NewList([]*Node{randomValue(r, depth-1), randomValue(r, depth-1)}[:r.IntN(3)]...)
	}
	return NewMap([]*Node{NewString("k"), randomValue(r, depth-1), NewString("on"), randomValue(r, depth-1)}[:2*r.IntN(3)]...)
}

// randomEdit makes one edit, and marks the lines of the source that are its own.
func randomEdit(r *rand.Rand, f *File, own map[int]bool) {
	var collections []*Node
	for _, root := range f.Roots {
		Walk(root, func(n *Node) {
			if n.Kind == yaml.MappingNode || n.Kind == yaml.SequenceNode {
				collections = append(collections, n)
			}
		})
	}
	if len(collections) == 0 {
		return
	}
	n := collections[r.IntN(len(collections))]
	step := stride(n.Kind)
	at := step * r.IntN(len(n.Content)/step+1)
	key := NewString(fmt.Sprint(awkward[r.IntN(len(awkward))], r.Uint32()))
	choice := r.IntN(4)
	// The first entry may share its line with a dash, and a flow collection is all on one.
	own[n.Line] = own[n.Line] || at == 0 || f.old(n).Style&yaml.FlowStyle != 0
	if at == len(n.Content) || choice == 0 {
		f.Splice(n, at, at, []*Node{key, randomValue(r, 2)}[2-step:]...)
		return
	}
	first, last := n.Content[at], n.Content[at+step-1]
	if choice == 2 && step == 2 {
		own[first.Line] = true
		f.Set(first, key)
		return
	}
	if choice != 1 {
		f.Set(last, randomValue(r, 2))
	} else if f.Splice(n, at, at+step); !slices.ContainsFunc(n.Content, func(n *Node) bool { return n.Line > 0 }) {
		first, last = n, n // the comments between entries go with the last of them
	}
	for line := first.Line; line > 0 && line <= f.LastLine(last); line++ {
		own[line] = true
	}
}

func requireEditedTree(t *testing.T, f *File) string {
	t.Helper()
	out := spliced(t, f)
	again, err := Parse("out.yaml", []byte(out))
	if err != nil || !slices.EqualFunc(again.Roots, f.Roots, Equal) {
		t.Fatalf("the output is not the edited tree (%v)\n--- in\n%s--- out\n%s", err, f.Source(), out)
	}
	return out
}

func TestRandomEditsChangeOnlyTheirOwnLines(t *testing.T) {
	for seed := range uint64(4000) {
		r := rand.New(rand.NewPCG(seed, 0))
		in := randomDocument(r)
		f := parse(t, in)
		own := map[int]bool{}
		for range 1 + r.IntN(4) {
			randomEdit(r, f, own)
		}
		out := requireEditedTree(t, f)

		// An edit may also change the key above it, and aliases of what it removed.
		rest := linesWithoutDashes(out)
		for i, line := range linesWithoutDashes(in) {
			code, _, _ := strings.Cut(line, " #")
			if code = strings.TrimSpace(code); own[i+1] || strings.Contains(code, "*") || strings.HasSuffix(code, ":") && ownsNextEntry(in, i+1, own) {
				continue
			}
			at := slices.Index(rest, line)
			if strings.TrimSpace(line) == "" && own[i] && at != 0 {
				continue // a blank line cannot stand between a dash and its first key
			}
			if at < 0 {
				t.Errorf("seed %d: line %d changed\n--- in\n%s--- out\n%s", seed, i+1, in, out)
				break
			}
			rest = rest[at+1:]
		}
	}
}

// linesWithoutDashes blanks each line's leading dashes, which pass to the next key when the first is removed.
func linesWithoutDashes(text string) []string {
	var lines []string
	for line := range strings.Lines(text) {
		rest := strings.TrimLeft(line, "- ")
		lines = append(lines, strings.Repeat(" ", len(line)-len(rest))+rest)
	}
	return lines
}

// ownsNextEntry reports whether the first line with content after line is one that was edited.
func ownsNextEntry(text string, line int, own map[int]bool) bool {
	s := newSource([]byte(text), false)
	return own[s.lineOf(s.skipSpace(s.offset(line+1, 1)))]
}

func FuzzSplice(f *testing.F) {
	for seed := range uint64(8) {
		f.Add(randomDocument(rand.New(rand.NewPCG(seed, 1))), seed)
	}
	f.Add("{\"a\": [1, {\"b\": null}]}", uint64(1))
	f.Add("? a\n: [b: c, {d}]\n&k e: !t &v\n- *k\n", uint64(2))
	f.Fuzz(func(t *testing.T, text string, seed uint64) {
		file, err := Parse("in.yaml", []byte(text))
		if err != nil || hasOddKeys(file) {
			t.Skip("not a document that Kubernetes could read")
		}
		r := rand.New(rand.NewPCG(seed, 0))
		for range 1 + r.IntN(3) {
			randomEdit(r, file, map[int]bool{})
		}
		requireEditedTree(t, file)
	})
}

func hasOddKeys(f *File) (odd bool) {
	for _, root := range f.Roots {
		Walk(root, func(n *Node) {
			for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
				key := n.Content[i]
				odd = odd || key.Kind != yaml.ScalarNode || TypeOf(key) == Null || len(key.Value) > 128
			}
		})
	}
	return odd
}

// TestEditsThatAreNotParsedAgain aims at the edits that the splicer trusts without a proof.
func TestEditsThatAreNotParsedAgain(t *testing.T) {
	for _, text := range []string{
		"a: [b, c]\nd: {e: f, g: [h]}\n", "- [b,c,]\n- {\"a\":1,'b': \"c\" , }\n", "a: [b: c, d]\ne: {f, g: , h: i}\n", "{a: [[b], {c: d}], e: []}",
		"a: [ b , -c, d:e ] # f\ng: {? h : i}\n", "a: [b,\n  c]\n",
		"a: |\n  b\nc: |- # d\n    e\n\n     f\n\n  # g\nh: i\n", "- a: |\n    b\n   \n  c: |\n   d", "a:\n  |\n  b\n \nc: |2\n   d\ne: |+\n  f\n\n", "a: |\r\n  b\r\n\r\n",
	} {
		for seed := range uint64(500) {
			f, err := Parse("in.yaml", []byte(text))
			if err != nil {
				t.Fatalf("%q: %v", text, err)
			}
			r := rand.New(rand.NewPCG(seed, 0))
			for range 1 + r.IntN(3) {
				randomEdit(r, f, map[int]bool{})
			}
			requireEditedTree(t, f)
		}
	}
}

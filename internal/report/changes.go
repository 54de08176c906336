package report

import (
	"bufio"
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// Changes is how the objects that are applied differ between two commits.
type Changes struct {
	Comparison *Comparison
	Objects    []ObjectChange
	// Notes says which units are not compared.
	Notes []string
	// Colour allows terminal colours in the text format.
	Colour bool
}

// An ObjectChange is one object of one unit.
type ObjectChange struct {
	Unit, Object string
	// Origin is the same for the objects that several units make of one document.
	Origin string
	// Before and After hold its YAML, with secrets hidden. One is "" if it is added or removed.
	Before, After string
	// Digest stands for its latest content, secrets included. It is never shown.
	Digest [sha256.Size]byte
}

// A sharedChange is shown once for all the objects that have it.
type sharedChange struct {
	verb string
	// places names each object with its units.
	places []place
	// placeOf holds the index of each object among them.
	placeOf map[string]int
	// lines holds the diff, each line with its mark and without its end.
	lines []string
}

type place struct {
	object string
	units  []string
}

func (p place) String() string { return p.object + " (" + strings.Join(p.units, ", ") + ")" }

func (s *sharedChange) add(object, unit string) {
	i, known := s.placeOf[object]
	if !known {
		i, s.places = len(s.places), append(s.places, place{object: object})
		s.placeOf[object] = i
	}
	s.places[i].units = append(s.places[i].units, unit)
}

func (c ObjectChange) verb() string {
	switch {
	case c.Before == "":
		return "added"
	case c.After == "":
		return "removed"
	}
	return "changed"
}

// shared groups the changes, and counts the objects under each verb.
func (c Changes) shared() ([]*sharedChange, map[string]int) {
	var all []*sharedChange
	byKey, counts, moves := map[string]*sharedChange{}, map[string]int{}, movesIn(c.Objects)
	for i, o := range c.Objects {
		group, unit := &sharedChange{verb: o.verb(), placeOf: map[string]int{}}, o.Unit
		var keys []string
		if other, moved := moves[i]; moved && o.After == "" {
			continue
		} else if moved {
			group.verb, unit = "moved", "from "+c.Objects[other].Unit+" to "+o.Unit
			keys = []string{unit}
		} else {
			group.lines = diffLines(o.Before, o.After)
			// Objects of one origin may differ around the change. Others must be the same there too.
			keys = []string{o.Origin + "\n" + essence(o, group.lines), strings.Join(group.lines, "\n")}
		}
		if known := slices.IndexFunc(keys, func(key string) bool { return byKey[key] != nil }); known >= 0 {
			group = byKey[keys[known]]
		} else {
			all = append(all, group)
			for _, key := range keys {
				byKey[key] = group
			}
		}
		group.add(o.Object, unit)
		counts[group.verb]++
	}
	return all, counts
}

// movesIn pairs the indexes of the objects that one unit loses and another gains as they are, both ways.
func movesIn(objects []ObjectChange) map[int]int {
	removed, moves := map[[sha256.Size]byte][]int{}, map[int]int{}
	for i, o := range objects {
		if o.After == "" {
			removed[o.Digest] = append(removed[o.Digest], i)
		}
	}
	for i, o := range objects {
		if from := removed[o.Digest]; o.Before == "" && len(from) > 0 {
			moves[i], moves[from[0]], removed[o.Digest] = from[0], i, from[1:]
		}
	}
	return moves
}

// essence returns the lines that change, less those of a whole object that its place gives anyway.
func essence(o ObjectChange, lines []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		isIdentity := strings.HasPrefix(line[1:], "  name: ") || strings.HasPrefix(line[1:], "  namespace: ")
		return line[0] == ' ' || isIdentity && o.verb() != "changed"
	}), "\n")
}

// diffLines compares two texts. Each hunk starts with the keys that lead to its first change, since line numbers would mean nothing.
func diffLines(before, after string) []string {
	// The edits are made of the same texts, so they cannot fail to apply.
	diff, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), udiff.DefaultContextLines)
	old := strings.Split(before, "\n")
	var lines []string
	for _, hunk := range diff.Hunks {
		first := slices.IndexFunc(hunk.Lines, func(line udiff.Line) bool { return line.Kind != udiff.Equal })
		if before != "" && after != "" {
			lines = append(lines, strings.TrimSpace("@@ "+keysAbove(old[:hunk.FromLine-1+first], hunk.Lines[first].Content)))
		}
		for _, line := range hunk.Lines {
			mark := map[udiff.OpKind]string{udiff.Delete: "-", udiff.Insert: "+", udiff.Equal: " "}[line.Kind]
			lines = append(lines, mark+strings.TrimSuffix(line.Content, "\n"))
		}
	}
	return lines
}

// keysAbove returns the keys, among the lines of block YAML above a line, that it stands under.
func keysAbove(above []string, line string) string {
	depthOf := func(line string) int { return len(line) - len(strings.TrimLeft(line, " -")) }
	var keys []string
	depth := depthOf(line)
	for _, each := range slices.Backward(above) {
		if key, _, isKey := strings.Cut(each[depthOf(each):], ":"); isKey && depthOf(each) < depth {
			keys, depth = append(keys, key), depthOf(each)
		}
	}
	slices.Reverse(keys)
	return strings.Join(keys, ".")
}

func (c Changes) tally(counts map[string]int) string {
	var parts []string
	for _, verb := range []string{"changed", "added", "removed", "moved"} {
		if counts[verb] > 0 {
			parts = append(parts, finding.Count(counts[verb], "object")+" "+verb)
		}
	}
	if parts == nil {
		parts = []string{"no object has changed"}
	}
	return fmt.Sprintf("%s since %s (%s)", finding.Enumerate(parts), c.Comparison.Since, c.Comparison.Commit)
}

// WriteText writes the changes for a terminal.
func (c Changes) WriteText(w io.Writer) error {
	out, paint := bufio.NewWriter(w), Report{Colour: c.Colour}.paint
	all, counts := c.shared()
	for _, group := range all {
		for _, p := range group.places {
			fmt.Fprintln(out, paint(bold, group.verb+": "+finding.Printable(p.String())))
		}
		for _, line := range group.lines {
			text := line[:1] + harmless(line[1:], line[0] == ' ')
			if colour := map[byte]string{'-': red, '+': green, '@': cyan}[line[0]]; colour != "" {
				text = paint(colour, text)
			}
			fmt.Fprintln(out, text)
		}
		fmt.Fprintln(out)
	}
	for _, note := range c.Notes {
		fmt.Fprintln(out, "note:", finding.Printable(note))
	}
	fmt.Fprintln(out, finding.Printable(c.tally(counts)))
	return out.Flush()
}

package applysetters

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/krmpipe/krmpipe/internal/kpt/marker"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A field is a value with a marker.
type field struct {
	resource *document.Resource
	// node is the value, in file. That is the resource's file, or text embedded in one of its strings.
	file *document.File
	node *document.Node
	// place is the node of the resource that findings point to.
	place   *document.Node
	pattern *pattern
	schema  *kinds.Schema
	// present is the scalar's text before this run.
	present string
	// line is set if the value is part of a line of text that is not YAML.
	line *assignment
}

func (f *field) String() string { return f.resource.FieldPath(f.place) + " of " + f.resource.String() }

// unclear reports whether more than the value may stand in the field, so that it can be neither read nor set.
func (f *field) unclear() bool { return f.line != nil && f.line.unclear }

// A finder walks the resources that hold markers.
type finder struct {
	pass     *function.Pass
	patterns map[string]*pattern
	fields   []*field
	embedded []*embedded
}

// A scan is the finder's state within one resource, or within text embedded in it.
type scan struct {
	*finder
	resource *document.Resource
	file     *document.File
	// outer is the string that holds the embedded text, or nil.
	outer *document.Node
	// lines holds, in order, the lines of file that have a marker; claimed, those that found their field.
	lines   []int
	claimed map[int]bool
}

// findFields takes the types of fields from the catalog, which may be nil. Many resources are searched in parts, on all cores.
func findFields(pass *function.Pass, catalog *kinds.Catalog) (fields []*field, texts []*embedded) {
	const perPart = 512
	linesOf := map[*document.File][]int{}
	for _, r := range pass.Resources {
		if _, known := linesOf[r.File]; !known {
			linesOf[r.File] = marker.Lines(r.File)
		}
	}
	var parts []*finder
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for rest := pass.Resources; len(rest) > 0; {
		size := min(perPart, len(rest))
		for size < len(rest) && !startsAfresh(rest[size], linesOf[rest[size].File]) {
			size++
		}
		resources := rest[:size]
		rest = rest[size:]
		part := &finder{pass: &function.Pass{Input: pass.Input}, patterns: map[string]*pattern{}}
		parts = append(parts, part)
		if len(rest) == 0 {
			part.search(resources, linesOf, catalog)
			continue
		}
		group.Go(func() error {
			part.search(resources, linesOf, catalog)
			return nil
		})
	}
	_ = group.Wait() // no part fails
	for _, part := range parts {
		fields, texts = append(fields, part.fields...), append(texts, part.embedded...)
		pass.Findings = append(pass.Findings, part.pass.Findings...)
	}
	return fields, texts
}

// startsAfresh reports that no marker stands on the first line of r or in the comments above it,
// where it could be that of the resource before.
func startsAfresh(r *document.Resource, lines []int) bool {
	return len(around(lines, r.File, r.Root, r.Root.Line)) == 0
}

func (find *finder) search(resources []*document.Resource, linesOf map[*document.File][]int, catalog *kinds.Catalog) {
	// Two resources in one list share the comments between them.
	claimedIn := map[*document.File]map[int]bool{}
	for i, r := range resources {
		annotated, limit := r.Annotation(annotation), math.MaxInt
		if next := i + 1; next < len(resources) && resources[next].File == r.File {
			limit = limitOf(r.Root, resources[next].Root, limit)
		}
		lines := around(linesOf[r.File], r.File, r.Root, limit)
		if len(lines) == 0 && annotated == nil {
			continue
		}
		if claimedIn[r.File] == nil {
			claimedIn[r.File] = map[int]bool{}
		}
		s := &scan{finder: find, resource: r, file: r.File, lines: lines, claimed: claimedIn[r.File]}
		schema, first := catalog.Schema(r.APIVersion(), r.Kind()), len(find.fields)
		s.visitEntries(r.Root, limit, func(key *document.Node) *kinds.Schema {
			if key.Value == "metadata" {
				return kinds.Metadata()
			}
			return schema.Field(key.Value)
		})
		s.reportStrays()
		if annotated != nil {
			s.visitAnnotation(annotated, schema, first)
		}
	}
}

// within returns those of the sorted lines that n covers.
func within(lines []int, file *document.File, n *document.Node) []int {
	first, _ := slices.BinarySearch(lines, n.Line)
	if n.Line == 0 || first == len(lines) {
		return nil
	}
	end, _ := slices.BinarySearch(lines, file.LastLine(n)+1)
	return lines[first:max(first, end)]
}

// limitOf returns a line that n does not reach past: that of the node after it, or else the limit of
// what holds both. It is far cheaper to know than where n ends.
func limitOf(n, next *document.Node, outer int) int {
	if next.Line > n.Line {
		return next.Line
	}
	return outer
}

// anyBetween reports whether one of the sorted lines is from first to last.
func anyBetween(lines []int, first, last int) bool {
	next, _ := slices.BinarySearch(lines, first)
	return next < len(lines) && lines[next] <= last
}

// around is like within, and takes in the comment lines just above and below n.
func around(lines []int, file *document.File, n *document.Node, limit int) []int {
	if n.Line == 0 || len(lines) == 0 {
		return nil
	}
	noCode := func(line int) bool {
		text := strings.TrimSpace(file.Line(line))
		return text == "" || text[0] == '#'
	}
	first := n.Line
	for first > lines[0] && noCode(first-1) {
		first--
	}
	if !anyBetween(lines, first, limit) {
		return nil
	}
	last := file.LastLine(n)
	for last < lines[len(lines)-1] && noCode(last+1) {
		last++
	}
	from, _ := slices.BinarySearch(lines, first)
	to, _ := slices.BinarySearch(lines, last+1)
	return lines[from:max(from, to)]
}

// visitEntries visits those entries of a map or list that may have a marker. schemaOf is given a nil key in a list.
func (s *scan) visitEntries(n *document.Node, limit int, schemaOf func(key *document.Node) *kinds.Schema) {
	step := 1
	if document.TypeOf(n) == document.Map {
		step = 2
	}
	for i := 0; i+step <= len(n.Content); i += step {
		first, own := n.Content[i], limit
		if i+step < len(n.Content) {
			own = limitOf(first, n.Content[i+step], limit)
		}
		switch {
		case first.Line == 0 || !anyBetween(s.lines, first.Line, own):
		case step == 1:
			s.visit(nil, first, schemaOf(nil), own)
		default:
			s.visit(first, n.Content[i+1], schemaOf(first), own)
		}
	}
}

// visit collects the fields at and below a value, whose key is nil in a list. See [limitOf].
func (s *scan) visit(key, value *document.Node, schema *kinds.Schema, limit int) {
	if text, line := marker.On(s.file, key, value); line > 0 {
		s.claimed[line] = true
		// The marker owns all of the value, whatever markers stand inside it.
		if s.add(&field{file: s.file, node: value, place: cmp.Or(s.outer, value), schema: schema}, text) {
			s.claim(value)
			return
		}
	}
	switch document.TypeOf(value) {
	case document.Map:
		s.visitEntries(value, limit, func(key *document.Node) *kinds.Schema {
			if key.Value == "<<" {
				return schema
			}
			return schema.Field(key.Value)
		})
	case document.List:
		s.visitEntries(value, limit, func(*document.Node) *kinds.Schema { return schema.Elem() })
	case document.String:
		if _, _, found := marker.Cut(value.Value); found && s.marksLineOf(key, value) {
			s.claim(value)
			s.visitEmbedded(value)
		}
	}
}

// marksLineOf reports whether a marker stands on the lines of an entry as it was parsed.
func (s *scan) marksLineOf(key, value *document.Node) bool {
	first := cmp.Or(key, value).Line
	if value.Line == 0 {
		return anyBetween(s.lines, first, first)
	}
	return anyBetween(s.lines, first, s.file.LastLine(value))
}

func (s *scan) claim(n *document.Node) {
	for _, line := range within(s.lines, s.file, n) {
		s.claimed[line] = true
	}
}

// add completes f with the pattern in text and records it, or reports the pattern as broken.
func (s *scan) add(f *field, text string) bool {
	f.resource, f.present = s.resource, document.Text(f.node)
	// Quotes around a whole pattern are YAML habit, unless the value has them too.
	if last := len(text) - 1; last > 0 && text[0] == text[last] && strings.IndexByte(`"'`, text[0]) >= 0 && !strings.HasPrefix(f.present, text[:1]) {
		text = text[1:last]
	}
	f.pattern = s.patterns[text]
	if f.pattern == nil {
		var err error
		f.pattern, err = parsePattern(text)
		if err != nil {
			s.pass.Report(s.resource, f.place, ruleMarker.New("the marker on %s %v, so the field is not set", f, err).
				WithHint("write each setter as ${name}"))
			return false
		}
		s.patterns[text] = f.pattern
	}
	s.fields = append(s.fields, f)
	return true
}

// reportStrays reports markers that no field took, apart from those of commented-out lines.
func (s *scan) reportStrays() {
	for _, line := range s.lines {
		if s.claimed[line] {
			continue
		}
		s.claimed[line] = true
		before, _, _ := marker.Cut(s.file.Line(line))
		if strings.Contains(strings.TrimRight(before, "#"), "#") {
			continue
		}
		f := s.resource.Locate(s.outer, ruleMarker.New("a marker in %s is on no field, so it sets nothing", s.resource).
			WithHint("move it to the end of the line of its field"))
		if f.Line > 0 && s.outer == nil {
			f.Position = finding.Position{File: f.File, Line: line, Column: len(before) + 1, Index: f.Index}
		}
		s.pass.Report(nil, nil, f)
	}
}

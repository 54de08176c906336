package applysetters

import (
	"path"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// valueSets holds the values that each setter is seen to have.
type valueSets map[string]map[string]bool

func (v valueSets) add(name, value string) {
	if v[name] == nil {
		v[name] = map[string]bool{}
	}
	v[name][value] = true
}

// evidence is what the input shows of setters that were not given. Each map is keyed by
// the folder of a package.
type evidence struct {
	fields []*field
	// configured holds what each package's own apply-setters steps give.
	configured map[string]valueSets
	// seen holds what each package's fields can only mean. It is filled on first need.
	seen map[string]valueSets
}

func newEvidence(resources []*document.Resource, fields []*field) *evidence {
	e := &evidence{fields: fields, configured: map[string]valueSets{}}
	for dir, steps := range stepsOf(resources) {
		e.configured[dir] = valueSets{}
		for _, s := range steps {
			for name, value := range document.Fields(s.data()) {
				e.configured[dir].add(name.Value, document.Text(value))
			}
		}
	}
	return e
}

// packageOf returns the folder of the nearest Kptfile above a field, or ".".
func (e *evidence) packageOf(f *field) string {
	dir := path.Dir(f.resource.Path)
	for e.configured[dir] == nil && dir != path.Dir(dir) {
		dir = path.Dir(dir)
	}
	return dir
}

func (e *evidence) ownValues(f *field) valueSets { return e.configured[e.packageOf(f)] }

func (e *evidence) fieldValues(f *field) valueSets {
	if e.seen == nil {
		e.seen = map[string]valueSets{}
		for _, other := range e.fields {
			values, fits := other.solve(anything, func(values []string) string { return strings.Join(values, "\x00") })
			dir := e.packageOf(other)
			if e.seen[dir] == nil {
				e.seen[dir] = valueSets{}
			}
			for i := 0; fits == one && !document.IsCollection(other.node) && !other.unclear() && i < len(values); i++ {
				e.seen[dir].add(other.pattern.names[i], values[i])
			}
		}
	}
	return e.seen[e.packageOf(f)]
}

// count is how many answers a question has.
type count int

const (
	none count = iota
	one
	several
)

func anything(int, string) bool { return true }

// solve splits the field's present value by its pattern. Splits with the same key are one
// answer. The colon before a registry's port is taken for a separator only if nothing else fits.
func (f *field) solve(allow filter, key func(values []string) string) ([]string, count) {
	for _, mayCutPort := range [...]bool{false, true} {
		var first []string
		answers := none
		finished := f.pattern.splits(f.present, allow, func(values []string) bool {
			switch {
			case !mayCutPort && f.pattern.cutsPort(values):
			case answers == none:
				first, answers = slices.Clone(values), one
			case key(values) != key(first):
				answers = several
			}
			return answers != several
		})
		if !finished {
			return nil, several
		} else if answers != none {
			return first, answers
		}
	}
	return nil, none
}

// complete returns the field's new text when only some of its setters are given. given
// holds their values in the order of the pattern's names.
func (e *evidence) complete(f *field, given []string, missing []string) (string, count) {
	names := f.pattern.names
	isGiven := func(i int) bool { return !slices.Contains(missing, names[i]) }
	fill := func(values []string) string {
		mixed := slices.Clone(values)
		for i := range mixed {
			if isGiven(i) {
				mixed[i] = given[i]
			}
		}
		return f.pattern.expand(mixed)
	}
	fits := func(allow filter) (found bool) {
		f.pattern.splits(f.present, allow, func([]string) bool { found = true; return false })
		return found
	}

	// First, the values that the package shows elsewhere, where they fit this field.
	shown := map[int]map[string]bool{}
	asShown := func(i int, value string) bool { return shown[i] == nil || shown[i][value] }
	for i, name := range names {
		for _, source := range [...]func(*field) valueSets{e.ownValues, e.fieldValues} {
			if isGiven(i) || shown[i] != nil {
				break
			}
			shown[i] = source(f)[name]
			if shown[i] == nil || !fits(asShown) {
				delete(shown, i)
			}
		}
	}
	values, answers := f.solve(asShown, fill)
	if answers == one && len(shown) > 0 {
		return fill(values), one
	}
	// Then, a field that already fits stays.
	if fits(func(i int, value string) bool { return !isGiven(i) || value == given[i] }) {
		return f.present, one
	}
	// Last, the only value that fits.
	if answers != one {
		return "", answers
	}
	return fill(values), one
}

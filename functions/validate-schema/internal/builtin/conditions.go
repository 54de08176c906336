package builtin

import (
	"slices"

	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A condition is a fact about one field of a map, on which other checks depend.
type condition struct {
	path  string
	holds func(field value) bool
	// words complete "which is not allowed ...".
	words string
}

// is holds if a field has one of some strings. "" stands for none.
func is(path string, texts ...string) condition {
	return condition{path, func(v value) bool { return slices.Contains(texts, v.text()) }, "when " + path + " is " + listed(texts)}
}

// isNot is the opposite of [is].
func isNot(path string, texts ...string) condition {
	return condition{path, func(v value) bool { return !slices.Contains(texts, v.text()) }, "unless " + path + " is " + listed(texts)}
}

func listed(texts []string) string {
	return finding.Quoted(slices.DeleteFunc(slices.Clone(texts), func(text string) bool { return text == "" }), "or")
}

func has(path string) condition { return condition{path, value.given, "together with " + path} }

func lacks(path string) condition { return condition{path, value.blank, "without " + path} }

func isTrue(path string) condition { return condition{path, value.isTrue, "when " + path + " is true"} }

func isFalse(path string) condition {
	return condition{path, value.isFalse, "when " + path + " is false"}
}

func isNotTrue(path string) condition {
	return condition{path, func(v value) bool { return !v.isTrue() }, "unless " + path + " is true"}
}

// when runs checks where a condition is sure to hold.
func when(c condition, checks ...check) check {
	then := all(checks...)
	return func(v value) {
		if c.holds(v.get(c.path)) && v.settled(c.path) {
			then(v)
		}
	}
}

// forbidden reports the fields at some paths where a condition holds.
func forbidden(c condition, paths ...string) check {
	return func(v value) {
		if !c.holds(v.get(c.path)) {
			return
		}
		for _, path := range paths {
			for field := range v.each(path) {
				if v.settled(c.path) {
					field.conflict("which is not allowed %s", c.words)
				}
			}
		}
	}
}

// before runs checks only for a release that is stated, and older than one that relaxed them.
func before(release kinds.Release, checks ...check) check {
	then := all(checks...)
	return func(v value) {
		if v.o.Release != 0 && v.o.Release < release {
			then(v)
		}
	}
}

// since runs checks unless the stated release is older than one that brought them.
func since(release kinds.Release, checks ...check) check {
	then := all(checks...)
	return func(v value) {
		if v.o.Release == 0 || v.o.Release >= release {
			then(v)
		}
	}
}

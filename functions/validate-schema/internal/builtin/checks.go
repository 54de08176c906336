package builtin

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// This file holds the words in which the tables are written.

// A check reports what the API server would reject in a value.
type check func(v value)

func all(checks ...check) check {
	return func(v value) {
		for _, c := range checks {
			c(v)
		}
	}
}

// at checks the values that are given at some paths. Spaces part the paths, which are as in [value.each].
func at(paths string, checks ...check) check {
	list, c := strings.Fields(paths), all(checks...)
	return func(v value) {
		for _, path := range list {
			v.visit(path, func(found value) bool {
				if !v.o.Faulty(found.node) {
					c(found)
				}
				return true
			})
		}
	}
}

// keys checks each key of a map.
func keys(c check) check {
	return func(v value) {
		for key := range v.fields() {
			c(key)
		}
	}
}

// values checks each value of a map.
func values(c check) check {
	return func(v value) {
		for _, field := range v.fields() {
			if field.present() {
				c(field)
			}
		}
	}
}

// required demands a value that is not blank at each path.
func required(paths ...string) check {
	return func(v value) {
		for _, path := range paths {
			if end := v.get(path); end.blank() && !v.o.Faulty(end.node) {
				holder, rest := v.deepest(path)
				v.o.Missing(holder.node, rest)
			}
		}
	}
}

// anyOf demands at least one of some fields.
func anyOf(names ...string) check {
	return func(v value) {
		if !slices.ContainsFunc(names, func(name string) bool { return v.key(name).given() || v.o.Faulty(v.key(name).node) }) {
			v.o.Missing(v.node, names...)
		}
	}
}

// exclusive allows at most one of some fields.
func exclusive(names ...string) check {
	return func(v value) {
		first := ""
		for key, field := range v.fields() {
			if !slices.Contains(names, key.text()) || !field.given() || v.o.Faulty(field.node) {
				continue
			}
			if first != "" && !v.o.Pending(v.key(first).node) {
				field.conflict("which is not allowed together with %s", first)
			}
			first = cmp.Or(first, key.text())
		}
	}
}

// oneOf demands exactly one of some fields.
func oneOf(names ...string) check { return all(anyOf(names...), exclusive(names...)) }

// fieldsOf returns the fields of the type at a path of a core kind, without some, for a choice with many members.
func fieldsOf(kind, path string, without ...string) []string {
	schema := (*kinds.Catalog)(nil).Schema("v1", kind)
	for name := range strings.SplitSeq(path, ".") {
		schema = cmp.Or(schema.Field(name).Elem(), schema.Field(name))
	}
	return slices.DeleteFunc(schema.Fields(), func(name string) bool { return slices.Contains(without, name) })
}

// union demands a field that names one of some members, as "Pods" names pods, and that member alone.
func union(field string, members ...string) check {
	checks := []check{required(field), at(field, among(members...))}
	for _, member := range members {
		name := strings.ToLower(member[:1]) + member[1:]
		checks = append(checks, when(is(field, member), required(name)), forbidden(isNot(field, member, ""), name))
	}
	return all(checks...)
}

// among limits a string that the schema does not.
func among(allowed ...string) check {
	return func(v value) {
		if !slices.Contains(allowed, v.text()) {
			v.o.NotAmong(v.node, allowed)
		}
	}
}

// between limits an integer, and passes over a string.
func between(least, most int64) check {
	return func(v value) {
		switch n, ok := v.integer(); {
		case !ok || least <= n && n <= most:
		case most == math.MaxInt64:
			v.invalid("be at least %d", least)
		case least == most:
			v.invalid("be %d", least)
		default:
			v.invalid("be between %d and %d", least, most)
		}
	}
}

func atLeast(least int64) check { return between(least, math.MaxInt64) }

// ordered demands that the integer at one path is no greater than that at another.
func ordered(low, high string) check {
	return func(v value) {
		a, okA := v.get(low).integer()
		b, okB := v.get(high).integer()
		if okA && okB && a > b && v.settled(low, high) {
			v.get(high).invalid("be at least %s, which is %s", low, v.get(low).show())
		}
	}
}

func maxEntries(most int) check {
	return func(v value) {
		if v.count() > most {
			v.invalid("have at most %s", finding.Count(most, "item"))
		}
	}
}

func maxLength(most int) check {
	return func(v value) {
		if len(v.text()) > most {
			v.invalid("be at most %d characters long, and has %d", most, len(v.text()))
		}
	}
}

// unique demands that the entries of a list differ in some fields or, with none, in their text.
// "protocol=TCP" gives a field its default. An entry that lacks the first field is passed over.
func unique(fields ...string) check {
	return func(v value) {
		if v.count() > 1 {
			distinct(slices.Collect(v.items()), fields...)
		}
	}
}

func distinct(entries []value, fields ...string) {
	seen := make(map[string]value, len(entries))
	for _, entry := range entries {
		first, identity := entry, entry.text()
		for i, field := range fields {
			name, fallback, _ := strings.Cut(field, "=")
			if i == 0 {
				first = entry.get(name)
			}
			identity += "\x00" + cmp.Or(entry.get(name).text(), fallback)
		}
		if !first.given() || entry.o.Faulty(entry.node) || entry.o.Faulty(first.node) {
			continue
		}
		if earlier, repeats := seen[identity]; !repeats {
			seen[identity] = entry
		} else if !entry.awaitsValues() && !earlier.awaitsValues() {
			entry.o.Duplicate(first.node)
			entry.o.SetAside(entry.node)
		}
	}
}

// awaitsValues reports whether a field of a map is a placeholder for another type, or is misspelt.
// Such an entry may differ from its twin once it is set right.
func (v value) awaitsValues() bool {
	for _, field := range v.fields() {
		if field.isString() && field.schema.Type() != kinds.String && v.o.Pending(field.node) {
			return true
		}
	}
	return slices.ContainsFunc(v.schema.Fields(), func(name string) bool { return v.o.Meant(v.node, name) })
}

// aloneIfPresent demands that a list which has a word has nothing else.
func aloneIfPresent(word string) check {
	return func(v value) {
		if v.count() > 1 && slices.Contains(v.texts(), word) {
			v.invalid("hold nothing else beside %q", word)
		}
	}
}

// declaredIn reports a name that no entry of some lists has. The lists stand at paths of holder.
func (v value) declaredIn(holder value, what string, names []string, lists ...string) {
	if !slices.Contains(names, v.text()) && !v.blank() && holder.declares(lists) {
		v.o.Undeclared(v.node, what, names)
	}
}

// declares reports whether all the names in some lists are known.
func (v value) declares(lists []string) bool {
	for _, path := range lists {
		list := v.get(path)
		if !list.present() && !v.settled(path) || v.o.Faulty(list.node) {
			return false
		}
		for entry := range list.items() {
			name := "name"
			if entry.schema.Field(name) == nil {
				name = "metadata.name"
			}
			if entry.get(name).blank() || !entry.settled(name) {
				return false
			}
		}
	}
	return !v.o.Fragment()
}

// textsAt returns the strings that are given at some paths, as in [value.each].
func (v value) textsAt(paths ...string) []string {
	var texts []string
	for _, path := range paths {
		for found := range v.each(path) {
			texts = append(texts, found.text())
		}
	}
	return texts
}

// entriesDiffer demands that no map of a list repeats the one before it.
func entriesDiffer(list value) {
	var previous value
	for entry := range list.items() {
		if previous.node != nil && document.Equal(previous.node, entry.node) {
			list.o.Duplicate(entry.node)
		}
		previous = entry
	}
}

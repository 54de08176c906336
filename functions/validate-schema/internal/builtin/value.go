package builtin

import (
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A value is a place in an object. Its node is nil where the object has nothing, and every method accepts that.
type value struct {
	o      *rules.Object
	node   *document.Node
	schema *kinds.Schema
}

// key returns the value under one key of a map.
func (v value) key(name string) value {
	_, node := document.Entry(v.node, name)
	return value{v.o, node, v.schema.Field(name)}
}

// get follows keys that are joined by dots.
func (v value) get(path string) value {
	for name := range strings.SplitSeq(path, ".") {
		if v = v.key(name); v.node == nil {
			break
		}
	}
	return v
}

// each yields the values that are given at a path. In it, "[]" after a key stands for every entry of that list.
func (v value) each(path string) iter.Seq[value] {
	return func(yield func(value) bool) { v.visit(path, yield) }
}

func (v value) visit(path string, yield func(value) bool) bool {
	list, rest, throughList := strings.Cut(path, "[]")
	if list != "" {
		v = v.get(strings.TrimPrefix(list, "."))
	}
	if !throughList {
		return !v.given() || yield(v)
	}
	for item := range v.items() {
		if !item.visit(rest, yield) {
			return false
		}
	}
	return true
}

func (v value) items() iter.Seq[value] {
	return func(yield func(value) bool) {
		for _, item := range document.Items(v.node) {
			if !yield(value{v.o, item, v.schema.Elem()}) {
				return
			}
		}
	}
}

// fields yields the keys and values of a map.
func (v value) fields() iter.Seq2[value, value] {
	return func(yield func(key, field value) bool) {
		for key, field := range document.Fields(v.node) {
			if !yield(value{o: v.o, node: key}, value{v.o, field, v.schema.Field(key.Value)}) {
				return
			}
		}
	}
}

// present reports whether there is a value, and it is not null.
func (v value) present() bool { return document.TypeOf(v.node) != document.Null }

// given reports whether the server sees a value: it cannot tell an empty list, or the zero of most fields, from none.
func (v value) given() bool {
	switch document.TypeOf(v.node) {
	case document.Null:
		return false
	case document.List:
		return v.count() > 0
	case document.Map:
		return v.count() > 0 || !v.schema.OmitsZero()
	case document.String:
		return v.text() != "" || !v.schema.OmitsZero()
	case document.Boolean:
		return v.isTrue() || !v.schema.OmitsZero()
	default:
		n, ok := v.integer()
		return !ok || n != 0 || !v.schema.OmitsZero()
	}
}

// blank reports whether the server sees nothing, or an empty string.
func (v value) blank() bool { return !v.given() || v.isString() && v.text() == "" }

func (v value) text() string { return document.Text(v.node) }

func (v value) isString() bool { return document.TypeOf(v.node) == document.String }

func (v value) isTrue() bool {
	yes, _ := document.ParseBool(v.text())
	return yes && !v.isString()
}

func (v value) isFalse() bool { return document.TypeOf(v.node) == document.Boolean && !v.isTrue() }

// count returns the number of entries of a list or a map.
func (v value) count() int {
	if document.TypeOf(v.node) == document.Map {
		return len(document.Resolve(v.node).Content) / 2
	}
	return len(document.Items(v.node))
}

// texts returns the entries of a list of strings.
func (v value) texts() []string {
	var texts []string
	for item := range v.items() {
		texts = append(texts, item.text())
	}
	return texts
}

// integer reads a whole number in any of YAML's spellings.
func (v value) integer() (n int64, ok bool) {
	if kind := document.TypeOf(v.node); kind != document.Integer && kind != document.Float {
		return 0, false
	}
	text := strings.ReplaceAll(v.text(), "_", "")
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		return n, true
	}
	f, err := strconv.ParseFloat(text, 64)
	if err != nil || f != math.Trunc(f) || math.Abs(f) >= math.MaxInt64 {
		return 0, false
	}
	return int64(f), true
}

// integerOr returns the number, or the server's default if there is none.
func (v value) integerOr(fallback int64) int64 {
	if n, ok := v.integer(); ok {
		return n
	}
	return fallback
}

// settled reports whether a rule may draw conclusions from what the map v has at some paths, or lacks
// there. It is slow, so ask only before a report.
func (v value) settled(paths ...string) bool {
	return !slices.ContainsFunc(paths, func(path string) bool {
		end := v.get(path)
		if end.present() && end.count() == 0 {
			return !v.o.Sound(end.node)
		}
		// An entry, or the whole value, may have slipped to any level on the way.
		holder := v
		for name := range strings.SplitSeq(path, ".") {
			if v.o.Faulty(holder.node) || v.o.Meant(holder.node, name) || v.o.HasStrayKey(holder.node) {
				return true
			}
			holder = holder.key(name)
		}
		return !v.o.Sound(end.node) || v.o.Fragment()
	})
}

// deepest follows a path as far as the holder of its last key, or as far as there are values.
func (v value) deepest(path string) (holder value, rest string) {
	for {
		first, after, more := strings.Cut(path, ".")
		if !more || !v.key(first).present() {
			return v, path
		}
		v, path = v.key(first), after
	}
}

// invalid reports that the value breaks a demand, which completes "it must ...".
func (v value) invalid(demand string, args ...any) { v.o.Invalid(v.node, demand, args...) }

// conflict reports that the field may not be here. The reason starts with "which".
func (v value) conflict(reason string, args ...any) { v.o.Conflict(v.node, reason, args...) }

// show gives the value for a message.
func (v value) show() string { return v.o.Show(v.node) }

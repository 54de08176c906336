package checkwaitfor

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A target is an object with what is known of its live form.
type target struct {
	*object
	provider version
	// schema is nil for an unknown kind.
	schema  *kinds.Schema
	builtin bool
	// conditions is set if the table covers the kind.
	conditions *kinds.Conditions
}

func newTarget(c *checker, o *object) target {
	t := target{object: o, provider: c.provider, schema: c.catalog.Schema(o.APIVersion(), o.id.Kind), builtin: kinds.Builtin(o.id.GroupKind)}
	if conditions, ok := kinds.ConditionsOf(o.id.GroupKind); ok {
		conditions.Open = conditions.Open || document.Text(o.Root, "spec", "type") == "LoadBalancer"
		t.conditions = &conditions
	}
	return t
}

// A cursor is a place in the live object. Its path has a dot before each field, and [] for each member.
type cursor struct {
	path   string
	schema *kinds.Schema
}

// A miss is a path that leads nowhere, with the text to put in place of a part of it.
type miss struct {
	*verdict
	wrong, right string
}

// mend returns path with the right text in place of the last whole word that is wrong, or "".
func (m *miss) mend(path string) string {
	if m.wrong == "" || m.right == "" {
		return ""
	}
	inWord := func(i int) bool {
		return i >= 0 && i < len(path) && (unicode.IsLetter(rune(path[i])) || unicode.IsDigit(rune(path[i])))
	}
	text := strings.ReplaceAll(path, `"`, "'")
	for end := len(text); ; end-- {
		i := strings.LastIndex(text[:end], m.wrong)
		if i < 0 {
			return ""
		}
		if end = i + len(m.wrong); !inWord(end) && (!inWord(i) || !inWord(i-1)) {
			return path[:i] + m.right + path[end:]
		}
	}
}

const conditionsPath = ".status.conditions"

// walk follows steps through the schema. Where that is open, it goes on knowing nothing.
func (t target) walk(at cursor, steps []step) (cursor, *miss) {
	for _, s := range steps {
		kind := at.schema.Type()
		switch {
		case s.kind == descend:
			return cursor{}, nil
		case s.kind == field:
			var m *miss
			if at, m = t.enter(at, s.name); m != nil {
				return at, m
			}
			continue
		case kind == kinds.Array || kind == kinds.Any:
			at = cursor{at.path + "[]", at.schema.Elem()}
		case kind == kinds.Object && s.kind != position:
			return cursor{}, nil // the members of an object have no one schema
		default:
			return at, &miss{verdict: never("%s is %s, not a list", cmp.Or(at.path, "the object"), article(kind))}
		}
		if m := t.judgeFilter(at, s.filter); m != nil {
			return at, m
		}
	}
	return at, nil
}

func (t target) enter(at cursor, name string) (cursor, *miss) {
	next := cursor{at.path + "." + name, at.schema.Field(name)}
	switch kind := at.schema.Type(); {
	case next.path == ".metadata":
		next.schema = kinds.Metadata()
	case next.path == conditionsPath && t.conditions != nil && len(t.conditions.Types) == 0 && !t.conditions.Open:
		return next, &miss{verdict: t.instead(never("no controller writes conditions on a %s", t.id.Kind), "")}
	case kind == kinds.Array:
		return next, &miss{never("%s is a list, which has no field %q", at.path, name), "." + name, "[0]." + name}
	case kind != kinds.Object && kind != kinds.Any:
		return next, &miss{verdict: never("%s is %s, which has no fields", at.path, article(kind))}
	case next.schema == nil && !at.schema.Open():
		return next, t.absent(at, name)
	}
	return next, nil
}

// absent explains a field that a closed schema lacks.
func (t target) absent(at cursor, name string) *miss {
	m := &miss{verdict: never("a %s has no field %s.%s", t.id.Kind, at.path, name), wrong: name, right: finding.Nearest(name, at.schema.Fields())}
	// Kubernetes gives every kind the same metadata, whatever a CRD says.
	builtin := t.builtin || strings.HasPrefix(at.path, ".metadata")
	if !builtin {
		m.verdict = never("the CRD does not declare %s.%s, so the API server prunes it", at.path, name)
	}
	if m.right == "" && at.path == "" && t.schema.Field("status").Field(name) != nil {
		m.right = "status." + name
	}
	m.hint = "the fields there are " + finding.Quoted(at.schema.Fields(), "and")
	// Any other field of a built-in kind may just be newer than the table.
	if builtin && m.right == "" && at.path != "" && name != "conditions" && name != "phase" {
		m.unproved, m.reason = true, fmt.Sprintf("which is likely never to hold: a %s has no field %s.%s in any Kubernetes known here", t.id.Kind, at.path, name)
	}
	return m
}

// judgeFilter returns the fault of the first alternative, if none can pass.
func (t target) judgeFilter(member cursor, alternatives [][]test) *miss {
	var first *miss
	for _, tests := range alternatives {
		var fault *miss
		for _, test := range tests {
			fault = cmp.Or(fault, t.judgeTest(member, test))
		}
		if fault == nil {
			return nil
		}
		first = cmp.Or(first, fault)
	}
	return first
}

func (t target) judgeTest(member cursor, test test) *miss {
	at, m := t.walk(member, test.path)
	kind := at.schema.Type()
	if kind == kinds.Integer {
		kind = kinds.Number
	}
	switch {
	case m != nil, kind == kinds.Any, kind == kinds.IntOrString, kind == kinds.Quantity:
		return m
	case kind != test.kind:
		v := never("the filter compares %s, which is %s, with %s", at.path, article(at.schema.Type()), article(test.kind))
		v.hint = "quote a string, and leave a number or boolean bare"
		switch {
		case test.kind == kinds.String:
			return &miss{v, "'" + test.literal + "'", printed(at.schema.Type(), test.literal)}
		case kind != kinds.String:
			return &miss{verdict: v}
		case test.kind == kinds.Boolean && at.path == conditionsPath+"[].status":
			return &miss{v, test.literal, "'" + strings.ToUpper(test.literal[:1]) + test.literal[1:] + "'"}
		}
		return &miss{v, test.literal, "'" + test.literal + "'"}
	}
	v, right := t.judgeChoice(at, test.literal)
	if v == nil {
		return nil
	}
	return &miss{v, test.literal, right}
}

// choices returns the values that a string can have, or nil if they are not known.
func (t target) choices(at cursor) []string {
	switch {
	case at.path == conditionsPath+"[].status" && t.builtin:
		return []string{"True", "False", "Unknown"}
	case at.path == conditionsPath+"[].type" && t.conditions != nil && !t.conditions.Open:
		return t.conditions.Types
	}
	return at.schema.Enum()
}

// judgeChoice holds a value to the field's choices, and returns the one that was likely meant.
func (t target) judgeChoice(at cursor, value string) (*verdict, string) {
	choices := t.choices(at)
	if len(choices) == 0 || slices.Contains(choices, value) {
		return nil, ""
	}
	v := never("%s of a %s is only ever %s", at.path, t.id.Kind, finding.Quoted(choices, "or"))
	v.hint = "use one of those"
	right := finding.Nearest(value, choices)
	if plain := strings.Trim(value, "\"' \t\n"); slices.Contains(choices, plain) {
		right = plain
	} else if at.path == ".status.phase" && t.builtin {
		right = cmp.Or(right, map[string]string{"Completed": "Succeeded", "Complete": "Succeeded"}[value], readyPhase[t.id.Kind])
	} else if at.path == conditionsPath+"[].type" && t.conditions != nil {
		right = cmp.Or(right, t.conditions.Ready)
	}
	return v, right
}

var readyPhase = map[string]string{"Pod": "Running", "PersistentVolumeClaim": "Bound", "PersistentVolume": "Bound", "Namespace": "Active"}

func article(kind kinds.Type) string {
	if name := kind.String(); strings.ContainsAny(name[:1], "aeiou") {
		return "an " + name
	}
	return "a " + kind.String()
}

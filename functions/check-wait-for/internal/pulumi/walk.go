package pulumi

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/live"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A target is an object that an expression is judged on.
type target struct {
	live.Object
	provider Version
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
		end = i + len(m.wrong)
		if !inWord(end) && (!inWord(i) || !inWord(i-1)) {
			return path[:i] + m.right + path[end:]
		}
	}
}

// walk follows steps through the schema. Where that is open, it goes on knowing nothing.
func (t target) walk(at live.Cursor, steps []step) (live.Cursor, *miss) {
	for _, s := range steps {
		kind := at.Schema.Type()
		switch {
		case s.kind == descend:
			return live.Cursor{}, nil
		case s.kind == field:
			var m *miss
			at, m = t.enter(at, s.name)
			if m != nil {
				return at, m
			}
			continue
		case kind == kinds.Array || kind == kinds.Any:
			at = live.Cursor{Path: at.Path + "[]", Schema: at.Schema.Elem()}
		case kind == kinds.Object && s.kind != position:
			return live.Cursor{}, nil // the members of an object have no one schema
		default:
			return at, &miss{verdict: never("%s is %s, not a list", cmp.Or(at.Path, "the object"), live.Article(kind))}
		}
		if m := t.judgeFilter(at, s.filter); m != nil {
			return at, m
		}
	}
	return at, nil
}

func (t target) enter(at live.Cursor, name string) (live.Cursor, *miss) {
	next, missed := t.Enter(at, name)
	if missed == nil {
		return next, nil
	}
	v := never("%s", missed.Reason)
	v.hint = missed.Hint
	if missed.NoConditions {
		v = t.instead(v, "")
	}
	if missed.Unproved {
		v.unproved, v.reason = true, "which is likely never to hold: "+missed.Reason+" in any Kubernetes known here"
	}
	return next, &miss{v, missed.Wrong, missed.Right}
}

// judgeFilter returns the fault of the first alternative, if none can pass.
func (t target) judgeFilter(member live.Cursor, alternatives [][]test) *miss {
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

func (t target) judgeTest(member live.Cursor, test test) *miss {
	at, m := t.walk(member, test.path)
	kind := at.Schema.Type()
	if kind == kinds.Integer {
		kind = kinds.Number
	}
	switch {
	case m != nil, kind == kinds.Any, kind == kinds.IntOrString, kind == kinds.Quantity:
		return m
	case kind != test.kind:
		v := never("the filter compares %s, which is %s, with %s", at.Path, live.Article(at.Schema.Type()), live.Article(test.kind))
		v.hint = "quote a string, and leave a number or boolean bare"
		switch {
		case test.kind == kinds.String:
			return &miss{v, "'" + test.literal + "'", printed(at.Schema.Type(), test.literal)}
		case kind != kinds.String:
			return &miss{verdict: v}
		case test.kind == kinds.Boolean && at.Path == live.ConditionsPath+"[].status":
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
func (t target) choices(at live.Cursor) []string {
	switch {
	case at.Path == live.ConditionsPath+"[].status" && t.Builtin:
		return []string{"True", "False", "Unknown"}
	case at.Path == live.ConditionsPath+"[].type" && t.Conditions != nil && !t.Conditions.Open:
		return t.Conditions.Types
	}
	return at.Schema.Enum()
}

// judgeChoice holds a value to the field's choices, and returns the one that was likely meant.
func (t target) judgeChoice(at live.Cursor, value string) (*verdict, string) {
	choices := t.choices(at)
	if len(choices) == 0 || slices.Contains(choices, value) {
		return nil, ""
	}
	v := never("%s of a %s is only ever %s", at.Path, t.Kind(), finding.Quoted(choices, "or"))
	v.hint = "use one of those"
	right := finding.Nearest(value, choices)
	if plain := strings.Trim(value, "\"' \t\n"); slices.Contains(choices, plain) {
		right = plain
	} else if at.Path == ".status.phase" && t.Builtin {
		right = cmp.Or(right, map[string]string{"Completed": "Succeeded", "Complete": "Succeeded"}[value], readyPhase[t.Kind()])
	} else if at.Path == live.ConditionsPath+"[].type" && t.Conditions != nil {
		right = cmp.Or(right, t.Conditions.Ready)
	}
	return v, right
}

var readyPhase = map[string]string{"Pod": "Running", "PersistentVolumeClaim": "Bound", "PersistentVolume": "Bound", "Namespace": "Active"}

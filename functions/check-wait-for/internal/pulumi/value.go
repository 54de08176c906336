package pulumi

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/live"
	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

func (e *expression) judgePath(t target) *verdict {
	if e.subject == "" && e.value == "" {
		return nil
	}
	at, m := t.walk(t.Top(), e.steps)
	if m != nil {
		if path := m.mend(e.subject); path != "" {
			m.verdict.right = e.with(path, e.value)
		}
		return m.verdict
	}
	if e.value == "<nil>" && !t.Builtin && len(e.steps) > 0 {
		return nil // a CRD may let any field be null
	}
	kind := at.Schema.Type()
	if kind == kinds.Object || kind == kinds.Array || len(e.steps) == 0 {
		return e.judgeWhole(t, at)
	}
	if e.value == "" || e.value == "<nil>" {
		return nil
	}
	v, right := t.judgeValue(at, e.value)
	if v != nil && right != "" {
		v.right = e.with(e.subject, right)
	}
	return v
}

// judgeWhole judges a path that ends on an object or array.
func (e *expression) judgeWhole(t target, at live.Cursor) *verdict {
	what := cmp.Or(at.Path, "the root") + " is " + live.Article(cmp.Or(at.Schema.Type(), kinds.Object))
	if t.provider < objectsMatch {
		v := never("%s, which no provider before 4.18.4 ever matches", what)
		v.hint = "wait for a field inside it, or upgrade the provider"
		return v
	} else if e.value == "" {
		return nil
	}
	v := never("%s, which equals no value", what)
	v.hint = "wait for a field inside it"
	v.right = e.with(e.subject, "")
	if at.Path == ".metadata" && e.value == t.Name() {
		v.right = e.with(".metadata.name", e.value)
	}
	return v
}

// printed returns text as Go prints a number or boolean of that kind, or "" if it is none.
func printed(kind kinds.Type, text string) string {
	switch kind {
	case kinds.Integer, kinds.Number:
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return fmt.Sprint(n)
		} else if n, err := strconv.ParseFloat(text, 64); err == nil && n == float64(int64(n)) {
			return fmt.Sprint(int64(n))
		} else if err == nil && kind == kinds.Number {
			return fmt.Sprint(n)
		}
	case kinds.Boolean:
		if b, ok := document.ParseBool(text); ok {
			return fmt.Sprint(b)
		}
	}
	return ""
}

// judgeValue holds the awaited value to the way that Pulumi prints the field, which is Go's.
func (t target) judgeValue(at live.Cursor, value string) (v *verdict, right string) {
	plain := strings.Trim(value, "\"' \t\n")
	kind := at.Schema.Type()
	right = value
	if kind == kinds.Integer || kind == kinds.Number || kind == kinds.Boolean {
		right = printed(kind, plain)
	}
	if right != value {
		v = never("%s is %s, and is never printed as %q", at.Path, live.Article(kind), value)
		v.hint = "write a literal value of that type"
		return v, right
	}
	if at.Schema.OmitsZero() && (kind == kinds.Integer && value == "0" || kind == kinds.Boolean && value == "false") {
		v = never("Kubernetes leaves %s out when it is %s", at.Path, value)
		v.hint = "wait for a field that is present, or remove the annotation"
		return v, ""
	}
	v, right = t.judgeChoice(at, value)
	if v != nil {
		return v, right
	}
	switch {
	case plain != value:
		return &verdict{rule: rules.Misleading, reason: "where the quotes or white space are part of the value to wait for", hint: "remove them"}, plain
	case strings.Contains(value, "|") || strings.HasPrefix(value, "{"):
		return &verdict{rule: rules.Misleading, reason: "whose value is one literal, not alternatives or a path", hint: "use a filter, as in {.status[?@=='A' || @=='B']}"}, ""
	}
	return nil, ""
}

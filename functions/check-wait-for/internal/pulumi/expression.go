package pulumi

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/live"
	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

const (
	pathPrefix      = "jsonpath="
	conditionPrefix = "condition="
)

// A verdict is a fault of one expression. Its reason continues `X waits for "...", `.
type verdict struct {
	rule         finding.Rule
	reason, hint string
	// right is the expression as it should be spelt, or "".
	right    string
	unproved bool
	// guessed is set if a rejected expression could as well mean something else than right.
	guessed bool
}

func rejected(reason, hint string) verdict {
	return verdict{rule: rules.Rejected, reason: "which Pulumi rejects: " + reason, hint: hint}
}

func never(format string, args ...any) *verdict {
	return &verdict{rule: rules.Never, reason: "which can never hold: " + fmt.Sprintf(format, args...)}
}

// An expression is one jsonpath= or condition=, parsed as the provider does it.
type expression struct {
	text string
	// verdicts holds the faults that it has on any kind.
	verdicts []verdict

	isCondition bool
	// subject is the condition's type, or the path between the braces.
	subject string
	value   string
	steps   []step
}

func parseExpression(text string, provider Version) *expression {
	e := &expression{text: text}
	if rest, ok := strings.CutPrefix(text, conditionPrefix); ok {
		e.parseCondition(rest)
	} else if rest, ok := strings.CutPrefix(text, pathPrefix); ok {
		e.parsePath(rest, provider)
	} else {
		v := rejected("it starts with neither jsonpath= nor condition=", "write one expression, or a JSON array of them in double quotes")
		v.right = respellOuter(text)
		v.guessed = strings.HasPrefix(v.right, "[")
		e.verdicts = []verdict{v}
	}
	return e
}

// splitValue cuts at each `=` that is left over once `==` is paired from the left, even inside quotes.
func splitValue(text string) []string {
	var parts []string
	start := 0
	for i := 0; i < len(text); i++ {
		if strings.HasPrefix(text[i:], "==") {
			i++
		} else if text[i] == '=' {
			parts, start = append(parts, text[start:i]), i+1
		}
	}
	return append(parts, text[start:])
}

// cutBraces cuts text at the first { and the next }. What lies between is trimmed, and must be one line.
func cutBraces(text string) (before, inside, after string, ok bool) {
	before, rest, _ := strings.Cut(text, "{")
	inside, after, ok = strings.Cut(rest, "}")
	inside = strings.Trim(inside, " \t\r\n\f")
	return before, inside, after, ok && !strings.Contains(inside, "\n")
}

func (e *expression) parsePath(text string, provider Version) {
	parts := splitValue(text)
	path := parts[0]
	e.value = strings.Join(parts[1:], "=")
	before, inside, after, braced := cutBraces(path)
	fail := func(reason, hint, right string) {
		v := rejected(reason, hint)
		v.right, e.steps = right, nil
		e.verdicts = append(e.verdicts, v)
	}
	switch unclosed := !braced && strings.Contains(path, "{"); {
	case len(parts) > 1 && unclosed:
		fail("it splits at every = that is not part of ==, even inside the braces", "compare with ==, <, > or !(a == b)", respellFilter(text))
	case len(parts) > 2:
		fail("it has more than one = outside ==", "wait for a value without =, or for the field alone", "")
	case len(parts) == 2 && e.value == "":
		fail("the value after = is empty", "give a value, or remove the =", pathPrefix+path)
		e.verdicts[len(e.verdicts)-1].guessed = true
	case len(path) > 1 && path[0] == '\'' && path[len(path)-1] == '\'':
		fail("the path is in shell quotes", "remove them", withValue(strings.Trim(path, "'"), e.value))
	case !braced && provider < rfc9535 && !unclosed:
		v := verdict{rule: rules.Misleading, reason: "whose path has no braces, so it is taken for text and holds at once"}
		if e.value != "" {
			v = *never("without braces the path is taken for text")
		}
		v.hint, v.right = "write jsonpath={.a.b}=value", withValue("{"+respellPath(path)+"}", e.value)
		e.verdicts = append(e.verdicts, v)
	case !braced:
		fail("the path is not in { } on one line", "write jsonpath={.a.b}=value", withValue("{"+respellPath(strings.Trim(path, "{} \n"))+"}", e.value))
	default:
		e.subject = inside
		var err error
		e.steps, err = parseSteps(e.subject, provider)
		if err != nil {
			fail("the path does not parse ("+err.Error()+")", "see RFC 9535 for the syntax", withValue("{"+respellPath(e.subject)+"}", e.value))
		} else if provider >= rfc9535 || !e.checkLegacy() {
			e.checkMeaning(before, after)
		}
	}
}

func withValue(path, value string) string {
	if value == "" {
		return pathPrefix + path
	}
	return pathPrefix + path + "=" + value
}

// with returns the expression with another path and value.
func (e *expression) with(path, value string) string { return withValue("{"+path+"}", value) }

// checkLegacy covers what is peculiar to client-go's dialect, and reports whether the path is such.
func (e *expression) checkLegacy() bool {
	if strings.HasPrefix(e.subject, "range ") {
		e.steps = []step{{kind: descend}} // the braces that follow belong to the path
		return true
	}
	right := regexp.MustCompile(`\['[^'\\]*\.[^'\\]*'\]`).ReplaceAllStringFunc(e.subject, func(key string) string {
		return "." + strings.ReplaceAll(key[2:len(key)-2], ".", `\.`)
	})
	if right == e.subject {
		return false
	}
	v := never("before provider 4.24.0 a key with a dot in ['...'] selects nothing")
	v.hint, v.right = `write each dot of the key as \.`, e.with(right, e.value)
	e.verdicts = append(e.verdicts, *v)
	return true
}

// checkMeaning reports what parses, but not as it reads. before and after surround the braces.
func (e *expression) checkMeaning(before, after string) {
	mislead := func(reason, hint, right string) {
		e.verdicts = append(e.verdicts, verdict{rule: rules.Misleading, reason: reason, hint: hint, right: right})
	}
	const filterHint = "only = compares; for anything else use a filter, as in {.status[?@ > 2]}"
	dropped := strings.Trim(after, "\"' \t\n")
	switch value, doubled := strings.CutPrefix(dropped, "=="); {
	case doubled && e.value == "":
		mislead("which only tests that the field exists, as all after } is dropped", "compare with one =", e.with(e.subject, strings.Trim(value, `"' `)))
	case dropped != "" && e.value != "":
		mislead(fmt.Sprintf("which tests for equality, as the %q after } is dropped", dropped), filterHint, "")
	case dropped != "":
		mislead("which only tests that the field exists, as all after } is dropped", filterHint, "")
	case strings.Trim(before, "\"' \t\n") != "":
		mislead("of which all before { is dropped", "put the whole path inside the braces", e.with(e.subject, e.value))
	case len(e.steps) == 0 && e.value == "":
		mislead("which holds at once, as the path names no field", "name a field that shows readiness", "")
	case e.value != "" && slices.ContainsFunc(e.steps, func(s step) bool { return s.kind == many || s.kind == descend }):
		mislead("which compares only the first value selected, neither any nor all", `select one, as in [?(@.type=="Ready")]`, "")
	}
}

// judge returns the expression's faults on one object.
func (e *expression) judge(c *checker, o *document.Resource) []verdict {
	if slices.ContainsFunc(e.verdicts, func(v verdict) bool { return v.rule != rules.Misleading }) {
		return e.verdicts
	}
	judge := e.judgePath
	if e.isCondition {
		judge = e.judgeCondition
	}
	if v := judge(target{live.Of(c.Index().Kinds(), o), c.provider}); v != nil {
		return append(slices.Clip(e.verdicts), *v)
	}
	return e.verdicts
}

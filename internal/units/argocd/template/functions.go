package template

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// This file holds the functions of Go, sprig and Argo CD that paths, namespaces and patches are
// made with. Any other gives an unknown value, as does a wrong number of arguments.

type (
	value     = *document.Node
	arguments []value
)

func (a arguments) text(i int) string { return document.Text(a[i]) }

// number returns an argument that is a count or an index, or -1.
func (a arguments) number(i int) int {
	n, err := strconv.Atoi(a.text(i))
	if err != nil || n > maxText {
		return -1
	}
	return n
}

type function struct {
	// arity is the least number of arguments.
	arity int
	// partial is set if it can work on lists, maps and texts of which a part is unknown.
	partial bool
	run     func(arguments) value
}

func call(name string, a arguments) value {
	f, known := functions()[name]
	isUnknown := func(n value) bool { return !Known(n) }
	if !known || len(a) < f.arity || !f.partial && slices.ContainsFunc(a, isUnknown) {
		return unknown()
	}
	return f.run(a)
}

var functions = sync.OnceValue(func() map[string]function {
	text := func(arity int, run func(arguments) string) function {
		return function{arity: arity, run: func(a arguments) value { return document.NewString(run(a)) }}
	}
	test := func(arity int, run func(arguments) bool) function {
		return function{arity: arity, run: func(a arguments) value { return document.NewPlain(strconv.FormatBool(run(a))) }}
	}
	unary := func(run func(string) string) function {
		return text(1, func(a arguments) string { return run(a.text(0)) })
	}
	// sprig takes the text to work on last, so that it can be piped.
	binary := func(run func(s, operand string) string) function {
		return text(2, func(a arguments) string { return run(a.text(1), a.text(0)) })
	}
	binaryTest := func(run func(s, operand string) bool) function {
		return test(2, func(a arguments) bool { return run(a.text(1), a.text(0)) })
	}
	equal := func(a arguments) bool {
		return slices.ContainsFunc(a[1:], func(n value) bool { return printed(n) == printed(a[0]) })
	}
	isFalse := test(1, func(a arguments) bool { return !isTrue(a[0]) })
	parsed := function{arity: 1, run: func(a arguments) value { return parseYAML(a.text(0)) }}
	return map[string]function{
		"and":      {arity: 1, run: func(a arguments) value { return firstThatIs(false, a) }},
		"or":       {arity: 1, run: func(a arguments) value { return firstThatIs(true, a) }},
		"coalesce": {arity: 1, run: func(a arguments) value { return firstThatIs(true, a) }},
		"default":  {arity: 2, partial: true, run: func(a arguments) value { return firstThatIs(true, arguments{a[1], a[0]}) }},
		"ternary":  {arity: 3, run: ternary},
		"not":      isFalse,
		"empty":    isFalse,
		"eq":       test(2, equal),
		"ne":       test(2, func(a arguments) bool { return !equal(a) }),

		"index":  {arity: 1, partial: true, run: index},
		"get":    {arity: 2, partial: true, run: func(a arguments) value { return dig(arguments{a[1], document.NewString(""), a[0]}) }},
		"dig":    {arity: 3, partial: true, run: dig},
		"hasKey": {arity: 2, partial: true, run: hasKey},
		"list":   {partial: true, run: func(a arguments) value { return document.NewList(present(a)...) }},
		"dict":   {partial: true, run: func(a arguments) value { return document.NewMap(present(a[:len(a)&^1])...) }},
		"first":  {arity: 1, run: func(a arguments) value { return item(a[0], 0) }},
		"last":   {arity: 1, run: func(a arguments) value { return item(a[0], len(document.Items(a[0]))-1) }},
		"has": test(2, func(a arguments) bool {
			return slices.ContainsFunc(document.Items(a[1]), func(n value) bool { return document.Equal(n, a[0]) })
		}),
		"splitList": {arity: 2, run: func(a arguments) value { return Strings(strings.Split(a.text(1), a.text(0))) }},
		"join":      text(2, join),

		"printf":     {arity: 1, partial: true, run: printf},
		"toString":   text(1, func(a arguments) string { return printed(a[0]) }),
		"lower":      unary(strings.ToLower),
		"upper":      unary(strings.ToUpper),
		"trim":       unary(strings.TrimSpace),
		"base":       unary(path.Base),
		"dir":        unary(path.Dir),
		"clean":      unary(path.Clean),
		"ext":        unary(path.Ext),
		"normalize":  unary(Normalize),
		"quote":      unary(strconv.Quote),
		"squote":     unary(func(s string) string { return "'" + s + "'" }),
		"trimPrefix": binary(strings.TrimPrefix),
		"trimSuffix": binary(strings.TrimSuffix),
		"trimAll":    binary(strings.Trim),
		"contains":   binaryTest(strings.Contains),
		"hasPrefix":  binaryTest(strings.HasPrefix),
		"hasSuffix":  binaryTest(strings.HasSuffix),
		"replace":    text(3, func(a arguments) string { return replace(a.text(2), a.text(0), a.text(1)) }),
		"trunc":      text(2, trunc),
		"indent":     text(2, indent),
		"nindent":    text(2, func(a arguments) string { return "\n" + indent(a) }),

		"regexReplaceAll": text(3, regexReplaceAll),

		"toJson":        text(1, func(a arguments) string { return strings.TrimSpace(string(document.EncodeJSON(present(a)[0]))) }),
		"toYaml":        text(1, toYAML),
		"fromJson":      parsed,
		"fromYaml":      parsed,
		"fromYamlArray": parsed,
	}
})

// Strings returns a list of texts.
func Strings(texts []string) *document.Node {
	list := document.NewList()
	for _, text := range texts {
		list.Content = append(list.Content, document.NewString(text))
	}
	return list
}

// Normalize makes a DNS name of a text, as Argo CD does.
func Normalize(name string) string {
	const maxName = 253
	name = strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' || r == '.' {
			return r
		}
		return '-'
	}, strings.ToLower(name))
	return strings.Trim(name[:min(len(name), maxName)], "-.")
}

// present returns the values with null in place of the missing.
func present(a arguments) arguments {
	a = slices.Clone(a)
	for i := range a {
		if a[i] == nil {
			a[i] = document.NewPlain("null")
		}
	}
	return a
}

func toYAML(a arguments) string {
	n := document.Copy(present(a)[0])
	document.Unstyle(n)
	return strings.TrimSpace(string(document.Encode(n)))
}

func parseYAML(text string) value {
	parsed, ok := document.ParseValue(text)
	if !ok {
		return unknown()
	}
	return parsed
}

// firstThatIs returns the first value of some truth, or else the last.
func firstThatIs(truth bool, a arguments) value {
	for _, n := range a {
		if isTrue(n) == truth {
			return n
		}
	}
	return a[len(a)-1]
}

func ternary(a arguments) value {
	if isTrue(a[2]) {
		return a[0]
	}
	return a[1]
}

func item(list value, i int) value {
	items := document.Items(list)
	if i < 0 || i >= len(items) {
		return unknown()
	}
	return document.Resolve(items[i])
}

func index(a arguments) value {
	n := a[0]
	for i := 1; i < len(a); i++ {
		if document.TypeOf(n) == document.List {
			n = item(n, a.number(i))
		} else {
			n = field(n, a.text(i))
		}
	}
	return n
}

// dig takes keys, a default and a map.
func dig(a arguments) value {
	keys, fallback, m := a[:len(a)-2], a[len(a)-2], a[len(a)-1]
	if found := index(append(arguments{m}, keys...)); found != nil {
		return found
	}
	return fallback
}

func hasKey(a arguments) value {
	found := field(a[0], a.text(1))
	if document.Text(found) == Unknown {
		return found
	}
	return document.NewPlain(strconv.FormatBool(found != nil))
}

// printf knows the verbs that print a value as it is.
func printf(a arguments) value {
	parts := strings.Split(a.text(0), "%")
	if len(parts) != len(a) {
		return unknown()
	}
	for i := 1; i < len(parts); i++ {
		if parts[i] == "" || !strings.ContainsAny(parts[i][:1], "svd") {
			return unknown()
		}
		parts[i] = printed(a[i]) + parts[i][1:]
	}
	return document.NewString(strings.Join(parts, ""))
}

func join(a arguments) string {
	var texts []string
	for _, n := range document.Items(a[1]) {
		texts = append(texts, printed(document.Resolve(n)))
	}
	if texts == nil {
		return a.text(1)
	}
	if len(texts)*len(a.text(0)) > maxText {
		return Unknown
	}
	return strings.Join(texts, a.text(0))
}

func replace(text, old, with string) string {
	if strings.Count(text, old)*len(with) > maxText {
		return Unknown
	}
	return strings.ReplaceAll(text, old, with)
}

func regexReplaceAll(a arguments) string {
	pattern, err := regexp.Compile(a.text(0))
	if err != nil || (len(a.text(0))+len(a.text(2)))*len(a.text(1)) > maxText {
		return Unknown
	}
	return pattern.ReplaceAllString(a.text(1), a.text(2))
}

func trunc(a arguments) string {
	if a.number(0) < 0 {
		return Unknown
	}
	return a.text(1)[:min(a.number(0), len(a.text(1)))]
}

func indent(a arguments) string {
	if a.number(0) < 0 {
		return Unknown
	}
	padding := strings.Repeat(" ", a.number(0))
	return padding + replace(a.text(1), "\n", "\n"+padding)
}

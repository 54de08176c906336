package openapi

import (
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// The server's limits on the estimated cost of one expression, and of all in one schema.
const (
	maxRuleCost  = 10_000_000
	maxTotalCost = 100_000_000
	costAdvice   = "set maxItems, maxProperties and maxLength on what it reads, and on the lists and maps above it"
)

// compiled is what a schema's rules give: one result for each, or else an error.
type compiled struct {
	results []cel.CompilationResult
	err     error
}

// compiledKey shares that among the versions, copies and places of a schema.
type compiledKey programKey

func (l *linter) lintRules(s *Schema, p position) {
	if s.rules == nil {
		return
	}
	c := function.Remember(l.Pass.Known.Memo, compiledKey{schema: s.fingerprint(), isObject: p.isObject}, func() compiled {
		results, err := s.compile(s.rules, p.isObject)
		for i := range results {
			results[i].Program, results[i].MessageExpression = nil, nil // they would keep their environments in memory
		}
		return compiled{results, err}
	})
	list := s.get("x-kubernetes-validations")
	if c.err != nil {
		l.BadSchema(list, "CEL rules need a value with a type")
	}
	for i, result := range c.results {
		n := document.Items(list)[i]
		l.lintWording(s, n, s.rules[i])
		l.lintCompiled(n, result, p)
	}
}

func (l *linter) lintWording(s *Schema, n *document.Node, rule apiextensionsv1.ValidationRule) {
	hasLines := func(text string) bool { return strings.ContainsAny(strings.TrimSpace(text), "\r\n") }
	switch {
	case strings.TrimSpace(rule.Rule) == "":
		l.Missing(n, "rule")
	case hasLines(rule.Message):
		l.BadSchema(document.Get(n, "message"), "it must be one line")
	case hasLines(rule.Rule) && strings.TrimSpace(rule.Message) == "":
		l.BadSchema(document.Get(n, "rule"), "a rule of several lines needs a message")
	}
	if rule.FieldPath == "" {
		return
	}
	if _, _, err := cel.ValidFieldPath(rule.FieldPath, &s.structural); err != nil {
		l.BadSchema(document.Get(n, "fieldPath"), "it leads to no field of the schema")
	}
}

func (l *linter) lintCompiled(n *document.Node, result cel.CompilationResult, p position) {
	count := p.count
	if !p.bounded {
		count = float64(result.MaxCardinality)
	}
	cost := float64(result.MaxCost) * count
	l.totalCost += cost + float64(result.MessageExpressionMaxCost)
	rule, message, optional := document.Get(n, "rule"), document.Get(n, "messageExpression"), document.Get(n, "optionalOldSelf")
	switch {
	case result.Error != nil:
		l.BadSchema(rule, "%s", firstLine(result.Error.Detail))
	case result.MessageExpressionError != nil:
		l.BadSchema(message, "%s", firstLine(result.MessageExpressionError.Detail))
	case cost > maxRuleCost:
		l.BadSchema(rule, "its estimated cost is over the limit; %s", costAdvice)
	case result.MessageExpressionMaxCost > maxRuleCost:
		l.BadSchema(message, "its estimated cost is over the limit; %s", costAdvice)
	case result.UsesOldSelf && !p.correlatable:
		l.BadSchema(rule, "oldSelf is known only below lists with %s: map", listType)
	case !result.UsesOldSelf && document.TypeOf(optional) != document.Null:
		l.BadSchema(optional, "the rule does not use oldSelf")
	}
}

// firstLine drops the compiler's picture of where the fault is.
func firstLine(detail string) string {
	line, _, _ := strings.Cut(detail, "\n")
	return strings.Replace(line, "ERROR: <input>:", "at ", 1)
}

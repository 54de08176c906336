package applysetters

import (
	"math"
	"strconv"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// withPlainNumbers returns value, which is made of new nodes, with each number spelt so that
// Kubernetes reads what was given. Where that cannot be told, it returns a finding.
func (f *field) withPlainNumbers(value *document.Node, setters []string) (*document.Node, finding.Finding) {
	if document.Equal(f.node, value) {
		return value, finding.Finding{}
	}
	// A Kptfile's values are all text to the functions that get them.
	if isNumber(value) && f.resource.IsKptfile() {
		return document.NewString(value.Value), finding.Finding{}
	}
	misread := respellNumbers(value, f.schema, isNumber(value) && f.takesOctal())
	if misread == "" {
		return value, finding.Finding{}
	}
	fault := ruleType.New("the value of setter %s has %s, so Kubernetes would read something else in %s", finding.Quoted(setters, "with"), misread, f).
		WithHint("write the number in its plain decimal form")
	if f.schema.Type() == kinds.Any {
		fault.Hint += "; if the field is a string, put its present value in quotes"
	}
	return nil, fault
}

func isNumber(n *document.Node) bool {
	kind := document.TypeOf(n)
	return kind == document.Integer || kind == document.Float
}

// takesOctal reports whether the field is a file mode, by its name or, where its type is unknown, by its present value.
func (f *field) takesOctal() bool {
	if !isNumber(f.node) && document.TypeOf(f.node) != document.Null && f.schema.Type() == kinds.Any {
		return false
	}
	return isModeKey(f.resource.FieldPath(f.place)) || f.schema.Type() == kinds.Any && hasLeadingZero(f.present)
}

func isModeKey(key string) bool { return strings.HasSuffix(strings.ToLower(key), "mode") }

func hasLeadingZero(text string) bool {
	digits := strings.TrimLeft(strings.ReplaceAll(text, "_", ""), "+-")
	return len(digits) > 1 && digits[0] == '0' && digits[1] >= '0' && digits[1] <= '9'
}

// respellNumbers rewrites the numbers at and below n. It returns what is wrong with the first that has no sure meaning, or "".
func respellNumbers(n *document.Node, schema *kinds.Schema, octal bool) string {
	if isNumber(n) {
		return respellNumber(n, schema.Type() != kinds.Any, octal)
	}
	for _, item := range document.Items(n) {
		if misread := respellNumbers(item, schema.Elem(), false); misread != "" {
			return misread
		}
	}
	for key, value := range document.Fields(n) {
		if misread := respellNumbers(value, schema.Field(key.Value), isModeKey(key.Value)); misread != "" {
			return misread
		}
	}
	return ""
}

// respellNumber is strict unless the field is declared a number: 1.10 may be a version, and +49 the start of a telephone number.
func respellNumber(n *document.Node, declared, octal bool) string {
	text := strings.ReplaceAll(n.Value, "_", "")
	whole, notWhole := strconv.ParseInt(text, 0, 64)
	fraction, notFraction := strconv.ParseFloat(text, 64)
	plain := strconv.FormatFloat(fraction, 'f', -1, 64)
	if notWhole == nil {
		plain = strconv.FormatInt(whole, 10)
	}
	switch {
	case hasLeadingZero(text) && octal && notWhole == nil:
		return ""
	case hasLeadingZero(text):
		return "a leading zero"
	case notWhole != nil && (notFraction != nil || math.Abs(fraction) >= math.MaxInt64 && !strings.ContainsAny(text, ".eE")):
		return "a number that is out of range"
	case plain == n.Value:
		return ""
	case !declared:
		return "a number whose spelling would be lost"
	}
	*n = *document.NewPlain(plain)
	return ""
}

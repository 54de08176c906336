package rules

import (
	"strconv"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

var typeWords = map[kinds.Type]string{
	kinds.String:      "a string",
	kinds.Integer:     "an integer",
	kinds.Number:      "a number",
	kinds.Boolean:     "true or false",
	kinds.IntOrString: "an integer or a string",
	kinds.Quantity:    "a quantity",
	kinds.Object:      "a map",
	kinds.Array:       "a list",
}

// WrongType reports a value that is not of the type that its field takes.
func (o *Object) WrongType(n *document.Node, want kinds.Type) {
	if (want == kinds.Integer || want == kinds.Number) && o.IsReminder(n) {
		return
	}
	got, text := document.TypeOf(n), document.Text(n)
	f := TypeWrong.New("%s has %s in %s, where the API server needs %s", o, got, o.Field(n), typeWords[want])
	switch {
	case want == kinds.Array:
		f = f.WithHint("start each entry with a dash")
	case want == kinds.Object && got == document.List:
		f = f.WithHint("write `key: value` lines, with no dashes")
	case want == kinds.Object:
		f = f.WithHint("write `key: value` lines under it")
	case got == document.List || got == document.Map || got == document.Null:
		f = f.WithHint("write a single value")
	case want == kinds.String:
		f = f.WithHint("put the value in quotes")
		if !o.Hidden(n) {
			f = f.WithFix(o.SetEdit(n, text))
		}
	case got == document.String && fits(document.NewPlain(text), want):
		f = o.withUnquoting(f, n)
	}
	if (want == kinds.Array || want == kinds.Object) && got == document.String && !o.Faulty(n) && !o.standsForStructure(n) {
		o.record(n, f)
	}
	o.Report(n, f)
}

func fits(n *document.Node, want kinds.Type) bool {
	switch document.TypeOf(n) {
	case document.Boolean:
		return want == kinds.Boolean
	case document.Integer:
		return want == kinds.Integer || want == kinds.Number
	case document.Float:
		return want == kinds.Number
	default:
		return false
	}
}

// Unquote reports a number in quotes, in a field that takes a string for a name or a percentage.
func (o *Object) Unquote(n *document.Node) {
	o.Report(n, o.withUnquoting(TypeWrong.New("%s has a number in quotes in %s, which the API server rejects", o, o.Field(n)), n))
}

func (o *Object) withUnquoting(f finding.Finding, n *document.Node) finding.Finding {
	f = f.WithHint("remove the quotes")
	text := document.Text(n)
	// kustomize reads yes and on as strings even without quotes.
	if truth, ok := document.ParseBool(text); ok && text != strconv.FormatBool(truth) {
		f, text = f.WithHint("write true or false, without quotes"), strconv.FormatBool(truth)
	}
	switch {
	case o.Hidden(n):
		return f
	case len(text) > 1 && text[0] == '0' && text[1] != '.':
		return f.WithGuess(o.UnquoteEdit(n, text)) // YAML would read it as octal
	default:
		return f.WithFix(o.UnquoteEdit(n, text))
	}
}

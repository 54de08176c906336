package document

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

func (e *emitter) scalar(n *Node, inFlow bool) string {
	switch kind := TypeOf(n); {
	case kind == Null && n.Value == "":
		return "null"
	case kind != String && n.Style&quoted == 0:
		return n.Value
	case e.json:
	case n.Style&yaml.SingleQuotedStyle != 0 && !strings.ContainsFunc(n.Value, needsEscape):
		return "'" + strings.ReplaceAll(n.Value, "'", "''") + "'"
	case n.Style&(quoted|block) == 0 && standsPlain(n.Value, inFlow):
		return n.Value
	}
	return doubleQuoted(n.Value)
}

// standsPlain reports whether text has none of YAML's punctuation in a place where it counts.
func standsPlain(text string, inFlow bool) bool {
	if text == "" || text == "-" || strings.ContainsFunc(text, needsEscape) || inFlow && strings.ContainsAny(text, ",[]{}?:") {
		return false
	}
	last := text[len(text)-1]
	return strings.IndexByte("!\"#%&'*,:>?@[]`{|} ", text[0]) < 0 && last != ':' && last != ' ' &&
		!strings.HasPrefix(text, "- ") && !strings.HasPrefix(text, "---") && !strings.HasPrefix(text, "...") &&
		!strings.Contains(text, ": ") && !strings.Contains(text, " #")
}

func needsEscape(r rune) bool {
	return unicode.IsControl(r) || r == 0x2028 || r == 0x2029 || r == 0xFEFF || r >= utf8.RuneError && r <= 0xFFFF
}

// doubleQuoted uses only the escapes that YAML and JSON share.
func doubleQuoted(text string) string {
	out := []byte{'"'}
	for _, r := range text {
		if i := strings.IndexRune("\"\\\n\t\r", r); i >= 0 {
			out = append(out, '\\', `"\ntr`[i])
		} else if needsEscape(r) {
			out = fmt.Appendf(out, `\u%04X`, r)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return string(append(out, '"'))
}

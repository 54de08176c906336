package document

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

func TestFaultsNameTheirLineAndCause(t *testing.T) {
	bomb := "a0: &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := 1; i < 12; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 9))
	}
	for text, want := range map[string]string{
		"a:\n  b: 1\n  c: 2\n d: 3\ne: 4\n": "in.yaml:4:2: error: the file is not valid YAML: did not find expected key",
		"a: 1\nb: \"open\nc: 2\n":           "in.yaml:2:1: error: the file is not valid YAML",
		"a: 1\nb: *gone\n":                  "in.yaml:2:1: error: the file is not valid YAML: unknown anchor",
		"a: 1\nb: caf\xe9\n":                "in.yaml:2:7: error: the file is not UTF-8 text",
		"\x00\x01":                          "in.yaml:1:1: error: the file is not UTF-8 text",
		"a: &x [*x]\n":                      "in.yaml:1:8: error: alias *x is part of the value",
		bomb:                                "aliases expand past the limit",
		strings.Repeat("[", 600) + strings.Repeat("]", 600): "nests deeper than the limit of 500",
		strings.Repeat("[", 20000):                          "nests deeper than the limit of 500",
	} {
		if _, err := Parse("in.yaml", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gives %v, want %s", text, err, want)
		}
	}
}

// outline lists every node with its position.
func outline(roots []*Node) (lines []string) {
	for _, root := range roots {
		Walk(root, func(n *Node) { lines = append(lines, fmt.Sprint(n.Line, n.Column, n.Kind, n.Value)) })
	}
	return lines
}

func TestParsingInPiecesGivesTheSameTree(t *testing.T) {
	const n = 4000
	item := "- kind: A # é\n  text: |\n    - not an item\n    ---\n\n# comment\n- [one,\n   two]\n"
	quoted := "- \"" + strings.Repeat("text\n- more ", n*10) + "\"\n"
	for name, test := range map[string]struct {
		text string
		cut  bool
	}{
		"items":          {"kind: List\nitems:\n" + strings.Repeat(item, n) + "after: [x]\n", true},
		"indented CRLF":  {"items: # c\r\n" + strings.Repeat("  - kind: A\r\n    name: some-longer-name\r\n", n), true},
		"documents":      {strings.Repeat("a: |\n  text of some length\n...\n--- # c\nb: [1]\n---\n", n), true},
		"cut in a quote": {"items:\n" + quoted, false},
		"distant anchor": {"items:\n- &a x\n" + strings.Repeat(item, n) + "- *a\n", false},
		"items in text":  {"a: \"\nitems:\n" + strings.Repeat("- some words in a quoted scalar, and more\n", n) + "x\"\n", false},
	} {
		whole, err := decode([]byte(test.text))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		f := parse(t, test.text)
		if !slices.Equal(outline(f.Roots), outline(whole)) {
			t.Errorf("%s: the trees differ", name)
		}
		if cut := (&File{text: f.text, source: f.source}).parsePieces(); cut != test.cut {
			t.Errorf("%s: parsed in pieces: %v", name, cut)
		}
	}
}

func TestHintsNameTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"a: 1\nb:\u00a02\nc: 3\n": "no-break space",
		"a:\n\tb: 1\n":            "not tabs",
		"a: 1\n{{- if .x }}\n":    "template",
	} {
		_, err := Parse("in.yaml", []byte(text))
		if fault, _ := errors.AsType[finding.Finding](err); !strings.Contains(fault.Hint, want) {
			t.Errorf("%q gives %v with the hint %q", text, err, fault.Hint)
		}
	}
}

package report

import (
	"bytes"
	"fmt"
	"html"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// shapeOf returns the elements, other than text, that GitHub's dialect makes of some Markdown.
func shapeOf(markdown string) string {
	var shape []string
	root := goldmark.New(goldmark.WithExtensions(extension.GFM)).Parser().Parse(text.NewReader([]byte(markdown)))
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && n.Kind() != ast.KindText {
			shape = append(shape, n.Kind().String())
		}
		return ast.WalkContinue, nil
	})
	return strings.Join(shape, " ")
}

func markdownOf(t *testing.T, word string) string {
	t.Helper()
	f := everywhere(word)
	f.Builds = []string{word}
	comparison := &Comparison{Since: word}
	var diff bytes.Buffer
	changes := Changes{Comparison: comparison, Notes: []string{word}, Objects: []ObjectChange{{Unit: word, Object: word, Before: "a\n", After: "b" + word + "\n"}}}
	if err := changes.WriteMarkdown(&diff); err != nil {
		t.Fatal(err)
	}
	return write(t, Report{Findings: []finding.Finding{f}, Comparison: comparison}, "markdown") + diff.String()
}

func FuzzMarkdownStaysText(f *testing.F) {
	markup := []string{"[a](b) ![a](b) <img src=x>", "**a** _b_ ~~c~~", "`a` ``b``", "\n```\n# a", "https://a.example www.a.example a@a.example", `a\`, "&lt;"}
	for _, seed := range slices.Concat(awkward, markup) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, word string) {
		if word == "" || len(word) > 500 {
			t.Skip("what is empty or too long is left out")
		}
		if got := markdownOf(t, word); shapeOf(got) != shapeOf(markdownOf(t, "word")) {
			t.Errorf("%q makes markup:\n%s", word, got)
		}
	})
}

func TestProseIsReadBackAndNotifiesNobody(t *testing.T) {
	const message = `a_b <c> @team #1 https://a.example \d &amp;`
	var out bytes.Buffer
	if err := goldmark.Convert([]byte(prose(message)), &out); err != nil {
		t.Fatal(err)
	}
	got := html.UnescapeString(out.String())
	if strings.Contains(got, "@team") || strings.Contains(got, "#1") || strings.ReplaceAll(got, "\u2060", "") != "<p>"+message+"</p>\n" {
		t.Errorf("got %q", got)
	}
}

func many(n int) Report {
	var r Report
	for i := range n {
		r.Findings = append(r.Findings, Drift.New("%s", strings.Repeat("long ", 50)).At(finding.Position{File: fmt.Sprint(i, ".yaml"), Line: 2, Column: 1}))
	}
	return r
}

func TestMarkdownGivesUpMessagesBeforePlaces(t *testing.T) {
	if got := write(t, many(500), "markdown"); len(got) > 65_536 || strings.Count(got, ".yaml:2:1`") != 500 || strings.Count(got, "`: long") < 100 {
		t.Errorf("got %d bytes with %d places", len(got), strings.Count(got, ".yaml:2:1`"))
	}
	got := write(t, many(5000), "markdown")
	if left := 5000 - strings.Count(got, ".yaml:2:1`"); len(got) > 65_536 || !strings.Contains(got, fmt.Sprintf("no room for %d more findings", left)) {
		t.Errorf("got %d bytes, which end in %q", len(got), got[len(got)-100:])
	}
}

func TestALargeDiffLeavesRoomForTheNext(t *testing.T) {
	var out bytes.Buffer
	changes := Changes{Comparison: &Comparison{}, Objects: []ObjectChange{
		{Object: "large", Origin: "large", After: strings.Repeat("a: b\n", 20_000)}, {Object: "small", After: "c: d\n"},
	}}
	if err := changes.WriteMarkdown(&out); err != nil || !strings.Contains(out.String(), "diff of 20000 lines") || !strings.Contains(out.String(), "+c: d") {
		t.Errorf("got %v and:\n%.500s", err, &out)
	}
}

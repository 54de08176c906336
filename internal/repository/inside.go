package repository

import (
	"strings"
	"unicode/utf8"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// Inside returns where a line and column of text stand, if the text is a block scalar that starts
// at a position. In any other string the lines are not the file's, and it returns that position.
func (r *Repository) Inside(at finding.Position, text string, line, column int) finding.Position {
	read, known := r.files.Load(at.File)
	lines := strings.Split(text, "\n")
	if !known || at.Line == 0 || line < 1 || line > len(lines) {
		return at
	}
	file := read.(*reader).parsed().Doc
	if file == nil {
		return at
	}
	indent, found := strings.CutSuffix(file.Line(at.Line+line), lines[line-1])
	if !found || strings.TrimSpace(indent) != "" || lines[line-1] == "" {
		return at
	}
	at.Line, at.Column, at.Excerpt = at.Line+line, len(indent)+column, file.Excerpt(at.Line+line)
	return at
}

// AtWord returns where a word first stands in the string n of a resource.
func (r *Repository) AtWord(resource *document.Resource, n *document.Node, word string) finding.Position {
	at, text := resource.PlaceOf(n).Position, document.Text(n)
	before, _, found := strings.Cut(text, word)
	if !found {
		return at
	}
	lastLine := before[strings.LastIndexByte(before, '\n')+1:]
	return r.Inside(at, text, strings.Count(before, "\n")+1, utf8.RuneCountInString(lastLine)+1)
}

package document

import (
	"strings"

	"go.yaml.in/yaml/v3"
)

// AdoptComments returns the file with the line comments that each of sources has, and the node
// at the same index of targets lacks. The file must not have been edited, and each pair holds equal data.
func (f *File) AdoptComments(targets, sources []*Node) []byte {
	s := splicer{File: f, source: f.source()}
	var adopt func(key, n, otherKey, other *Node)
	adopt = func(key, n, otherKey, other *Node) {
		text := other.LineComment
		if otherKey != nil && text == "" {
			text = otherKey.LineComment
		}
		if text != "" && text != n.LineComment && (key == nil || text != key.LineComment) && !strings.Contains(text, "\n") {
			s.remark(key, n, text)
		}
		for i := 0; n.Kind == yaml.SequenceNode && i < min(len(n.Content), len(other.Content)); i++ {
			adopt(nil, n.Content[i], nil, other.Content[i])
		}
		for i := 0; n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
			if j := i; j < len(other.Content) && other.Content[j].Value == n.Content[i].Value {
				adopt(n.Content[i], n.Content[i+1], other.Content[j], other.Content[j+1])
			} else if k, v := Entry(other, n.Content[i].Value); k != nil && len(n.Content) < 200 {
				adopt(n.Content[i], n.Content[i+1], k, v)
			}
		}
	}
	for i, n := range targets {
		adopt(nil, n, nil, sources[i])
	}
	if data, ok := s.apply(); ok && (len(s.patches) == 0 || f.parsesTo(data)) {
		return data
	}
	return f.text
}

// remark sets the comment of a value, if that has a line's end to itself.
func (s *splicer) remark(key, n *Node, text string) {
	if comments := s.Comments(key, n); len(comments) > 0 {
		at := s.offset(comments[0].Line, comments[0].Column)
		s.patch(at, s.lineEnd(at), text)
		return
	}
	at := s.end(n)
	if n.Style&block != 0 {
		at = s.headerEnd(s.body(n))
	} else if isBlockCollection(n) && key != nil {
		at = max(s.afterColon(key), 0)
	}
	if end := s.skipBlanks(at); end == s.lineEnd(at) {
		s.patch(at, end, " "+text)
	}
}

// A Comment is the text from a `#` to the end of its line.
type Comment struct {
	Text         string
	Line, Column int
}

// Comments returns the comments that speak of a value: after its key (nil in a list), after
// the bracket or block header that opens it, and after the value itself.
func (f *File) Comments(key, value *Node) []Comment {
	var comments []Comment
	s := f.source()
	add := func(at int) {
		if at = s.skipBlanks(at); s.at(at) == ',' {
			at = s.skipBlanks(at + 1)
		}
		if s.at(at) != '#' {
			return
		}
		c := Comment{string(f.text[at:s.lineEnd(at)]), s.lineOf(at), s.column(at) + 1}
		if len(comments) == 0 || comments[len(comments)-1] != c {
			comments = append(comments, c)
		}
	}
	if key != nil && key.Line > 0 {
		add(f.afterColon(f.old(key)))
	}
	if value.Line == 0 {
		return comments
	}
	n := f.old(value)
	add(f.afterProperties(n))
	switch {
	case n.Style&block != 0:
		add(s.headerEnd(f.body(n)))
	case n.Style&yaml.FlowStyle != 0 && f.bracketed(n):
		add(f.body(n) + 1)
		add(f.end(n))
	case len(n.Content) == 0:
		add(f.end(n))
	}
	return comments
}

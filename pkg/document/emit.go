package document

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// layout is how a document indents what stands under a key.
type layout struct{ mapIndent, listIndent int }

var defaultLayout = layout{mapIndent: 2}

// longestPlainKey is a little below the length from which YAML wants a `?` before a key.
const longestPlainKey = 1000

// An emitter writes new text for the splicer. The library's encoder cannot serve: it knows
// nothing of the text around it, escapes emoji, and changes folded scalars.
type emitter struct {
	strings.Builder
	layout
	json bool
	// onlyJSON is set if the whole text is JSON, and does not merely look like it.
	onlyJSON bool
	// quoteAll rules out block scalars, whose end depends on the lines after them.
	quoteAll bool
	// open reports that the text ends in a block scalar.
	open bool
	// foot holds comments that follow an entry. After the last one they are already in the file.
	foot []string
}

// Encode returns n as a document of its own.
func Encode(n *Node) []byte {
	e := emitter{layout: defaultLayout}
	e.comment(n.HeadComment, 0)
	e.item(n, 0)
	for _, comment := range e.foot {
		e.WriteString("\n" + comment)
	}
	return []byte(e.String() + "\n")
}

func (e *emitter) newline(indent int) {
	e.WriteByte('\n')
	for range indent {
		e.WriteByte(' ')
	}
}

// comment writes whole comment lines, and leaves the cursor at indent on the next.
func (e *emitter) comment(text string, indent int) {
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			e.WriteString(line)
			e.newline(indent)
		}
	}
}

func (e *emitter) lineComment(text string) {
	if text != "" {
		e.WriteString(" " + strings.ReplaceAll(text, "\n", " "))
	}
}

// entries writes the entries of a block map or list. The cursor stands at indent.
func (e *emitter) entries(kind yaml.Kind, content []*Node, indent int) {
	for i := 0; i < len(content); i += stride(kind) {
		first := content[i]
		if i > 0 {
			e.newline(indent)
			e.comment(strings.Join(e.foot, "\n"), indent)
			e.foot = nil
		}
		if e.Len() > 0 || first.Line == 0 {
			e.comment(first.HeadComment, indent)
		}
		if kind == yaml.SequenceNode {
			e.WriteString("- ")
			e.item(first, indent+2)
		} else {
			key := e.key(first)
			if len(key) > longestPlainKey {
				key = "? " + key + "\n" + strings.Repeat(" ", indent)
			}
			e.WriteString(key + ":")
			e.value(content[i+1], indent, first.LineComment)
		}
		if first.FootComment != "" {
			e.foot = append(e.foot, first.FootComment)
		}
	}
}

func stride(kind yaml.Kind) int {
	if kind == yaml.MappingNode {
		return 2
	}
	return 1
}

// item writes a list entry or a root, whose text starts at the cursor.
func (e *emitter) item(n *Node, indent int) {
	if e.asBlock(n) && properties(n) == "" {
		e.entries(n.Kind, n.Content, indent)
		return
	}
	e.WriteString(e.head(n, 2))
	e.lineComment(n.LineComment)
	e.tail(n, indent)
}

// value writes what follows the colon of a key at indent.
func (e *emitter) value(n *Node, indent int, keyComment string) {
	if head := e.head(n, e.mapIndent); head != "" {
		e.WriteString(" " + head)
	}
	e.lineComment(cmp.Or(n.LineComment, keyComment))
	e.tail(n, indent+e.step(n))
}

// step is how far the lines of n stand in from its key.
func (e *emitter) step(n *Node) int {
	if n.Kind == yaml.SequenceNode {
		return e.listIndent
	}
	return e.mapIndent
}

// head returns the part of a value that shares the line of its key: all of it, unless it has a tail.
func (e *emitter) head(n *Node, step int) string {
	switch {
	case e.asBlock(n):
		return strings.TrimSpace(properties(n))
	case !e.asBlockScalar(n):
		return e.inline(n, false)
	}
	text := strings.TrimRight(n.Value, "\n")
	header := "|"
	if n.Style&yaml.FoldedStyle != 0 && !strings.Contains(text, "\n") {
		header = ">"
	}
	if strings.TrimLeft(text, "\n")[0] <= ' ' {
		header += strconv.Itoa(step)
	}
	return properties(n) + header + [...]string{"-", "", "+"}[min(len(n.Value)-len(text), 2)]
}

// tail writes the lines of a block collection or block scalar, each after a line break.
func (e *emitter) tail(n *Node, indent int) {
	e.open = e.asBlockScalar(n)
	if e.asBlock(n) {
		e.newline(indent)
		e.entries(n.Kind, n.Content, indent)
	} else if e.open {
		for line := range strings.SplitSeq(strings.TrimSuffix(n.Value, "\n"), "\n") {
			if line == "" {
				e.newline(0)
			} else {
				e.newline(indent)
				e.WriteString(line)
			}
		}
	}
}

func (e *emitter) asBlock(n *Node) bool {
	commented := func(child *Node) bool { return child.LineComment != "" || child.HeadComment != "" }
	return len(n.Content) > 0 && (n.Style&yaml.FlowStyle == 0 || slices.ContainsFunc(n.Content, commented))
}

func (e *emitter) asBlockScalar(n *Node) bool {
	return n.Kind == yaml.ScalarNode && !e.quoteAll && (n.Style&block != 0 || n.Style&quoted == 0 && strings.Contains(n.Value, "\n")) &&
		strings.TrimSpace(n.Value) != "" && !strings.ContainsFunc(n.Value, func(r rune) bool { return r != '\n' && r != '\t' && needsEscape(r) })
}

func properties(n *Node) string {
	text := ""
	if n.Anchor != "" {
		text = "&" + n.Anchor + " "
	}
	if n.Style&yaml.TaggedStyle == 0 {
		return text
	} else if strings.HasPrefix(n.Tag, "!") {
		return text + n.Tag + " "
	}
	return text + "!<" + n.Tag + "> "
}

func (e *emitter) key(n *Node) string {
	switch {
	case n.Kind == yaml.AliasNode:
		return e.inline(n, false) + " "
	// Where the text only looks like JSON, quotes would change a key such as 010.
	case e.json && (TypeOf(n) == String || e.onlyJSON):
		return doubleQuoted(n.Value)
	}
	return e.inline(n, false)
}

// inline returns n on one line. Inside a flow collection, fewer scalars may go without quotes.
func (e *emitter) inline(n *Node, inFlow bool) string {
	prefix := properties(n)
	if e.onlyJSON {
		prefix = ""
	}
	switch n.Kind {
	case yaml.AliasNode:
		return "*" + n.Value
	case yaml.SequenceNode:
		return prefix + "[" + e.flowEntries(n.Kind, n.Content, ", ") + "]"
	case yaml.MappingNode:
		return prefix + "{" + e.flowEntries(n.Kind, n.Content, ", ") + "}"
	}
	return prefix + e.scalar(n, inFlow)
}

func (e *emitter) flowEntries(kind yaml.Kind, content []*Node, separator string) string {
	var entries []string
	for entry := range slices.Chunk(content, stride(kind)) {
		text := e.inline(entry[len(entry)-1], true)
		if kind == yaml.MappingNode {
			text = e.flowKey(entry[0]) + ": " + text
		}
		entries = append(entries, text)
	}
	return strings.Join(entries, separator)
}

func (e *emitter) flowKey(n *Node) string {
	key := e.inline(n, true)
	if e.json || n.Kind == yaml.AliasNode {
		key = e.key(n)
	}
	if len(key) > longestPlainKey && !e.onlyJSON {
		return "? " + key
	}
	return key
}

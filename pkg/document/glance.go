package document

import (
	"bytes"
	"iter"
	"slices"
)

// MayHoldResources reports, at a small part of the cost of parsing, whether UTF-8 text could
// hold an object, complete or not. It errs only toward true.
func MayHoldResources(text []byte) bool {
	// An object, an incomplete object and a list of objects each have two of these at the top.
	marks := []string{"apiVersion", "kind", "metadata", "items"}
	keys := blockTopKeys(text)
	if isJSON(text) {
		keys = jsonTopKeys(text)
	}
	first := ""
	for key, known := range keys {
		switch {
		case !known:
			return bytes.Contains(text, []byte("kind")) || bytes.Contains(text, []byte("apiVersion"))
		case !slices.Contains(marks, key):
		case first != "" && key != first:
			return true
		default:
			first = key
		}
	}
	return false
}

// jsonTopKeys yields the keys of the object that valid JSON holds.
func jsonTopKeys(text []byte) iter.Seq2[string, bool] {
	return func(yield func(key string, known bool) bool) {
		r := jsonReader{text: text}
		if r.next() != '{' {
			return
		}
		r.take(1)
		for r.next() != '}' && yield(r.quoted(), true) {
			r.skipValue()
		}
	}
}

func (r *jsonReader) skipValue() {
	for depth := 0; ; {
		switch r.next() {
		case '{', '[':
			depth++
			r.at++
		case '}', ']':
			depth--
			r.at++
		case '"':
			r.at = quotedEnd(r.text, r.at)
		default:
			r.at += bytes.IndexAny(r.text[r.at:], jsonTokenEnds)
		}
		if depth == 0 {
			return
		}
	}
}

// blockTopKeys yields what stands before the colon on the least indented lines of each document.
// known is false for a line that only a parser can make out.
func blockTopKeys(text []byte) iter.Seq2[string, bool] {
	return func(yield func(key string, known bool) bool) {
		top := len(text)
		for line := range bytes.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
			if rest, isMarker := bytes.CutPrefix(line, []byte("---")); isMarker {
				line, top = bytes.TrimLeft(rest, " \t"), len(text)
			}
			content := bytes.TrimLeft(line, " \t")
			indent := len(line) - len(content)
			if len(content) == 0 || content[0] == '#' || indent > top {
				continue
			}
			top = indent
			key, _, _ := bytes.Cut(content, []byte(":"))
			if !yield(string(bytes.Trim(key, "\"' \t")), !bytes.ContainsAny(content[:1], "{&*!?<")) {
				return
			}
		}
	}
}

package kinds

import (
	_ "embed"
	"strings"
	"sync"
)

// typesText has one line for each built-in type, sorted by name. Its header gives the format.
//
//go:embed tables/types.txt
var typesText string

// namedTypes maps the name of each type decoded so far to its *Schema.
var namedTypes sync.Map

// Metadata returns the schema of `metadata`, which holds for objects of unknown kinds too.
func Metadata() *Schema { return metadata() }

var metadata = sync.OnceValue(func() *Schema { return namedType("meta.k8s.io/v1.ObjectMeta") })

// namedType returns the schema of a type such as "apps/v1.DeploymentSpec", or nil.
func namedType(name string) *Schema {
	s, ok := namedTypes.Load(name)
	if !ok {
		s, _ = namedTypes.LoadOrStore(name, decodeNamedType(name))
	}
	return s.(*Schema)
}

func decodeNamedType(name string) *Schema {
	definition, ok := findLine(typesText, name)
	if !ok {
		return nil
	}
	form, body, _ := strings.Cut(definition, " ")
	if form == "enum" {
		return &Schema{typ: String, enum: strings.Split(body, "|")}
	}
	apiVersion := name[:strings.LastIndexByte(name, '.')]
	return &Schema{typ: Object, name: name, load: sync.OnceValue(func() *members {
		fields := map[string]*Schema{}
		for word := range strings.FieldsSeq(body) {
			key, expr, _ := strings.Cut(word, ":")
			key, omitsZero := strings.CutSuffix(key, "?")
			field := *decodeType(apiVersion, expr)
			field.omitsZero = omitsZero
			fields[key] = &field
		}
		return &members{fields: fields}
	})}
}

// decodeType reads a type expression, in which a bare name belongs to apiVersion.
func decodeType(apiVersion, expr string) *Schema {
	if elem, ok := strings.CutPrefix(expr, "[]"); ok {
		return &Schema{typ: Array, load: sync.OnceValue(func() *members {
			return &members{elem: decodeType(apiVersion, elem)}
		})}
	}
	if value, ok := strings.CutPrefix(expr, "{}"); ok {
		return &Schema{typ: Object, load: sync.OnceValue(func() *members {
			return &members{values: decodeType(apiVersion, value), open: true}
		})}
	}
	if t, ok := parseType(expr); ok {
		return &Schema{typ: t}
	}
	switch format := Format(expr); format {
	case Int32:
		return &Schema{typ: Integer, format: format}
	case Bytes, Time, MicroTime, Duration:
		return &Schema{typ: String, format: format}
	}
	if !strings.Contains(expr, ".") {
		expr = apiVersion + "." + expr
	}
	return namedType(expr)
}

// findLine returns what follows the key on the line whose first word it is. The lines are sorted,
// and bisecting them in place spares each process from indexing, or even paging in, the whole text.
func findLine(text, key string) (rest string, ok bool) {
	for text != "" {
		start := strings.LastIndexByte(text[:len(text)/2], '\n') + 1
		line, after, _ := strings.Cut(text[start:], "\n")
		switch first, rest, _ := strings.Cut(line, " "); strings.Compare(key, first) {
		case 0:
			return rest, true
		case -1:
			text = text[:start]
		default:
			text = after
		}
	}
	return "", false
}

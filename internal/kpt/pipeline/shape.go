package pipeline

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// checkShape reports each place where kpt could not decode the node n, which stands under key,
// into a type of its API. kpt's decoder would do, but it gives no columns and names Go types.
func (k *kptfileReader) checkShape(n *document.Node, t reflect.Type, key string) {
	n = document.Resolve(n)
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	// A type that decodes itself has keys of its own choosing.
	if document.TypeOf(n) == document.Null || reflect.PointerTo(t).Implements(reflect.TypeFor[yaml.Unmarshaler]()) {
		return
	}
	if want := misfit(document.TypeOf(n), t.Kind()); want != "" {
		k.report(n, KptfileInvalid.New("the Kptfile key %q must be %s", key, want))
		return
	}
	switch t.Kind() {
	case reflect.Slice:
		for _, item := range document.Items(n) {
			if want := misfit(document.TypeOf(item), t.Elem().Kind()); want != "" && document.TypeOf(item) != document.Null {
				k.report(item, KptfileInvalid.New("each entry of the Kptfile key %q must be %s", key, want))
			} else {
				k.checkShape(item, t.Elem(), key)
			}
		}
	case reflect.Map:
		k.checkRepeats(n)
		for name, value := range document.Fields(n) {
			if k.structured[n] && misfit(document.TypeOf(value), reflect.String) != "" {
				k.warnOfStructure(name, value)
			} else {
				k.checkShape(value, t.Elem(), name.Value)
			}
		}
	case reflect.Struct:
		k.checkRepeats(n)
		k.checkFields(n, t)
	}
}

// warnOfStructure tells of a setting that a built-in function takes, and kpt does not.
func (k *kptfileReader) warnOfStructure(key, value *document.Node) {
	f := KptfileInvalid.New("configMap has %s under %q, so krmpipe can render the package and kpt cannot", document.TypeOf(value), key.Value).
		WithHint("write it as text after `|`, or move the configuration to a file")
	f.Severity = finding.Warning
	f = k.kptfile.Locate(key, f)
	f.Excerpt = "" // the line may hold a setter's value
	k.faults = append(k.faults, f)
}

// misfit names what a node must be for a kind of Go value, or returns "" if it is that.
func misfit(shape document.Type, kind reflect.Kind) string {
	switch {
	case (kind == reflect.Struct || kind == reflect.Map) && shape != document.Map:
		return "a map"
	case kind == reflect.Slice && shape != document.List:
		return "a list"
	case kind == reflect.Bool && shape != document.Boolean:
		return "true or false"
	case kind == reflect.Int && shape != document.Integer:
		return "an integer"
	case kind == reflect.String && (shape == document.Map || shape == document.List):
		return "a single value"
	}
	return ""
}

func (k *kptfileReader) checkFields(n *document.Node, t reflect.Type) {
	names, types := fieldsOf(t)
	for key, value := range document.Fields(n) {
		if i := slices.Index(names, key.Value); i >= 0 {
			k.checkShape(value, types[i], key.Value)
			continue
		}
		f := KptfileInvalid.New("the Kptfile has the unknown key %q", key.Value).WithHint("%s", finding.Suggest(key.Value, names))
		if near := finding.Nearest(key.Value, names); near != "" && document.Get(n, near) == nil {
			f = f.WithGuess(k.kptfile.RenameEdit(key, near))
		}
		k.report(key, f)
	}
}

// fieldsOf returns the keys of a struct in YAML, and the type of each.
func fieldsOf(t reflect.Type) (names []string, types []reflect.Type) {
	for field := range t.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		switch {
		case options == "inline":
			inner, innerTypes := fieldsOf(field.Type)
			names, types = append(names, inner...), append(types, innerTypes...)
		case field.IsExported() && name != "-":
			names, types = append(names, cmp.Or(name, strings.ToLower(field.Name))), append(types, field.Type)
		}
	}
	return names, types
}

func (k *kptfileReader) checkRepeats(n *document.Node) {
	seen := map[string]bool{}
	for entry := range slices.Chunk(n.Content, 2) {
		key := entry[0]
		if seen[key.Value] {
			k.report(key, KptfileInvalid.New("the Kptfile has the key %q twice in one map", key.Value).WithHint("merge the two, or remove one"))
		}
		seen[key.Value] = true
	}
}

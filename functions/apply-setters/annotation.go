package applysetters

import (
	"slices"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// annotation holds markers as a YAML map from field path to pattern. Unlike a comment, it survives kustomize.
const annotation = "krmpipe.dev/setters"

// markerFor spells a marker of one setter, in the form that can reach the function.
func markerFor(pass *function.Pass, name string) string {
	if pass.FromKustomize {
		return "${" + name + "} in the annotation " + annotation
	}
	return "# kpt-set: ${" + name + "}"
}

// visitAnnotation collects the fields that the annotation of the resource marks. Each
// replaces the markers at or below it, among the resource's fields, which start at index first.
func (s *scan) visitAnnotation(n *document.Node, schema *kinds.Schema, first int) {
	markers, ok := document.ParseValue(document.Text(n))
	if !ok || document.TypeOf(markers) != document.Map {
		s.pass.Report(s.resource, n, ruleMarker.New("the annotation %s of %s is not YAML text for a map, so it sets nothing", annotation, s.resource).
			WithHint("write lines such as `spec.replicas: ${replicas}` under a `|`"))
		return
	}
	for path, pattern := range document.Fields(markers) {
		segments, _ := document.ParsePath(path.Value)
		value := segments.First(s.resource.Root)
		if value == nil || segments == nil {
			s.pass.Report(s.resource, n, ruleMarker.New("%s has no field %s, so the marker for it sets nothing", s.resource, path.Value).
				WithHint("add the field with any value, or write its path as in spec.containers[name=app].image"))
			continue
		}
		if s.add(&field{file: s.file, node: value, place: value, schema: schema.At(segments)}, document.Text(pattern)) {
			// kustomize would see only this marker, and both tools must give one result.
			last := len(s.fields) - 1
			others := slices.DeleteFunc(s.fields[first:last], func(f *field) bool { return contains(value, f.place) })
			s.fields = append(s.fields[:first+len(others)], s.fields[last])
		}
	}
}

func contains(outer, n *document.Node) bool {
	found := false
	document.Walk(outer, func(inner *document.Node) { found = found || inner == n })
	return found
}

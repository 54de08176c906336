package applysetters

import (
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// annotation holds markers as a YAML map from field path to pattern. Unlike a comment, it survives kustomize.
const annotation = "krmpipe.dev/setters"

// visitAnnotation collects the fields that the annotation of the resource marks.
func (s *scan) visitAnnotation(n *document.Node, schema *kinds.Schema) {
	markers, ok := document.ParseValue(document.Text(n))
	if !ok || document.TypeOf(markers) != document.Map {
		s.pass.Report(s.resource, n, ruleMarker.New("the annotation %s of %s is not YAML text for a map, so it sets nothing", annotation, s.resource).
			WithHint("write lines such as `spec.replicas: ${replicas}` under a `|`"))
		return
	}
	for path, pattern := range document.Fields(markers) {
		segments, _ := document.ParsePath(path.Value)
		value, inner := s.resource.Root, schema
		for i, segment := range segments {
			switch value = segment.In(value); {
			case segment.InList:
				inner = inner.Elem()
			case i == 0 && segment.Key == "metadata":
				inner = kinds.Metadata()
			default:
				inner = inner.Field(segment.Key)
			}
		}
		if value == nil || segments == nil {
			s.pass.Report(s.resource, n, ruleMarker.New("%s has no field %s, so the marker for it sets nothing", s.resource, path.Value).
				WithHint("add the field with any value, or write its path as in spec.containers[name=app].image"))
			continue
		}
		s.add(&field{file: s.file, node: value, place: value, schema: inner}, document.Text(pattern))
	}
}

package kustomize

import (
	"cmp"
	"strings"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

var decoderError = pattern(`unknown field "([^"]+)"|into Go struct field \S*?(\w+) of type (\S+)`)

// undecodable places the error of kustomize's decoder, which names a key but not its line, by
// decoding each field and each list entry alone.
func undecodable(k *Kustomization, err error) Failure {
	cause := causeOf(err, true)
	f := buildFailed(k, cause)
	match := decoderError().FindStringSubmatch(err.Error())
	if match == nil {
		return Failure{Finding: k.Resource.Locate(nil, f), cause: cause}
	}
	unknown, mistyped, wanted := match[1], match[2], match[3]
	for field, value := range document.Fields(k.Resource.Root) {
		for _, part := range partsOf(value) {
			alone := &document.Node{Kind: yaml.MappingNode, Content: []*document.Node{field, part}}
			text, _ := yaml.Marshal(alone)
			key := findKey(alone, unknown+mistyped, mistyped != "")
			if key == nil || new(types.Kustomization).Unmarshal(text) == nil {
				continue
			}
			if unknown != "" {
				return Failure{Finding: unknownKey(k, key, key == field, f), cause: cause}
			}
			f.Hint = "check its dashes, quotes and indentation"
			if wanted == "string" {
				f.Hint = "write a string; a number or a boolean that is meant as text needs quotes"
			}
			for _, inner := range document.Fields(part) {
				if wanted == "string" && key == field && document.TypeOf(inner) != document.String {
					key = inner
				}
			}
			return Failure{Finding: k.Resource.Locate(key, f), cause: cause}
		}
	}
	return Failure{Finding: k.Resource.Locate(nil, f), cause: cause}
}

// partsOf returns a list of one entry for each entry of a list, and any other value as it is.
func partsOf(value *document.Node) []*document.Node {
	var parts []*document.Node
	for _, item := range document.Items(value) {
		parts = append(parts, document.NewList(item))
	}
	if parts == nil {
		return []*document.Node{value}
	}
	return parts
}

func unknownKey(k *Kustomization, key *document.Node, isTop bool, f finding.Finding) finding.Finding {
	known := strings.Fields(`path patch target options group version kind name namespace labelSelector annotationSelector
		newName newTag digest count literals files envs behavior type pairs includeSelectors includeTemplates
		source targets select reject fieldPath fieldPaths labels annotations disableNameSuffixHash`)
	if isTop {
		known = kustomization.Keys()
	}
	f.Hint = "remove it, or check its spelling and indentation"
	if near := finding.Nearest(key.Value, known); near != "" {
		f = f.WithHint("did you mean %q?", near).WithGuess(k.Resource.RenameEdit(key, near))
	}
	return k.Resource.Locate(key, f)
}

// findKey returns the first key of that name below root. With mistyped, one whose value is no string comes first.
func findKey(root *document.Node, name string, mistyped bool) *document.Node {
	var first *document.Node
	for n := range document.Nodes(root) {
		key, value := document.EntryFold(n, name)
		if key != nil && mistyped && document.TypeOf(value) != document.String {
			return key
		}
		first = cmp.Or(first, key)
	}
	return first
}

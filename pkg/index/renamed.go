package index

import (
	"fmt"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// FollowHint says how to make kustomize carry a rename of target into the node n of r, which
// names it as name.
func FollowHint(r *document.Resource, n *document.Node, name string, target *document.Resource) string {
	path, _ := document.ParsePath(r.FieldPath(n))
	text := document.Text(n)
	if text == name {
		return fmt.Sprintf("to make kustomize follow the rename, list under `configurations:` a file that holds `nameReference: [{kind: %s, fieldSpecs: [{kind: %s, path: %s}]}]`",
			target.Kind(), r.Kind(), fieldSpecPath(path))
	}
	// A replacement runs before hashes are added, and can replace only a whole piece between delimiters.
	isGenerated := target.Origin != nil && target.Origin.Source() == nil
	for _, delimiter := range [...]string{"/", ":", "."} {
		for i, piece := range strings.Split(text, delimiter) {
			if piece == name && strings.Count(text, name) == 1 && !isGenerated {
				return fmt.Sprintf("write %q, or add under `replacements:` `{source: {kind: %s, name: %s}, targets: [{select: {kind: %s, name: %s}, fieldPaths: [%q], options: {delimiter: %q, index: %d}}]}`",
					target.Name(), target.Kind(), target.WrittenName(), r.Kind(), r.WrittenName(), replacementPath(path), delimiter, i)
			}
		}
	}
	if isGenerated {
		return "kustomize cannot put a hash into text; give the generator `options: {disableNameSuffixHash: true}`, and write the name that it then has"
	}
	return fmt.Sprintf("write %q", target.Name())
}

func fieldSpecPath(path document.Path) string {
	var keys []string
	for _, segment := range path {
		if !segment.InList {
			keys = append(keys, strings.ReplaceAll(segment.Key, "/", `\/`))
		}
	}
	return strings.Join(keys, "/")
}

func replacementPath(path document.Path) string {
	var keys []string
	for _, segment := range path {
		switch {
		case segment.InList:
			keys = append(keys, fmt.Sprint(segment.Index))
		case strings.Contains(segment.Key, "."):
			keys = append(keys, "["+segment.Key+"]")
		default:
			keys = append(keys, segment.Key)
		}
	}
	return strings.Join(keys, ".")
}

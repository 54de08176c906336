package check

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"sort"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// explain places the error of a build in the innermost kustomization that fails by itself.
func (c *checker) explain(k *kustomize.Kustomization, err error) finding.Finding {
	if limit, ok := errors.AsType[finding.Finding](err); ok {
		return limit
	}
	unbuildable, outside := errors.AsType[kustomize.Unbuildable](err)
	cause, root := kustomize.Cause(err), k
	for _, base := range slices.Backward(k.Closure()[1:]) {
		if outside || base.IsComponent() {
			continue
		}
		// A base may fail alone on a var that only its overlay defines, so the causes must agree.
		if inner := c.wired[base].failure(); inner != nil && kustomize.Cause(inner) == cause {
			k, err = base, inner
			break
		}
	}
	f := BuildFailed.New("kustomize cannot build this: %s", cause).WithHint("run kustomize build %s to see all of its message", k.Dir)
	// A key that does not decode is wrong whatever is left out.
	for _, owner := range k.Closure() {
		if at, ok := placeUndecodable(owner, f, cause); ok {
			return at
		}
	}
	if outside || c.incomplete(k) {
		return root.Resource.Locate(nil, function.NotChecked.New("this kustomization cannot be built without %s, so its objects are not checked", cmp.Or(unbuildable.Needs, "what is left out")).
			WithHint("pipe kustomize build into krmpipe check -"))
	}
	return c.placeFailure(k, f, err)
}

// placeFailure finds the key, entry or object that the error of building k is about.
func (c *checker) placeFailure(k *kustomize.Kustomization, f finding.Finding, err error) finding.Finding {
	message, cause := err.Error(), kustomize.Cause(err)
	owners := slices.DeleteFunc(k.Closure(), func(owner *kustomize.Kustomization) bool { return owner != k && !owner.IsComponent() })
	if strings.HasPrefix(cause, "kind should be") || strings.HasPrefix(cause, "apiVersion for") {
		return k.Resource.Locate(document.GetFold(k.Resource.Root, strings.Fields(cause)[0]), f)
	}
	var best *document.Node
	for _, link := range k.Links {
		named := strings.Contains(message, "'"+link.Path+"'") || strings.Contains(message, `"`+link.Path+`"`) || strings.Contains(message, "/"+path.Base(link.File)+"'")
		if named && link.Field != "components" && (best == nil || len(link.Path) > len(best.Value)) {
			best = link.Node
		}
	}
	if best != nil {
		return k.Resource.Locate(best, f)
	}
	for _, owner := range owners {
		entry := c.culprit(k, owner, cause)
		if entry == nil {
			continue
		}
		if at, ok := c.placeInPatch(owner, entry, f, message); ok {
			return at
		}
		return owner.Resource.Locate(entry, f)
	}
	for _, link := range k.Links {
		if link.Base != nil && strings.Contains(message, "/"+path.Base(link.File)+"'") {
			best = link.Node
		}
	}
	return k.Resource.Locate(best, f)
}

// placeInPatch finds the object that the message names, in the patch file of an entry.
func (c *checker) placeInPatch(k *kustomize.Kustomization, entry *document.Node, f finding.Finding, message string) (finding.Finding, bool) {
	for _, link := range k.Links {
		if link.Role != kustomization.Patch || link.Node != entry && link.Node != document.GetFold(entry, "path") {
			continue
		}
		for _, r := range c.graph.Read(link.File).Resources {
			// kustomize spells an object as Kind.version.group/name.namespace.
			if strings.Contains(message, r.Kind()+".") && strings.Contains(message, "/"+r.Name()+".") {
				return r.Locate(document.Get(r.Root, "metadata", "name"), f.WithHint("its apiVersion, kind, name and namespace must be those of one object")), true
			}
		}
	}
	return f, false
}

// culprit returns the entry of owner on which the build of root fails, or nil. kustomize's messages
// seldom say, so it builds again with shorter lists, starting with the one that kustomize runs last.
func (c *checker) culprit(root, owner *kustomize.Kustomization, cause string) *document.Node {
	edits := c.edits(root)
	for _, field := range []string{
		"vars", "validators", "transformers", "replacements", "images", "replicas", "patchesJson6902", "labels",
		"patches", "patchesStrategicMerge", "generators", "secretGenerator", "configMapGenerator",
	} {
		entries := document.Items(document.GetFold(owner.Resource.Root, field))
		failsWith := func(count int) bool {
			shorter := maps.Clone(edits)
			shorter[owner] = edited(owner, edits[owner], func(f *document.File, n *document.Node) {
				if list := document.GetFold(n, field); count < len(document.Items(list)) {
					f.Splice(list, count, len(document.Items(list)))
				}
			})
			_, err := c.graph.Build(root, shorter)
			return err != nil && kustomize.Cause(err) == cause
		}
		if len(entries) > 0 && !failsWith(0) {
			return entries[sort.Search(len(entries)-1, func(i int) bool { return failsWith(i + 1) })]
		}
	}
	return nil
}

// placeUndecodable finds an unknown or mistyped key, by decoding each field and list entry alone.
func placeUndecodable(k *kustomize.Kustomization, f finding.Finding, cause string) (finding.Finding, bool) {
	match := regexp.MustCompile(`^unknown field "([^"]+)|^(\w+) has a \w+ in place of`).FindStringSubmatch(cause)
	if match == nil {
		return f, false
	}
	unknown, mistyped := match[1], match[2]
	for name, value := range document.Fields(k.Resource.Root) {
		parts := []*document.Node{value}
		if items := document.Items(value); len(items) > 0 {
			parts = nil
			for _, item := range items {
				parts = append(parts, document.NewList(item))
			}
		}
		for _, part := range parts {
			alone := &document.Node{Kind: yaml.MappingNode, Content: []*document.Node{name, part}}
			text, _ := yaml.Marshal(alone)
			key := findKey(alone, unknown+mistyped, mistyped != "")
			if key == nil || new(types.Kustomization).Unmarshal(text) == nil {
				continue
			}
			f.Hint = "remove it, or check its spelling and indentation"
			if near := finding.Nearest(unknown, keysBeside(key == name)); near != "" {
				f = f.WithHint("did you mean %q?", near).Propose(near)
			} else if strings.HasSuffix(cause, "a string") {
				f.Hint = "write a string; a number or a boolean that is meant as text needs quotes"
				for _, inner := range document.Fields(part) {
					if key == name && document.TypeOf(inner) != document.String {
						key = inner
					}
				}
			} else if mistyped != "" {
				f.Hint = "check its dashes, quotes and indentation"
			}
			return k.Resource.Locate(key, f), true
		}
	}
	return f, false
}

// keysBeside returns the keys of a kustomization's top level, or else the usual ones of its entries.
func keysBeside(top bool) []string {
	if top {
		return kustomization.Keys()
	}
	return strings.Fields(`path patch target options group version kind name namespace labelSelector annotationSelector
		newName newTag digest count literals files envs behavior type pairs includeSelectors includeTemplates
		source targets select reject fieldPath fieldPaths labels annotations disableNameSuffixHash`)
}

// findKey returns the first key of that name below n. With mistyped, one whose value is no string comes first.
func findKey(n *document.Node, name string, mistyped bool) *document.Node {
	var first, odd *document.Node
	var visit func(n *document.Node)
	visit = func(n *document.Node) {
		if key, value := document.EntryFold(n, name); key != nil {
			if first = cmp.Or(first, key); mistyped && document.TypeOf(value) != document.String {
				odd = cmp.Or(odd, key)
			}
		}
		for _, child := range n.Content {
			visit(child)
		}
	}
	visit(n)
	return cmp.Or(odd, first)
}

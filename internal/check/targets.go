package check

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// A target is a patch's target or an images entry. kustomize says nothing when one matches nothing.
type target struct {
	owner *kustomize.Kustomization
	node  *document.Node
	// image is the name of an images entry, and otherwise "".
	image    string
	selector types.Selector
	// late is set if the patch runs after its own kustomization's prefix and namespace.
	late bool
}

func targetsOf(k *kustomize.Kustomization) []*target {
	var targets []*target
	text := func(n *document.Node, key string) string { return document.Text(document.GetFold(n, key)) }
	for _, field := range []string{"patches", "patchesJson6902"} {
		for _, entry := range document.Items(document.GetFold(k.Resource.Root, field)) {
			if key, n := document.EntryFold(entry, "target"); document.TypeOf(n) == document.Map {
				gvk := resid.Gvk{Group: text(n, "group"), Version: text(n, "version"), Kind: text(n, "kind")}
				targets = append(targets, &target{owner: k, node: key, late: field != "patches", selector: types.Selector{
					ResId:         resid.ResId{Gvk: gvk, Name: text(n, "name"), Namespace: text(n, "namespace")},
					LabelSelector: text(n, "labelSelector"), AnnotationSelector: text(n, "annotationSelector"),
				}})
			}
		}
	}
	for _, field := range []string{"images", "imageTags"} {
		for _, entry := range document.Items(document.GetFold(k.Resource.Root, field)) {
			if name := text(entry, "name"); name != "" {
				targets = append(targets, &target{owner: k, node: document.GetFold(entry, "name"), image: name})
			}
		}
	}
	return targets
}

// matchTargets judges every target that takes part in a build. It errs towards a match.
func (c *checker) matchTargets(root *kustomize.Kustomization, built resmap.ResMap) map[*target]bool {
	verdicts := map[*target]bool{}
	for _, k := range root.Closure() {
		scope := k
		if k.IsComponent() {
			scope = root // it acts on what its user has gathered
		}
		for _, t := range c.wired[k].targets {
			if t.image != "" {
				verdicts[t] = c.hasImage(scope, t)
			} else {
				verdicts[t] = c.hasObject(scope, t, built)
			}
		}
	}
	return verdicts
}

func (c *checker) hasObject(scope *kustomize.Kustomization, t *target, built resmap.ResMap) bool {
	patterns, err := types.NewSelectorRegex(&t.selector)
	if err != nil {
		return true
	}
	// As in kustomize, only an object's first identity and its present one count.
	fits := func(o origin) bool {
		now := o.before
		if t.late {
			now = o.now
		}
		ids := []identity{o.was, now}
		if scope != t.owner {
			ids = append(ids, o.now)
		}
		group, version := resid.ParseGroupVersion(o.apiVersion)
		return patterns.MatchGvk(resid.Gvk{Group: group, Version: version, Kind: o.kind}) &&
			slices.ContainsFunc(ids, func(id identity) bool { return patterns.MatchName(id.name) }) &&
			slices.ContainsFunc(ids, func(id identity) bool { return patterns.MatchNamespace(cmp.Or(id.namespace, "default")) })
	}
	candidates := slices.DeleteFunc(slices.Clone(c.contentsOf(scope)), func(o origin) bool { return !fits(o) })
	if len(candidates) == 0 {
		return c.mayRename(scope) || t.selector.Namespace != "" && c.mentions(scope, "/metadata/namespace", "metadata.namespace")
	}
	if t.selector.LabelSelector == "" && t.selector.AnnotationSelector == "" {
		return true
	}
	// Layers add labels, so these are looked for in the output, unless a patch may have removed the object or the label.
	loose := types.Selector{LabelSelector: t.selector.LabelSelector, AnnotationSelector: t.selector.AnnotationSelector}
	loose.Gvk = t.selector.Gvk
	selected, err := built.Select(loose)
	return err != nil || slices.ContainsFunc(candidates, func(o origin) bool {
		return o.selectedBy(t.selector) || slices.ContainsFunc(selected, func(r *resource.Resource) bool {
			return r.GetKind() == o.kind && (r.GetName() == o.now.name || strings.Contains(r.GetName(), o.was.name))
		})
	}) || len(selected) > 0 && c.mayRename(scope) || c.mentions(scope, "delete", "remove", "replace", "null", "local-config")
}

// selectedBy reports whether the object's source has the labels and annotations, which a layer may go on to change.
func (o origin) selectedBy(selector types.Selector) bool {
	source := yaml.NewRNode(o.source.Root)
	labelled, _ := source.MatchesLabelSelector(selector.LabelSelector)
	annotated, _ := source.MatchesAnnotationSelector(selector.AnnotationSelector)
	return o.entry == nil && labelled && annotated
}

// mayRename reports whether a build has anything that gives objects identities which contents cannot follow.
func (c *checker) mayRename(k *kustomize.Kustomization) bool {
	return c.mentions(k, "/metadata/name", "metadata.name", "allowNameChange", "allowKindChange", "/kind", "/apiVersion", "transformers:", "generators:") ||
		slices.ContainsFunc(k.Closure(), func(k *kustomize.Kustomization) bool {
			return k.IsComponent() && cmp.Or(document.GetFold(k.Resource.Root, "namePrefix"), document.GetFold(k.Resource.Root, "nameSuffix"), document.GetFold(k.Resource.Root, "namespace")) != nil
		})
}

// mentions reports whether any kustomization, patch or configuration of a build has one of the words.
func (c *checker) mentions(root *kustomize.Kustomization, words ...string) bool {
	has := func(data []byte) bool {
		// A namespace is not a name.
		if !slices.Contains(words, "metadata.namespace") {
			data = bytes.ReplaceAll(data, []byte("namespace"), nil)
		}
		return slices.ContainsFunc(words, func(word string) bool { return bytes.Contains(data, []byte(word)) })
	}
	return slices.ContainsFunc(root.Closure(), func(k *kustomize.Kustomization) bool {
		return has(k.Data) || slices.ContainsFunc(k.Links, func(link kustomize.Link) bool {
			return link.Base == nil && (link.Role == kustomization.Patch || link.Role == kustomization.Config) && has(c.graph.Read(link.File).Data)
		})
	})
}

// unmatched reports the targets that matched in none of the builds that judged them.
func (c *checker) unmatched() []finding.Finding {
	matched := map[*target]bool{}
	for _, u := range c.units {
		for t, verdict := range u.targets {
			matched[t] = matched[t] || verdict
		}
	}
	var findings []finding.Finding
	for t, verdict := range matched {
		if !verdict {
			findings = append(findings, t.owner.Resource.Locate(t.node, c.describeUnmatched(t)))
		}
	}
	return findings
}

func (c *checker) describeUnmatched(t *target) finding.Finding {
	if t.image != "" {
		f := Unmatched.New("no container has the image %q, so this entry changes nothing", t.image).WithHint("name the image as the manifests do, without its tag")
		c.eachImage(t.owner, func(image string) bool {
			name := regexp.MustCompile(`(:[\w.-]+)?(@.*)?$`).ReplaceAllString(image, "")
			if strings.HasSuffix(name, "/"+t.image) || finding.Nearest(t.image, []string{name}) != "" {
				f = f.WithHint("did you mean %q?", name).Propose(name)
			}
			return f.Proposed == ""
		})
		return f
	}
	var kinds, names []string
	for _, o := range c.contentsOf(t.owner) {
		if kinds = append(kinds, o.kind); t.selector.Kind == "" || t.selector.Kind == o.kind {
			names = append(names, o.before.name)
		}
	}
	f := Unmatched.New("this target matches no object, so kustomize skips its patch without a word").
		WithHint("every field must match whole, and patches run before this file's own prefix and namespace")
	if near := finding.Nearest(t.selector.Kind, kinds); near != "" && names == nil {
		f.Hint = "did you mean `kind: " + near + "`?"
	} else if near := finding.Nearest(t.selector.Name, names); near != "" && !slices.Contains(names, t.selector.Name) {
		f.Hint = "did you mean `name: " + near + "`?"
	}
	return f
}

package check

import (
	"cmp"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resmap"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kustomization"
	"github.com/krmpipe/krmpipe/pkg/kustomize"
)

// checkBuild builds a kustomization that no other uses, and judges its output.
func (c *checker) checkBuild(u *unit, root *kustomize.Kustomization) {
	closure := root.Closure()
	if slices.ContainsFunc(closure, func(k *kustomize.Kustomization) bool { return c.wired[k].broken }) {
		return
	}
	incomplete := slices.ContainsFunc(closure, func(k *kustomize.Kustomization) bool { return c.wired[k].incomplete })
	built, err := c.graph.Build(root, c.edits(root))
	if err != nil {
		u.findings = append(u.findings, c.explain(root, err, incomplete))
		return
	}
	u.resources = resourcesOf(built)
	findings := c.validate(u.resources, incomplete)
	for _, r := range u.resources {
		if n := r.Annotation(functionAnnotation); n != nil {
			findings = append(findings, r.Locate(n, function.ConfigApplied.New("%s configures a function, and is also in the build", r).
				WithHint("list it under transformers only, or add the annotation %s: \"true\"", document.LocalConfigAnnotation)))
		}
	}
	// Builds with variables go through envsubst, Flux or their like on their way.
	if soften(findings, namespacePlaceholder); incomplete {
		softenUnfinished(findings)
	} else {
		u.targets = c.matchTargets(root, built)
	}
	findings, open := forKubectl(findings, u.resources)
	if open != nil {
		u.findings = append(u.findings, root.Resource.Locate(nil, open.WithHint("apply with kubectl -n, or set `namespace:` here")))
	}
	t := tracer{checker: c, root: root, closure: closure, blamed: map[string]bool{}}
	for _, f := range findings {
		if f, ok := t.trace(f, u.resources[f.Index]); ok {
			u.findings = append(u.findings, f)
		}
	}
}

// resourcesOf returns the objects of a build, each with its place in that as its Index.
func resourcesOf(built resmap.ResMap) []*document.Resource {
	var asPrinted func(n *document.Node)
	// kustomize quotes what its own YAML 1.2 parser took for a string.
	asPrinted = func(n *document.Node) {
		if n.Tag = n.ShortTag(); n.Tag == "!!str" && document.TypeOf(n) == document.Boolean {
			n.Style = document.NewString(n.Value).Style
		}
		for _, child := range n.Content {
			asPrinted(child)
		}
	}
	file := &document.File{Name: "the build"}
	var resources []*document.Resource
	for i, r := range built.Resources() {
		asPrinted(r.YNode())
		resources = append(resources, &document.Resource{File: file, Root: r.YNode(), Index: i})
	}
	return resources
}

// explain places the error of a build in the innermost kustomization that fails by itself.
func (c *checker) explain(k *kustomize.Kustomization, err error, incomplete bool) finding.Finding {
	if limit, ok := errors.AsType[finding.Finding](err); ok {
		return limit
	}
	if unbuildable, ok := errors.AsType[kustomize.Unbuildable](err); ok || incomplete {
		return k.Resource.Locate(nil, NotChecked.New("this kustomization cannot be built without %s, so its objects are not checked", cmp.Or(unbuildable.Needs, "what is left out")).
			WithHint("pipe kustomize build into krmpipe check -"))
	}
	for _, base := range slices.Backward(k.Closure()[1:]) {
		// A base may fail alone on a var that only its overlay defines, so the causes must agree.
		if inner := c.wired[base].failure(); inner != nil && !base.IsComponent() && kustomize.Cause(inner) == kustomize.Cause(err) {
			k, err = base, inner
			break
		}
	}
	f := BuildFailed.New("kustomize cannot build this: %s", kustomize.Cause(err)).WithHint("run kustomize build %s to see all of its message", k.Dir)
	return c.placeFailure(k, f, err.Error())
}

// placeFailure finds the key, entry or object that kustomize's message is about.
func (c *checker) placeFailure(k *kustomize.Kustomization, f finding.Finding, message string) finding.Finding {
	root := k.Resource.Root
	if match := regexp.MustCompile(`unknown field "([^"]+)"|Go struct field \S*?(\w+) of type`).FindStringSubmatch(message); match != nil {
		if key := findKey(root, match[1]+match[2], match[2] != ""); key != nil {
			if near := finding.Nearest(key.Value, kustomization.Keys()); match[1] != "" && near != "" {
				f = f.WithHint("did you mean %q?", near).Propose(near)
			} else if match[2] != "" {
				f.Hint = "check its type; a number that is meant as text needs quotes"
			}
			return k.Resource.Locate(key, f)
		}
	}
	var best *document.Node
	for _, link := range k.Links {
		named := strings.Contains(message, "'"+link.Path+"'") || strings.Contains(message, `"`+link.Path+`"`) || strings.Contains(message, "/"+path.Base(link.File)+"'")
		if named && (best == nil || len(link.Path) > len(best.Value)) {
			best = link.Node
		}
	}
	for _, link := range k.Links {
		if best != nil || link.Base != nil || link.Role == kustomization.Data {
			continue
		}
		for _, r := range c.graph.Read(link.File).Resources {
			if r.Name() == "" && strings.Contains(message, "missing metadata.name") {
				return r.Locate(nil, f.WithHint("give the object a name"))
			}
			// kustomize spells an object as Kind.version.group/name.namespace.
			if strings.Contains(message, r.Kind()+".") && strings.Contains(message, "/"+r.Name()+".") && (link.Role == kustomization.Patch || !strings.Contains(message, "patch")) {
				return r.Locate(document.Get(r.Root, "metadata", "name"), f)
			}
		}
	}
	for _, field := range []string{"replacements", "replicas", "vars", "patchesJson6902", "patchesStrategicMerge", "patches"} {
		stem := strings.ToLower(field[:min(len(field)-1, len("patch"))])
		if key, _ := document.EntryFold(root, field); best == nil && key != nil && (strings.Contains(strings.ToLower(message), stem) || stem == "patch" && strings.Contains(message, "operation")) {
			best = key
		}
	}
	return k.Resource.Locate(best, f)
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

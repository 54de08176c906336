package flux

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A reference is a field of one of Flux's objects that it waits for.
type reference struct {
	from   *applied
	node   *document.Node
	field  string
	target id
	rule   finding.Rule
}

// referencesOf returns what an object cannot become ready without.
func referencesOf(a *applied) []reference {
	var all []reference
	add := func(rule finding.Rule, field string, n *document.Node, kind string) {
		if n != nil {
			target := refOf(a.Resource, n, kind)
			target.remote = a.by.remote
			all = append(all, reference{a, n, field, target, rule})
		}
	}
	switch kind := kinds.Of(a.Resource); kind {
	case kustomizationKind, releaseKind:
		for _, entry := range document.Items(spec(a.Resource, "dependsOn")) {
			add(DependencyMissing, "dependsOn", entry, kind.Kind)
		}
		add(SourceMissing, "sourceRef", cmp.Or(spec(a.Resource, "sourceRef"), spec(a.Resource, "chart", "spec", "sourceRef")), "")
		add(SourceMissing, "chartRef", spec(a.Resource, "chartRef"), "")
		for _, entry := range document.Items(spec(a.Resource, "postBuild", "substituteFrom")) {
			if !document.IsTrue(document.Get(entry, "optional")) {
				add(SourceMissing, "substituteFrom", entry, "")
			}
		}
	case kinds.GroupKind{Group: sourceGroup, Kind: "HelmChart"}:
		add(SourceMissing, "sourceRef", spec(a.Resource, "sourceRef"), "")
	case generatorKind:
		for _, entry := range document.Items(spec(a.Resource, "sources")) {
			add(SourceMissing, "sources", entry, "")
		}
	}
	return all
}

// checkReferences reports each reference to something that nothing in the cluster makes.
func (c *cluster) checkReferences() {
	made := c.madeInCluster()
	var missing []reference
	// askers holds the documents that ask for each missing object.
	askers := map[id]map[*document.Resource]bool{}
	for _, n := range c.nodes {
		for _, object := range n.set.Objects {
			// What a broken build lacks is likely just what its releases need.
			if n.set.Failed && kinds.Of(object) != kustomizationKind {
				continue
			}
			for _, ref := range referencesOf(&applied{object, n}) {
				if document.IsTrue(spec(object, "suspend")) || c.find(ref.target) != nil || made.has(ref.target) || !ref.target.isKnown() {
					continue
				}
				if askers[ref.target] == nil {
					askers[ref.target] = map[*document.Resource]bool{}
				}
				askers[ref.target][object.Origin.Source()], missing = true, append(missing, ref)
			}
		}
	}
	for _, ref := range missing {
		if f, ok := c.explainMissing(ref, made, len(askers[ref.target])); ok {
			ref.from.by.report(f)
		}
	}
}

func (i id) isKnown() bool {
	return i.kind != "" && i.name != "" && i.namespace != "" && !isUnknown(i.kind+i.namespace+i.name)
}

// explainMissing returns the finding for a missing target, with what was meant if anything shows
// that. It reports false where the target is likely made outside of the tree.
func (c *cluster) explainMissing(ref reference, made makings, askers int) (finding.Finding, bool) {
	from, target := ref.from, ref.target
	f := ref.rule.New("%s waits for ever, as its %s names the %s %s, which nothing in %s makes", from, ref.field, target.kind, target, c.dir).
		WithHint("add it, or correct the name").About(target.name)
	isProved := c.isWhole() && target.remote == ""
	if !isProved {
		f.Severity = finding.Warning
		f.Message = fmt.Sprintf("the %s of %s names the %s %s, which nothing here makes; unless something else does, it waits for ever", ref.field, from, target.kind, target)
	}
	_, name := document.Entry(ref.node, "name")
	candidates := c.candidates(made, target.remote)
	written := c.Beside(nil)(target.kind, target.name)

	// A Secret or a ConfigMap is often made by hand or by Terraform. Then many Kustomizations agree on its name, or a script has it.
	isData := target.kind == "Secret" || target.kind == "ConfigMap"
	if isData && c.renamed(target) == nil && c.NamedInScripts(from.Path, target.name) {
		return from.Locate(name, madeElsewhere(target)), true
	}
	if other, ok := first(candidates, func(i id) bool { return i.kind == target.kind && i.name == target.name }); ok {
		return from.Locate(name, inOtherNamespace(ref, other, f)), true
	}
	isOtherKind := func(i id) bool {
		return i.name == target.name && i.namespace == target.namespace && mayBeMistakenFor(i.kind, target.kind)
	}
	if other, ok := first(candidates, isOtherKind); ok && (isProved || len(written) == 0) {
		return from.Locate(name, ofOtherKind(ref, other, f)), true
	}
	if renamed := c.renamed(target); renamed != nil {
		return from.Locate(name, f.WithHint("the build renames it to %q; name that", renamed.Name()).WithGuess(from.SetEdit(name, renamed.Name()))), true
	}
	if near := nearestName(target, candidates); near != "" && len(written) == 0 && (!isData || askers == 1) {
		return from.Locate(name, f.WithHint("did you mean %q?", near).WithGuess(from.SetEdit(name, near))), true
	}
	switch {
	case len(written) > 0 && isProved && !isData && !c.isBootstrapped(ref):
		return from.Locate(name, f.WithHint("%s has it, but no Kustomization of this cluster applies that file", written[0].Path)), true
	case len(written) > 0:
		return f, false
	case askers > 1 && (isData || !isProved), c.isBootstrapped(ref) && askers > 1:
		return from.Locate(name, madeElsewhere(target)), true
	case isData:
		f.Severity = finding.Warning
	}
	return from.Locate(name, f), true
}

func madeElsewhere(target id) finding.Finding {
	return function.Unchecked("outside object", target.kind+" "+target.String(), "the %s %s is not in the repository, and is taken to be made in another way", target.kind, target)
}

// isBootstrapped reports the source of one of the cluster's first Kustomizations, which must be there before they are.
func (c *cluster) isBootstrapped(ref reference) bool {
	return ref.field == "sourceRef" && kinds.Of(ref.from.Resource) == kustomizationKind && ref.from.by == c.nodes[0]
}

func inOtherNamespace(ref reference, other id, f finding.Finding) finding.Finding {
	if ref.field == "substituteFrom" {
		// Something may copy it there.
		f.Severity = finding.Warning
		return f.WithHint("it is in %q, and Flux looks only in the Kustomization's own namespace", other.namespace)
	}
	return f.WithHint("it is in %q; write `namespace: %s` here", other.namespace, other.namespace).WithGuess(ref.from.SetEdit(ref.node, other.namespace, "namespace"))
}

func ofOtherKind(ref reference, other id, f finding.Finding) finding.Finding {
	if ref.field == "dependsOn" {
		return f.WithHint("that is a %s, and a %s can depend only on another %[2]s", other.kind, ref.target.kind)
	}
	return f.WithHint("that is a %s; write `kind: %[1]s`", other.kind).WithGuess(ref.from.SetEdit(ref.node, other.kind, "kind"))
}

func mayBeMistakenFor(kind, other string) bool {
	for _, family := range [][]string{
		{"Kustomization", "HelmRelease"}, {"ConfigMap", "Secret"}, {"GitRepository", "OCIRepository", "HelmRepository", "Bucket", "HelmChart", "ExternalArtifact"},
	} {
		if slices.Contains(family, kind) && slices.Contains(family, other) {
			return true
		}
	}
	return false
}

func first(ids []id, fits func(id) bool) (id, bool) {
	if i := slices.IndexFunc(ids, fits); i >= 0 {
		return ids[i], true
	}
	return id{}, false
}

// candidates returns all that a reference could have meant.
func (c *cluster) candidates(made makings, remote string) []id {
	all := slices.Clone(made.objects)
	for _, n := range c.nodes {
		for _, object := range n.set.Objects {
			if strings.HasSuffix(object.Group(), groupSuffix) || object.Kind() == "ConfigMap" || object.Kind() == "Secret" {
				all = append(all, (&applied{object, n}).id())
			}
		}
	}
	return slices.DeleteFunc(all, func(i id) bool { return i.remote != remote })
}

// renamed returns the object that had the target's name before a prefix, a suffix or a hash, or nil.
func (c *cluster) renamed(target id) *applied {
	for _, a := range c.byKind[target.kind] {
		if a.WrittenName() == target.name && a.Name() != target.name && a.by.remote == target.remote && (target.namespace == "" || a.Namespace() == target.namespace) {
			return a
		}
	}
	return nil
}

// nearestName returns the name that the target's is likely a slip for, in its own namespace first.
func nearestName(target id, candidates []id) string {
	var here, elsewhere []string
	for _, i := range candidates {
		if i.kind == target.kind && i.namespace == target.namespace {
			here = append(here, i.name)
		} else if i.kind == target.kind {
			elsewhere = append(elsewhere, i.name)
		}
	}
	return cmp.Or(finding.Nearest(target.name, here), finding.Nearest(target.name, elsewhere))
}

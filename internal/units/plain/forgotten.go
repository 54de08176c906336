package plain

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"sync"

	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// Forgotten is the rule of a manifest that the kustomization in its folder leaves out.
var Forgotten = finding.Rule{ID: "file-forgotten", Severity: finding.Warning, Summary: "A whole object lies beside a kustomization that never mentions it."}

// A listing is what a kustomization builds, read from its files with no build.
type listing struct {
	*kustomize.Kustomization
	stock *index.Stock
	// wanted holds the kinds and names that its objects refer to.
	wanted map[[2]string]bool
	// names and namespaces hold those of its objects.
	names, namespaces map[string]bool
	// texts holds what may mention a file: the kustomization, the configuration of its plugins and the folder's README.
	texts [][]byte
}

// forgottenIn returns, by file, the findings for the unclaimed files in a kustomization's folder.
func forgottenIn(s *units.Survey, k *kustomize.Kustomization, unclaimed []string, unlisted map[string]int) map[string][]finding.Finding {
	// So many in one folder are a collection of alternatives, and so many of one name a habit.
	const several = 4
	l, forgotten := newListing(s, k), map[string][]finding.Finding{}
	for _, name := range unclaimed {
		if unlisted[path.Base(name)] >= several {
			continue
		}
		if found := l.checkForgotten(s, s.Read(name)); found != nil {
			forgotten[name] = found
		}
	}
	if len(forgotten) >= several {
		return nil
	}
	return forgotten
}

func newListing(s *units.Survey, k *kustomize.Kustomization) *listing {
	l := &listing{Kustomization: k, wanted: map[[2]string]bool{}, names: map[string]bool{}, namespaces: map[string]bool{}, texts: [][]byte{k.Data}}
	if readme := path.Join(k.Dir, "README.md"); s.Readable("", readme) {
		text, _, _ := tree.ReadBytes(s.FS, readme) // most folders have none
		l.texts = append(l.texts, text)
	}
	var resources []*document.Resource
	for _, each := range k.Closure() {
		resources = append(resources, each.Resources...)
		for _, link := range each.Links {
			switch link.Role {
			case kustomization.Resource:
				resources = append(resources, s.Graph.Read(each, link).Resources...)
			case kustomization.Config:
				l.texts = append(l.texts, s.Graph.Read(each, link).Data)
			}
		}
	}
	x := index.New(resources, index.Options{})
	for _, r := range x.Objects() {
		l.names[r.Name()], l.namespaces[x.EntryOf(r).Namespace] = true, true
		for _, need := range x.Needs(r) {
			l.wanted[[2]string{need.Target.Kind, need.Target.Name}] = true
		}
	}
	l.stock = x.Stock()
	return l
}

func (l *listing) leadsTo(destination kustomize.Destination) bool {
	return slices.ContainsFunc(l.Links, func(link kustomize.Link) bool { return link.Leads == destination })
}

// keptAside matches the names of files that are meant to be read or copied. The last are roles that kubebuilder scaffolds for users.
var keptAside = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[._]|(^|[-_.])(examples?|samples?|templates?|tests?|debug|old|bak|disabled|unused)[-_.]|_(editor|viewer|admin)_role\.`)
})

// checkForgotten judges a file in the kustomization's folder that nothing claims.
func (l *listing) checkForgotten(s *units.Survey, file *tree.File) []finding.Finding {
	name := path.Base(file.Path)
	isMentioned := slices.ContainsFunc(l.texts, func(text []byte) bool { return bytes.Contains(text, []byte(name)) })
	isSample := keptAside().MatchString(name) || slices.Contains([]string{"examples", "samples"}, path.Base(l.Dir))
	// An entry that names no file is likely a slip for this one, and is reported itself.
	if l.Resource == nil || l.leadsTo(kustomize.ToNothing) || isMentioned || isFragment(file) || isSample {
		return nil
	}
	x := index.New(file.Resources, index.Options{})
	// A second copy of what the build has is an alternative, a patch or the build's own output.
	isBuilt := func(r *document.Resource) bool { return len(l.stock.Anywhere(index.IDOf(r))) > 0 }
	i := slices.IndexFunc(x.Objects(), func(r *document.Resource) bool { return !configuresTool(r) && l.belongs(x, r) })
	if i < 0 || slices.ContainsFunc(x.Objects(), isBuilt) || s.NamedInScripts(file.Path, name) {
		return nil
	}
	r := x.Objects()[i]
	return []finding.Finding{r.Locate(nil, Forgotten.New("%s is never applied, since %s does not list its file", r, l.Path).
		WithHint("add %s to its resources; or delete the file, or name it there in a comment", name).About(name))}
}

// belongs reports whether an object looks like a part of the build, and not like something that
// is applied by hand or is switched off.
func (l *listing) belongs(x *index.Index, r *document.Resource) bool {
	switch kind := kinds.Of(r); {
	case isApplier(kind), kind.Kind == "Job", kind.Kind == "Pod", kind == index.Secret && document.Get(r.Root, "sops") == nil:
		return false
	case l.names[r.Name()] && kind != index.Namespace:
		return true
	case kind == index.Secret:
	case kinds.Builtin(kind) && l.wouldTake(r):
		return true
	}
	isWanted := func(id index.ID) bool { return l.wanted[[2]string{id.Kind, id.Name}] && len(l.stock.Anywhere(id)) == 0 }
	return slices.ContainsFunc(append(index.Made(r, ""), index.IDOf(r)), isWanted) ||
		slices.ContainsFunc(x.Needs(r), func(need index.Need) bool { return !need.Guessed && len(l.stock.Anywhere(need.Target)) > 0 })
}

// wouldTake reports whether the build has a place for an object that nothing in it is tied to.
func (l *listing) wouldTake(r *document.Resource) bool {
	// What kustomize cannot build here may be what the file is a copy of.
	if l.View.Get(kustomization.HelmCharts) != nil || l.leadsTo(kustomize.ToRemote) {
		return false
	}
	return r.Namespace() == "" || l.namespaces[r.Namespace()] || l.View.Text(kustomization.Namespace) != ""
}

// isApplier reports the kinds that apply a folder, and that are often kept in it to be applied by hand.
func isApplier(kind kinds.GroupKind) bool {
	return kind.Kind == "Kustomization" || kind.Kind == "Application" || kind.Kind == "ApplicationSet"
}

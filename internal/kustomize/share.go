package kustomize

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/kio"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
)

// kustomize builds a base again for each of its users. Here it builds a base that several use once,
// and is stopped before it adds hashes and follows names, which only the whole build can do. In
// place of the base, each user then gets an empty kustomization whose seal puts those objects in.

// A sharedBase is what a base hands to its user. Its objects still have kustomize's own notes, such as their earlier names.
type sharedBase struct {
	Build
	holdsSecret bool
}

// errSealed ends the build of a shared base.
var errSealed = errors.New("the base is built")

// sharedBases builds, or finds built, the outermost bases of k that are shared.
func (g *Graph) sharedBases(k *Kustomization) map[*Kustomization]*sharedBase {
	shared, seen := map[*Kustomization]*sharedBase{}, map[*Kustomization]bool{}
	var visit func(user *Kustomization)
	visit = func(user *Kustomization) {
		for _, link := range user.Links {
			base := link.Base
			if base == nil || link.Leads != ToFolder || link.Role != kustomization.Resource || seen[base] {
				continue
			}
			seen[base] = true
			if built := g.share(base); built != nil {
				shared[base] = built
			} else {
				visit(base)
			}
		}
	}
	visit(k)
	return shared
}

// share returns nil for a base that each user is to build. That includes one that fails alone,
// since its failure is then told as a part of the user's build.
func (g *Graph) share(base *Kustomization) *sharedBase {
	// The first draft only takes the place of the file that it is made of.
	if len(base.Users)+max(base.drafts-1, 0) < 2 || base.IsComponent() {
		return nil
	}
	once, _ := g.shared.LoadOrStore(base, sync.OnceValue(func() *sharedBase {
		closure := base.Closure()
		// Only the kustomization at the top of a build decides on buildMetadata.
		if slices.ContainsFunc(closure, g.dependsOnUser) || onlyLists(base) || base.View.Has(kustomization.BuildMetadata) {
			return nil
		}
		r := g.newRecording(base, closure, partly(closure))
		r.shared, r.isShared = g.sharedBases(base), true
		if _, err := r.run(); !errors.Is(err, errSealed) || r.aliasGrowth+r.replacementGrowth > 0 {
			return nil
		}
		r.forget()
		return &sharedBase{r.Build, r.holdsSecret}
	}))
	return once.(func() *sharedBase)()
}

// onlyLists reports a base that does no work that is worth sharing.
func onlyLists(k *Kustomization) bool {
	for _, fields := range fieldsOf {
		if k.View.Has(fields...) {
			return false
		}
	}
	return len(k.Closure()) == 1
}

// dependsOnUser reports a kustomization that hands its user more than objects and configurations, or that runs a program.
func (g *Graph) dependsOnUser(k *Kustomization) bool {
	return k.View.Has(kustomization.Vars, kustomization.CRDs, kustomization.Validators) || k.inspect().runsPrograms ||
		slices.ContainsFunc(k.Links, func(link Link) bool {
			return link.Field.ListsPlugins() && link.Base != nil || link.Field == kustomization.Configurations && g.remotes[link.Path] != nil
		})
}

// maySharePartsOf reports whether the bases of a build are the same in it as they are alone.
func (g *Graph) maySharePartsOf(k *Kustomization, closure []*Kustomization) bool {
	return !k.View.Has(kustomization.BuildMetadata) && !g.leadsBack(k, nil) &&
		!slices.ContainsFunc(closure, func(each *Kustomization) bool { return each.View.Has(kustomization.OpenAPI) })
}

// leadsBack reports what kustomize takes for a cycle: a base whose folder holds that of a user.
func (g *Graph) leadsBack(k *Kustomization, users []string) bool {
	dir := g.Repository.Real(k.Dir)
	for _, user := range users {
		if user == dir || strings.HasPrefix(user, strings.TrimSuffix(dir, string(filepath.Separator))+string(filepath.Separator)) {
			return true
		}
	}
	users = append(users, dir)
	return slices.ContainsFunc(k.Links, func(link Link) bool {
		return link.Leads == ToFolder && link.Base != nil && g.leadsBack(link.Base, users)
	})
}

// standInFor returns the kustomization that takes the place of a shared base, before its seal.
func (r *recording) standInFor(base *Kustomization) types.Kustomization {
	var standIn types.Kustomization
	for _, each := range base.Closure() {
		for _, link := range each.Links {
			if link.Field != kustomization.Configurations {
				continue
			}
			dir := r.graph.Repository.Real(each.Dir)
			standIn.Configurations = append(standIn.Configurations, filepath.Join(dir, link.Path))
			// The layer says on whose behalf the file is read.
			r.layers[dir] = &layer{Kustomization: each, steps: map[string]int{}}
		}
	}
	return standIn
}

// handOver ends the build of a shared base.
func (r *recording) handOver(objects resmap.ResMap) error {
	for _, res := range objects.Resources() {
		o := r.recordOf(res)
		o.Follow(res.YNode(), nil)
		r.Objects = append(r.Objects, o.Resource())
	}
	return errSealed
}

// takeOver gives a build the objects of a shared base, and all that was recorded of them.
func (r *recording) takeOver(base *sharedBase, objects resmap.ResMap) error {
	r.Matches, r.Gaps = append(r.Matches, base.Matches...), append(r.Gaps, base.Gaps...)
	r.Secrets, r.holdsSecret = append(r.Secrets, base.Secrets...), r.holdsSecret || base.holdsSecret
	r.LacksObjects, r.LacksSteps = r.LacksObjects || base.LacksObjects, r.LacksSteps || base.LacksSteps
	// Append would compare each object with all before it, which the base's own build has done.
	err := objects.ApplyFilter(kio.FilterFunc(func(nodes []*kyaml.RNode) ([]*kyaml.RNode, error) {
		for _, built := range base.Objects {
			nodes = append(nodes, kyaml.NewRNode(r.liveCopy(built.Root)))
		}
		return nodes, nil
	}))
	for i, res := range objects.Resources() {
		built := base.Objects[i]
		r.objects[res] = r.newObject(built)
		r.latest[identity{kind: built.Kind(), name: built.WrittenName()}] = r.objects[res]
	}
	return err
}

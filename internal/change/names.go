package change

import (
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// Names returns the words by which other units may name an object that has gone, or that offers
// them something else than it did. Flux's units are checked as a whole cluster. So there an object
// counts too if it is new, as another unit may apply it already, or if it needs something else.
func Names(before, after *State) []string {
	changed := before.Without(after)
	inCluster := after.Target.Applier == function.Flux
	for _, r := range after.Applied() {
		switch old := before.Get(after.ID(r)); {
		case old == nil && (inCluster || kinds.Of(r) == crdKind),
			old != nil && !offersSame(old, r),
			old != nil && inCluster && !slices.EqualFunc(before.Needs(old), after.Needs(r), sameNeed):
			changed = append(changed, r)
		}
	}
	var names []string
	for _, r := range changed {
		if kinds.Of(r) == crdKind {
			names = append(names, document.Text(r.Root, "spec", "group")+"/")
		} else if r.WrittenName() != "" {
			names = append(names, r.WrittenName(), r.Name())
		}
	}
	return names
}

func sameNeed(a, b index.Need) bool {
	return a.Target == b.Target && a.Soft == b.Soft && slices.EqualFunc(a.Parts, b.Parts, func(a, b index.Part) bool { return a.Sort == b.Sort && a.Name == b.Name })
}

func offersSame(before, after *document.Resource) bool {
	same := func(keys ...string) bool {
		return document.Equal(document.Get(before.Root, keys...), document.Get(after.Root, keys...))
	}
	switch kind := kinds.Of(after); {
	case kind == crdKind, kind == serviceKind:
		return same("spec")
	case kind == configMapKind, kind == secretKind:
		had, has := contentOf(before), contentOf(after)
		for key := range had {
			if has[key] == nil {
				return false
			}
		}
	case strings.HasSuffix(kind.Group, ".fluxcd.io"):
		return same("spec", "dependsOn")
	}
	return true
}

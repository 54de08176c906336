package validatereferences

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

func (v *validator) renamed(ref reference) *clue {
	renamed := slices.DeleteFunc(v.own.Renamed(ref.Target), func(e index.Entry) bool { return !ref.isIntended(e) || v.namesToo(ref, e) })
	if meant, ok := first(renamed, func(e index.Entry) bool { return wasWith(ref.Target, e) }); ok {
		return renamedHere(ref, meant)
	}
	if meant, ok := first(renamed, func(e index.Entry) bool { return ref.Local && isGenerated(e) && !v.used[useOf(e)] }); ok {
		return misplaced(ref, meant)
	}
	if meant, ok := first(stock(v.Target.Rest.Cluster).Renamed(ref.Target), func(e index.Entry) bool { return e.Namespace == ref.Target.Namespace && ref.isIntended(e) }); ok {
		f := ruleRenamed.New("%s, which another build renames to %q%s", ref, meant.Name, ref.outcome()).
			WithHint("kustomize follows a rename only within one build; write %q", meant.Name)
		if isGenerated(meant) {
			f = f.WithHint("kustomize follows a hash only within one build; give the generator `options: {disableNameSuffixHash: true}`")
		}
		return &clue{f, meant, true}
	}
	if meant, ok := first(v.unusedPeers(ref.Target), func(e index.Entry) bool { return looksRenamed(ref, e) }); ok && !v.mayBeMade(ref) {
		c := renamedHere(ref, meant)
		c.conclusive = false
		return c
	}
	return nil
}

// namesToo reports whether a route names the renamed Service as well. The old name is then that
// of another build's, as when a canary shares the traffic with it.
func (v *validator) namesToo(ref reference, renamed index.Entry) bool {
	return renamed.GroupKind == index.Service && slices.ContainsFunc(v.Index().Needs(ref.from), func(need index.Need) bool {
		return need.Target.GroupKind == index.Service && need.Target.Name == renamed.Name
	})
}

// hash matches what kustomize appends to the name of a generated object.
var hash = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`-[bcdfghkmt2456789]{10}$`) })

// looksRenamed judges an object that was built elsewhere. It has the name with a hash, or with a
// prefix and a suffix that the referring object has too.
func looksRenamed(ref reference, e index.Entry) bool {
	if e.Source.Origin != nil || e.Name != e.Source.Name() || !ref.isIntended(e) || !index.HasWords(e.Name, ref.Target.Name) {
		return false
	}
	prefix, suffix, _ := strings.Cut(hash().ReplaceAllString(e.Name, ""), ref.Target.Name)
	return strings.HasPrefix(ref.from.Name(), prefix) && strings.HasSuffix(ref.from.Name(), suffix)
}

// wasWith reports whether an entry is in the target's namespace, or was before its build.
func wasWith(target index.ID, e index.Entry) bool {
	if target.SharesNamespace(e.ID) {
		return true
	}
	return e.Source.Origin != nil && !isGenerated(e) && e.Source.Origin.Source().Namespace() == target.Namespace
}

func renamedHere(ref reference, meant index.Entry) *clue {
	f := ruleRenamed.New("%s, which the build renames to %q%s", ref, meant.Name, ref.outcome()).
		WithHint("%s", index.FollowHint(ref.from, ref.NameNode, ref.Target.Name, meant.Source))
	if own := ref.from.Namespace(); ref.Node == nil && ref.Target.Namespace != "" && own != meant.Source.Namespace() && isGenerated(meant) {
		f = f.WithHint("kustomize follows a rename only within one namespace; give the generator `namespace: %s`", ref.Target.Namespace)
	}
	return &clue{f, meant, true}
}

// checkTexts reports the names that a rename left behind within text, such as that of a Service
// in a host name. check-wait-for does so for the annotations of kpt.
func (v *validator) checkTexts() {
	isRenamed := func(r *document.Resource) bool {
		return r.Origin != nil && r.WrittenName() != r.Name() && kinds.Of(r) != index.ConfigMap && kinds.Of(r) != index.Secret
	}
	if !slices.ContainsFunc(v.Objects(), isRenamed) {
		return
	}
	for _, r := range v.Objects() {
		// No part of a Secret's value goes into a finding.
		if kinds.Of(r) == index.Secret {
			continue
		}
		for _, text := range v.Index().References(r) {
			n := document.Resolve(text.Node)
			if text.Holder != nil || text.Target.Name == "" || n == r.Annotation(index.DependsOnAnnotation) || n == r.Annotation(index.MutationAnnotation) {
				continue
			}
			ref := reference{r, index.Need{Reference: text, Soft: true}}
			ref.NameNode = text.Node
			if meant, ok := first(v.own.Renamed(text.Target), func(e index.Entry) bool { return wasWith(text.Target, e) }); ok && !v.resolve(ref) {
				v.Report(r, text.Node, renamedHere(ref, meant).About(text.Target.Name))
			}
		}
	}
}

package rules

import (
	"regexp"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// This file knows what an object may still gain on its way to the cluster.

// placeholder matches what people leave for envsubst, sed or a template engine to fill in:
// $NAME, ${NAME}, $(NAME), {{ name }}, {name}, <name>, [NAME], %NAME%, @NAME@, __NAME__ and TWO_WORDS.
var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$[{(A-Za-z_]|\{\{|\{[\w.-]+\}|<[^<>]+>|\[[A-Z_-]+\]|%[\w-]+%|@[\w.-]+@|__\w+__|\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b`)
})

// Pending reports whether n gets its value only later: from SOPS, a variable, a template or an
// apply-time mutation. It is slow, so ask only about a value that would otherwise be a fault.
func (o *Object) Pending(n *document.Node) bool {
	target, text := o.Pass.Target, document.Text(n)
	switch {
	case document.TypeOf(n) == document.Map:
		return target.FillsPlaceholders() && kinds.PlaceholderNode(n)
	case strings.HasPrefix(text, "ENC["):
		return true
	case target.Variables && strings.Contains(text, "${"):
		return true
	case o.Origin == nil && strings.Contains(text, "$("): // kustomize fills in its vars last
		return true
	case target.Open() && placeholder().MatchString(text):
		return true
	case n != nil && strings.Contains(document.Resolve(n).LineComment, "kpt-set:") && placeholder().MatchString(text):
		return true // a blueprint's setter, which its user has yet to set
	}
	return o.mutatedAtApply(n)
}

// mutatedAtApply reports whether the target of an apply-time mutation ends in the key of n.
func (o *Object) mutatedAtApply(n *document.Node) bool {
	text := document.Text(o.Annotation("config.kubernetes.io/apply-time-mutation"))
	if text == "" || n == nil || len(document.Resolve(n).Content) > 0 {
		return false
	}
	keys := keysOf(o.pathOf(n))
	mutations, _ := document.ParseValue(text)
	for _, mutation := range document.Items(mutations) {
		if len(keys) > 0 && strings.Contains(document.Text(mutation, "targetPath"), keys[len(keys)-1]) {
			return true
		}
	}
	return false
}

// Fragment reports whether the object need not be complete: it is merged into a live object, or
// a kustomization that has not run yet may add to it.
func (o *Object) Fragment() bool {
	return strings.EqualFold(document.Text(o.Annotation("kustomize.toolkit.fluxcd.io/ssa")), "merge") ||
		strings.Contains(document.Text(o.Annotation("argocd.argoproj.io/sync-options")), "ServerSideApply=true") ||
		o.Pass.Index().Layers().Role(o.Resource) == kustomization.Resource
}

// IsEnvelope reports whether a key at the top of the object is taken off before the apply, as SOPS's is.
func (o *Object) IsEnvelope(key *document.Node) bool {
	sops, _ := document.Entry(o.Root, "sops")
	return sops == key
}

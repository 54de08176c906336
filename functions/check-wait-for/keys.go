package checkwaitfor

import (
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/index"
)

const (
	waitFor         = "pulumi.com/waitFor"
	skipAwait       = "pulumi.com/skipAwait"
	timeoutSeconds  = "pulumi.com/timeoutSeconds"
	deletionPolicy  = "pulumi.com/deletionPropagationPolicy"
	replaceUnready  = "pulumi.com/replaceUnready"
	patchForce      = "pulumi.com/patchForce"
	autonamed       = "pulumi.com/autonamed"
	helmHook        = "helm.sh/hook"
	helmWeight      = "helm.sh/hook-weight"
	helmDeletion    = "helm.sh/hook-delete-policy"
	argoHook        = "argocd.argoproj.io/hook"
	argoWave        = "argocd.argoproj.io/sync-wave"
	argoDeletion    = "argocd.argoproj.io/hook-delete-policy"
	patchFieldOwner = "pulumi.com/patchFieldManager"
)

var knownKeys = [...]string{
	waitFor, skipAwait, timeoutSeconds, deletionPolicy, replaceUnready, patchForce, patchFieldOwner, autonamed,
	helmHook, helmWeight, helmDeletion, argoHook, argoWave, argoDeletion,
	index.DependsOnAnnotation, index.MutationAnnotation,
}

func (c *checker) checkKeys(o *object) {
	for key := range document.Fields(o.annotations) {
		meant, seen := c.intended[key.Value]
		if !seen {
			meant = intendedKey(key.Value)
			c.intended[key.Value] = meant
		}
		if meant != "" {
			c.Report(o.Resource, key, respelt(ruleIgnored.New("%s has the annotation %q, which no applier reads", o, key.Value), meant))
		}
	}
}

// intendedKey returns the known key that key is a misspelling of, or "". The owner and the
// name must each be close, as other tools have names such as depends-on under their own domains.
func intendedKey(key string) string {
	owner, name, _ := strings.Cut(strings.Replace(key, "config.k8s.io/", "config.kubernetes.io/", 1), "/")
	resembles := func(a, b string) bool { return a == b || finding.Nearest(a, []string{b}) != "" }
	meant := ""
	for _, known := range knownKeys {
		if key == known {
			return ""
		}
		knownOwner, knownName, _ := strings.Cut(known, "/")
		if resembles(owner, knownOwner) && (resembles(name, knownName) || known == timeoutSeconds && strings.EqualFold(name, "timeout")) {
			meant = known
		}
	}
	return meant
}

package checkwaitfor

import (
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/cliutils"
	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/hooks"
	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/pulumi"
	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

var knownKeys = slices.Concat(pulumi.Keys(), hooks.Appliers{Helm: true, Argo: true}.Keys(), cliutils.Keys())

// checkKeys reports annotations that are misspellings of one that an applier reads.
func checkKeys(pass *function.Pass, appliers appliers) {
	intended := map[string]string{}
	for _, r := range pass.Objects() {
		annotations := document.Get(r.Root, "metadata", "annotations")
		for key := range document.Fields(annotations) {
			meant, seen := intended[key.Value]
			if !seen {
				meant = intendedKey(key.Value)
				intended[key.Value] = meant
			}
			if meant == "" || !appliers.reads(meant) {
				continue
			}
			f := rules.Suggest(rules.Ignored.New("%s has the annotation %q, which no applier reads", r, key.Value), meant)
			if document.Get(annotations, meant) == nil {
				f = f.WithGuess(r.RenameEdit(key, meant))
			}
			pass.Report(r, key, f)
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
		if resembles(owner, knownOwner) && (resembles(name, knownName) || known == pulumi.TimeoutSeconds && strings.EqualFold(name, "timeout")) {
			meant = known
		}
	}
	return meant
}

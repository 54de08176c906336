package argocd

import (
	"regexp"
	"slices"
	"sync"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
)

const noRestrictions = "LoadRestrictionsNone"

var (
	// optionsKey matches the setting's name in argocd-cm, in the ArgoCD resource, and at the end of a JSON patch's path.
	optionsKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|/)(kustomize\.?)?[bB]uildOptions(\.[\w.]+)?$`) })
	liftFlag   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`--load[-_]restrictor[=\s]+["']?` + noRestrictions) })
	// optionsLine matches a generator's literal, or a line of its env file.
	optionsLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^\s*kustomize\.buildOptions[\w.]*=.*` + liftFlag().String())
	})
)

// liftsRestrictor reports whether the repository tells Argo CD to run kustomize with its load
// restrictor off. It goes by the setting's name, since that may be in a ConfigMap, a generator, a
// patch, an ArgoCD resource or a chart's values.
func liftsRestrictor(s *units.Survey) bool {
	for _, k := range s.Graph.All {
		for _, link := range k.Links {
			if link.Field == kustomization.ConfigMapGenerator && generatesArgoSettings(k.View) && optionsLine().Match(s.Graph.Read(k, link).Data) {
				return true
			}
		}
	}
	return slices.ContainsFunc(s.Mentioning(noRestrictions), func(file *tree.File) bool { return liftedInText(file.Data) })
}

func generatesArgoSettings(k kustomization.View) bool {
	return slices.ContainsFunc(k.Items(kustomization.ConfigMapGenerator), func(n *document.Node) bool { return document.Text(n, "name") == "argocd-cm" })
}

func liftedInText(text []byte) bool {
	file, err := document.Parse("", text)
	if err != nil {
		return false
	}
	for n := range document.Nodes(document.NewList(file.Roots...)) {
		if optionsKey().MatchString(document.Text(n, "path")) && liftFlag().MatchString(document.Text(n, "value")) || optionsLine().MatchString(n.Value) {
			return true
		}
		for key, value := range document.Fields(n) {
			// A patch, or a chart's values, may be YAML inside a string.
			text := document.Text(value)
			if liftFlag().MatchString(text) && (optionsKey().MatchString(key.Value) || liftedInText([]byte(text))) {
				return true
			}
		}
	}
	return false
}

package argocd

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/internal/units/argocd/appset"
	"github.com/krmpipe/krmpipe/internal/units/argocd/template"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// A source is one place that an Application takes objects from.
type source struct {
	appset.Application
	node                 *document.Node
	url, revision, chart string
	// path has [template.Unknown] for each placeholder.
	path string
}

// sourcesOf returns the sources that give objects, which one that only lends its files does not.
func sourcesOf(app appset.Application) []source {
	spec := document.Get(app.Root, "spec")
	nodes := document.Items(spec, "sources")
	if dry := document.Get(spec, "sourceHydrator", "drySource"); dry != nil {
		nodes = []*document.Node{dry}
	} else if len(nodes) == 0 {
		nodes = []*document.Node{document.Get(spec, "source")}
	}
	var all []source
	for _, n := range nodes {
		s := source{Application: app, node: document.Resolve(n), url: document.Text(n, "repoURL"), revision: document.Text(n, "targetRevision"), chart: document.Text(n, "chart")}
		s.path = placeholder().ReplaceAllString(document.Text(n, "path"), template.Unknown)
		// No template fills in an Application of its own, so some other tool must.
		if app.Object.Kind() == "Application" {
			s.path = directive().ReplaceAllString(s.path, template.Unknown)
		}
		if s.url != "" && s.path+s.chart != "" {
			all = append(all, s)
		}
	}
	return all
}

var (
	// placeholder matches what a script or a reader is to fill in. Go's <no value> has a space, and is a fault.
	placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[^}]*\}|\$\(?\w+\)?|<[\w.:/#-]+>|__[A-Z_]+__`) })
	directive   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\{\{.*?\}\}`) })
)

// isFilled reports whether a value is known here.
func isFilled(text string) bool {
	return !strings.ContainsAny(text, "{<"+template.Unknown) && !placeholder().MatchString(text)
}

// followsCheckout reports whether a revision is the branch that a check is most likely run for.
func followsCheckout(revision string) bool {
	return slices.Contains([]string{"", "HEAD", "main", "master", "trunk"}, strings.TrimPrefix(revision, "refs/heads/"))
}

// shown returns a text with a star for what is unknown.
func shown(text string) string { return strings.ReplaceAll(text, template.Unknown, "*") }

// isBlank reports whether some options say nothing, in which case Argo CD drops them.
func isBlank(options *document.Node) bool {
	for _, value := range document.Fields(options) {
		if !isBlank(document.Resolve(value)) {
			return false
		}
	}
	return len(document.Items(options)) == 0 && slices.Contains([]string{"", "false"}, document.Text(options))
}

package argocd

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/internal/units/argocd/appset"
	"github.com/krmpipe/krmpipe/internal/units/argocd/template"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// sampleFolders hold Applications to copy from, whose paths need not be this repository's.
var sampleFolders = strings.Fields(`example examples sample samples doc docs`)

// A miss is a path that leads nowhere. How sure that is can be told only once all Applications are known.
type miss struct {
	finding.Finding
	holder *part
	// conditional is set if only the cluster knows whether the path is asked for, and unproved if
	// the Application may not be applied as it was read: it is a sample, or its build failed.
	conditional, unproved bool
	// near is the folder that it is most likely a misspelling of, or "".
	near string
}

// report gives the survey what there is to say of the Applications.
func (w *walk) report() {
	for _, m := range w.misses {
		// A set often lists the clusters of all environments, and a retired Application is often
		// kept. That a folder of nearly the name is left unused tells a misspelling from those.
		misspelt := m.near != "" && !w.reached[m.near]
		if misspelt || !m.conditional && !m.unproved {
			w.findings[m.holder] = append(w.findings[m.holder], m.Finding)
		}
	}
	for _, p := range w.followed {
		w.Findings = append(w.Findings, w.findings[p]...)
	}
}

func (w *walk) missingPath(s source, c *checkout) {
	name := shown(s.path)
	if w.InAbsentSubmodule(path.Join(c.top, name)) {
		w.note(s.Trail, s.node, units.SubmoduleGap(name))
		return
	}
	f := units.PathMissing.New("%s names the path %q, which is not a folder of this repository, so Argo CD cannot sync it", s.Object, name)
	if name != s.path {
		f = units.PathMissing.New("%s names a path of the form %q, which fits no folder of this repository", s.Object, name)
		f.Severity = finding.Warning
	}
	f = f.WithHint("give the path from the top of the repository, with no slash before it")
	w.record(s, c.top, document.Get(s.node, "path"), name, f)
}

func (w *walk) missingComponent(s source, n *document.Node, dir string) {
	f := units.PathMissing.New("%s names the component %q, which does not exist, so Argo CD cannot build %s", s.Object, document.Text(n), dir).
		WithHint("give the path from %s, or set ignoreMissingComponents", dir)
	// A folder that only fits the path may be applied by nothing.
	s.Conditional = s.Conditional || strings.Contains(s.path, template.Unknown)
	w.record(s, dir, n, document.Text(n), f)
}

func (w *walk) noKustomization(s source, dir string) {
	f := units.PathMissing.New("%s has options for kustomize, but %s has no kustomization, so Argo CD cannot build it", s.Object, dir).
		WithHint("add a kustomization.yaml there, or remove the options").About(dir)
	holder, written := s.Written(document.Get(s.node, "path"))
	s.Conditional = s.Conditional || strings.Contains(s.path, template.Unknown)
	w.misses = append(w.misses, w.newMiss(s, dir, holder.Locate(written, f)))
}

// checkSearches reports the patterns of git generators that find nothing.
func (w *walk) checkSearches(expansion *appset.Expansion) {
	// A pattern that is made for each of another generator's parameters need not fit for each.
	found := map[*document.Node]bool{}
	for _, search := range expansion.Searches {
		_, written := expansion.Written(search.Pattern)
		found[written] = found[written] || search.Found
	}
	for _, search := range expansion.Searches {
		c, pattern := w.checkouts[w.sourceID(expansion.Object, search.URL)], shown(document.Text(search.Pattern))
		if c == nil {
			w.note(expansion.Trail, search.Pattern, units.OtherSource(shown(units.SourceKey(search.URL))))
			continue
		}
		if search.Found || !template.Known(search.Pattern) && fixedPart(pattern) == "." || w.InAbsentSubmodule(path.Join(c.top, pattern)) {
			continue
		}
		sort := "folder"
		if search.Files {
			sort = "file"
		}
		f := units.PathMissing.New("%s looks for %q, which fits no %s of this repository, so it makes no Application of it", expansion.Object, pattern, sort).
			WithHint("give the pattern from the top of the repository, with no ./ before it or / after it")
		f.Severity = finding.Warning
		_, written := expansion.Written(search.Pattern)
		s := source{Application: appset.Application{Trail: expansion.Trail, Conditional: found[written]}, url: search.URL, revision: search.Revision}
		w.record(s, c.top, search.Pattern, pattern, f)
	}
}

// record notes the finding for the path in n, which leads nowhere from dir. It goes where the
// first wrong part of the path was written.
func (w *walk) record(s source, dir string, n *document.Node, name string, f finding.Finding) {
	nearFolder := ""
	there := w.existingPart(dir, name)
	wrong, _, _ := strings.Cut(strings.TrimPrefix(path.Join(".", name), there+"/"), "/")
	holder, written := s.Written(s.Supplier(n, wrong))
	fixed := fixedPart(name)
	if near := w.NearestName(dir, fixed); near != "" && near != fixed && strings.HasPrefix(name, fixed) {
		f = f.WithHint("did you mean %q?", near+name[len(fixed):])
		right, _, _ := strings.Cut(strings.TrimPrefix(path.Join(".", near), there+"/"), "/")
		if !finding.SameButForDigits(wrong, right) {
			nearFolder = w.DirName(path.Join(dir, near))
		}
		if strings.Count(document.Text(written), wrong) == 1 {
			f = f.WithGuess(holder.ReplaceEdit(written, wrong, right))
		}
	}
	m := w.newMiss(s, path.Join(dir, name), holder.Locate(written, f.About(name)))
	m.near = nearFolder
	w.misses = append(w.misses, m)
}

// newMiss makes a warning of a finding about a folder, unless Argo CD is sure to look for it in these files.
func (w *walk) newMiss(s source, dir string, f finding.Finding) miss {
	// The finding may be in a file of parameters, which has no annotations.
	f.Ignored = f.Ignored || slices.Contains(s.Object.IgnoredRules(), f.Rule)
	if !followsCheckout(s.revision) {
		f.Message += fmt.Sprintf(", unless the revision %q differs from these files", shown(s.revision))
		f.Severity = finding.Warning
	}
	c := w.checkouts[w.sourceID(s.Object, s.url)]
	m := miss{Finding: f, holder: w.holder, conditional: s.Conditional, unproved: w.holder.failed() || w.isSample(c, dir)}
	if m.conditional || m.unproved || s.Unpatched || c.guessed {
		m.Severity = finding.Warning
	}
	return m
}

// isSample reports whether nothing shows that the current holder is applied, and it either lies
// among samples and names a folder elsewhere, or is left out of the kustomization beside it.
func (w *walk) isSample(c *checkout, dir string) bool {
	if w.applied[w.holder] != nil || w.Config.At(w.holder.path).Deployed {
		return false
	}
	if w.holder.kustomization == nil && w.Graph.At(path.Dir(w.holder.path)) != nil {
		return true
	}
	inside, _ := w.Below(c.top, w.holder.path)
	for ; inside != "." && inside != "/"; inside = path.Dir(inside) {
		_, holds := w.Below(path.Join(c.top, inside), dir)
		if !holds && slices.Contains(sampleFolders, strings.ToLower(path.Base(inside))) {
			return true
		}
	}
	return false
}

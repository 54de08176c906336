package check

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/internal/kpt/pipeline"
	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/kustomize/migrate"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// functionAnnotation makes a configuration a KRM function under kustomize.
const functionAnnotation = "config.kubernetes.io/function"

// wiring is what can be told of one kustomization without building it.
type wiring struct {
	findings []finding.Finding
	// broken is set if a finding already says why no build can succeed.
	broken bool
	// text, if not nil, is built in place of the file: bare strings are repaired, and outsiders left out.
	text []byte
	// incomplete is set if outsiders are left out.
	incomplete bool
	// repeats is set if a file that it names has a key twice.
	repeats bool
	targets []*target

	// The rest is filled on first need.
	failure  func() error
	contents contents
	listing  sync.Once
}

func (c *checker) wire(k *kustomize.Kustomization, w *wiring) {
	w.failure = sync.OnceValue(func() error { _, err := c.graph.Build(k, c.edits(k)); return err })
	if w.findings = slices.Clone(k.Findings); k.Resource == nil {
		if w.broken = true; len(w.findings) == 0 {
			w.findings = append(w.findings, BuildFailed.New("the kustomization is empty, or is not a map").At(finding.Position{File: k.Path, Line: 1, Column: 1}))
		}
		return
	}
	rewrites, rest := migrate.Survey(k.Resource)
	w.findings = slices.Concat(w.findings, rest, migrate.Ambiguities(k.Resource), c.checkIgnores(k.Resource))
	for _, rewrite := range rewrites {
		if w.findings = append(w.findings, rewrite.Finding); rewrite.Finding.Severity == finding.Error {
			w.text, _ = migrate.Apply(k.Data, rewrite.Field)
		}
	}
	faults := c.checkLinks(k)
	w.findings, w.broken, w.targets = append(w.findings, faults...), finding.Failed(faults), targetsOf(k)
	repeated := c.repeatedKeys(k)
	w.findings, w.repeats = append(w.findings, repeated...), len(repeated) > 0
	if outsiders := c.graph.Outsiders(k); len(outsiders) > 0 {
		for _, o := range outsiders {
			w.findings = append(w.findings, c.checkOutsider(k, o)...)
		}
		w.incomplete, w.text = true, withoutOutsiders(k, w.text, outsiders)
	}
}

func (c *checker) edits(root *kustomize.Kustomization) kustomize.Edits {
	edits := kustomize.Edits{}
	for _, k := range root.Closure() {
		if text := c.wired[k].text; text != nil {
			edits[k] = text
		}
	}
	return edits
}

// edited returns the text, or else the file, of a kustomization after an edit.
func edited(k *kustomize.Kustomization, text []byte, edit func(f *document.File, root *document.Node)) []byte {
	if text == nil {
		text = k.Data
	}
	file, err := document.Parse(k.Path, text)
	if err != nil {
		return text
	}
	edit(file, file.Resources()[0].Root)
	if data, changed, err := file.Bytes(); err == nil && changed {
		return data
	}
	return text
}

func withoutOutsiders(k *kustomize.Kustomization, text []byte, outsiders []kustomize.Outsider) []byte {
	return edited(k, text, func(f *document.File, root *document.Node) {
		for _, o := range outsiders {
			list := document.GetFold(root, o.Field)
			if i := slices.IndexFunc(document.Items(list), func(n *document.Node) bool { return document.Equal(n, o.Entry) }); i >= 0 {
				f.Splice(list, i, i+1)
			}
		}
	})
}

// checkLinks reports paths that lead nowhere or are listed twice, and the faults of the files that they lead to.
func (c *checker) checkLinks(k *kustomize.Kustomization) []finding.Finding {
	var findings []finding.Finding
	report := func(link kustomize.Link, f finding.Finding) {
		findings = append(findings, k.Resource.Locate(link.Node, f))
	}
	listed := map[string]bool{}
	for _, link := range k.Links {
		if kustomization.Remote(link.Path) {
			continue
		}
		info, err := os.Stat(link.File)
		switch {
		case err != nil:
			report(link, missing(k, link))
		case link.Role == kustomization.Resource && listed[link.File]:
			f := FileRepeated.New("%q is listed twice, so kustomize finds each of its objects twice", link.Path).WithHint("remove one")
			if link.Field == "components" {
				f.Severity = finding.Warning // one that only patches builds all the same
			}
			report(link, f)
		case info.IsDir() && link.Base == nil:
			report(link, FileMissing.New("%q is a folder with no kustomization in it", link.Path).WithHint("add a kustomization.yaml there, or list its files"))
		case link.Base == nil && link.Role != kustomization.Data:
			for _, f := range c.graph.Read(link.File).Findings {
				if link.Role == kustomization.Resource || f.Rule != tree.Incomplete.ID {
					findings = append(findings, f)
				}
			}
		}
		listed[link.File] = listed[link.File] || link.Role == kustomization.Resource
	}
	return findings
}

// repeatedKeys reports the duplicate keys of the files that k names, which their build no longer shows.
func (c *checker) repeatedKeys(k *kustomize.Kustomization) []finding.Finding {
	var findings []finding.Finding
	for _, link := range k.Links {
		if link.Base != nil || link.Role == kustomization.Data || kustomization.Remote(link.Path) {
			continue
		}
		for _, r := range c.graph.Read(link.File).Resources {
			for _, f := range r.DuplicateKeys() {
				// A patch's keys get through only if they merge into a map that is there.
				outcome := "which kustomize may reject"
				if link.Role == kustomization.Resource {
					f.Severity, outcome = finding.Error, "which kustomize rejects"
				}
				f.Message = strings.Replace(f.Message, "and only the last counts", outcome, 1)
				findings = append(findings, f)
			}
		}
	}
	return findings
}

func missing(k *kustomize.Kustomization, link kustomize.Link) finding.Finding {
	rule := FileMissing
	if slices.Contains([]string{"transformers", "generators", "validators"}, link.Field) {
		rule = pipeline.ConfigMissing
	}
	f := rule.New("%s names %q, which does not exist", link.Field, link.Path).WithHint("paths start from %s", k.Dir)
	if strings.ContainsAny(link.Path, "*?") {
		return f.WithHint("kustomize expands no wildcards; list each file")
	}
	entries, _ := os.ReadDir(path.Dir(link.File))
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if near := finding.Nearest(path.Base(link.Path), names); near != "" {
		right := strings.TrimSuffix(strings.TrimRight(link.Path, "/"), path.Base(link.Path)) + near
		return f.WithHint("did you mean %q?", right).Propose(right)
	}
	return f
}

func (c *checker) checkOutsider(k *kustomize.Kustomization, o kustomize.Outsider) []finding.Finding {
	f := function.NotChecked.New("this entry of %s needs %s, so the build is checked without it", o.Field, o.Needs).
		WithHint("to check all of it, pipe kustomize build into krmpipe check -")
	findings := []finding.Finding{k.Resource.Locate(o.Entry, f)}
	for _, config := range o.Plugins {
		n := config.Annotation(functionAnnotation)
		spec, _ := document.ParseValue(document.Text(n))
		f, ok := checkProgram(document.Text(spec, "exec", "path"), k.Dir, cmp.Or(config.Path, k.Path))
		if ok {
			continue
		}
		if config.Path == "" {
			findings = append(findings, onLineWith(k.Resource.Locate(o.Entry, f), k.Doc, o.Entry, "path:"))
		} else {
			findings = append(findings, onLineWith(config.Locate(n, f), config.File, n, "path:"))
		}
	}
	return findings
}

// onLineWith moves a finding at the scalar n to the first of its lines that holds text.
func onLineWith(f finding.Finding, file *document.File, n *document.Node, text string) finding.Finding {
	for line := n.Line; f.Line > 0 && line <= file.LastLine(n); line++ {
		if before, _, found := strings.Cut(file.Line(line), text); found {
			f.Line, f.Column, f.Excerpt = line, len([]rune(before))+1, file.Excerpt(line)
			break
		}
	}
	return f
}

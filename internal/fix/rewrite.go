package fix

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/krmpipe/krmpipe/internal/config"
	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/kustomize/migrate"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// A rewriter modernises the kustomizations under the named paths.
type rewriter struct {
	*fixer
	graph *kustomize.Graph
	// sources holds those that may change, and sourceOf finds one by any of its kustomizations.
	sources  []*source
	sourceOf map[*kustomize.Kustomization]*source
}

// A source is the text of a kustomization. Through symlinks, several folders can share one.
type source struct {
	name       string
	data       []byte
	readers    []*kustomize.Kustomization
	candidates []*candidate
	// texts holds, for each set of fields, a function that rewrites them once.
	texts sync.Map
}

// A candidate is one rewrite of one source.
type candidate struct {
	migrate.Rewrite
	source *source
	// declined is the reason why it is not made, once there is one.
	declined string
	// unverified is the reason why it rests on inspection, if it does.
	unverified string
}

// rewritten is what came of the rewrites.
type rewritten struct {
	kustomizations, fields int
	// left holds the faults that stay.
	left, unverified []finding.Finding
}

func (f *fixer) rewrite(ctx context.Context) (rewritten, error) {
	r := f.repository
	w := &rewriter{fixer: f, graph: kustomize.NewGraph(r), sourceOf: map[*kustomize.Kustomization]*source{}}
	listing := r.List()
	// An excluded overlay is not changed, but its build must stay like any other.
	listed := w.graph.Add(slices.DeleteFunc(listing.Files, func(name string) bool { return !document.IsKustomizationFile(name) }))
	out := rewritten{left: slices.DeleteFunc(listing.Faults, func(fault finding.Finding) bool { return !r.IsNamed(fault.File) })}
	readers := map[string][]*kustomize.Kustomization{}
	for _, k := range w.graph.All {
		name := realName(r, k.Path)
		readers[name] = append(readers[name], k)
	}
	for _, k := range listed {
		if !r.IsNamed(k.Path) || f.Config.Excludes(k.Path) {
			continue
		}
		out.kustomizations++
		out.left = append(out.left, k.Findings...)
		if w.sourceOf[k] == nil {
			out.left = append(out.left, w.survey(k, readers[realName(r, k.Path)])...)
		}
	}
	if err := w.inspectDrafts(ctx); err != nil {
		return out, err
	}
	if err := w.prove(ctx); err != nil {
		return out, err
	}
	texts := map[string][]byte{}
	for _, s := range w.sources {
		text, err := s.conclude(&out)
		if err != nil {
			return out, err
		}
		if text != nil {
			texts[s.name] = text
		}
	}
	f.accept(texts)
	return out, nil
}

// survey finds the candidates of a kustomization whose text the readers share, and returns the faults that have none.
func (w *rewriter) survey(k *kustomize.Kustomization, readers []*kustomize.Kustomization) []finding.Finding {
	if k.Resource == nil {
		if len(k.Findings) > 0 {
			return nil
		}
		note := Unverified.New("the kustomization is empty or is not a map, so it is left as it is").WithHint("krmpipe check tells what keeps it from building")
		return []finding.Finding{note.At(finding.Position{File: k.Path, Line: 1, Column: 1})}
	}
	s := &source{name: realName(w.repository, k.Path), data: k.Data, readers: readers}
	w.sources = append(w.sources, s)
	for _, reader := range readers {
		w.sourceOf[reader] = s
	}
	rewrites, rest := migrate.Survey(k.Resource)
	for _, rewrite := range rewrites {
		if rewrite.Finding.Ignored || w.Config.Severity(rewrite.Finding.Rule, k.Path) == config.Off {
			continue
		}
		c := &candidate{Rewrite: rewrite, source: s, declined: rewrite.Obstacle(w.graph.Surroundings())}
		if _, err := s.with([]migrate.Field{c.Field}); err != nil {
			c.declined = err.Error()
		}
		if !w.mayChange(k.Path) {
			c.declined = fmt.Sprintf("the file is a link to %s, which is not among those to fix", s.name)
		}
		s.candidates = append(s.candidates, c)
	}
	return rest
}

// text returns the source with the rewrites that pass the filter, or nil if none does.
func (s *source) text(made func(*candidate) bool) ([]byte, error) {
	var fields []migrate.Field
	for _, c := range s.candidates {
		if c.declined == "" && made(c) {
			fields = append(fields, c.Field)
		}
	}
	if fields == nil {
		return nil, nil
	}
	return s.with(fields)
}

func (s *source) with(fields []migrate.Field) ([]byte, error) {
	apply, _ := s.texts.LoadOrStore(fmt.Sprint(fields), sync.OnceValues(func() ([]byte, error) { return migrate.Apply(s.data, fields...) }))
	return apply.(func() ([]byte, error))()
}

// conclude returns the source's new text, or nil, and records what became of each candidate.
func (s *source) conclude(out *rewritten) ([]byte, error) {
	text, err := s.text(func(*candidate) bool { return true })
	if fault, ok := errors.AsType[finding.Finding](err); ok {
		return nil, fmt.Errorf("rewrite %s: %s", s.name, fault.Message)
	}
	for _, c := range s.candidates {
		if c.declined == "" && err != nil {
			c.declined = err.Error()
		}
		if c.declined != "" {
			out.left = append(out.left, c.Declined(c.declined))
			continue
		}
		out.fields++
		if c.unverified != "" {
			note := Unverified.New("%s is safe to rewrite by inspection, but that is unverified: %s", c.Field, c.unverified).
				WithHint("compare the builds with your own kustomize flags")
			out.unverified = append(out.unverified, note.At(c.Finding.Position))
		}
	}
	return text, nil
}

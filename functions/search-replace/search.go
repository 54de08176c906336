// Package searchreplace finds fields by path and value, and gives them a value or a comment.
package searchreplace

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/krmpipe/krmpipe/internal/kpt/marker"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

//go:embed README.md
var readme string

var (
	ruleUnmatched = finding.Rule{ID: "search-unmatched", Severity: finding.Warning, Summary: "A search finds no field."}
	ruleSkipped   = finding.Rule{ID: "search-not-put", Severity: finding.Warning, Summary: "A value or a comment cannot be put where the search says."}
	ruleMatch     = finding.Rule{ID: "search-match", Severity: finding.Info, Summary: "A search that puts nothing found a field."}
)

// Function is search-replace.
var Function = &function.Function{
	Name:        "search-replace",
	Doc:         readme,
	StandsInFor: []function.Image{{Name: "search-replace", Versions: []string{"v0.1", "v0.2"}}},
	Rules:       []finding.Rule{ruleUnmatched, ruleSkipped, ruleMatch},
	Run:         run,
}

// A search is one run.
type search struct {
	*config
	pass  *function.Pass
	draft *document.Draft
	// found counts the matches.
	found int
}

func run(pass *function.Pass) {
	if !pass.Configured("ConfigMap") {
		return
	}
	s := &search{config: readConfig(pass), pass: pass}
	if pass.Failed() {
		return
	}
	s.draft = document.NewDraft(pass.Resources)
	var resources []*document.Resource
	for _, r := range pass.Resources {
		if _, inside := pass.PackageOf(r); s.file == "" || doublestar.MatchUnvalidated(s.file, inside) {
			resources = append(resources, r)
		}
	}
	for _, r := range resources {
		if !s.in(r) {
			return
		}
	}
	if s.found == 0 && len(pass.Findings) == 0 && !pass.MayLack() && !s.doneEarlier(resources) {
		pass.Report(pass.Config, s.data, ruleUnmatched.New("the search finds no field").
			WithHint("by-value is a whole value, and by-path a whole path such as spec.**.containers[*].image"))
	}
	s.draft.Commit()
	pass.Summary = fmt.Sprintf("%s found", finding.Count(s.found, "field"))
}

// in searches one resource, and reports whether the run may go on.
func (s *search) in(written *document.Resource) bool {
	r := s.draft.Of(written)
	matches := s.find(r)
	if len(matches) == 0 && s.putValue != "" && !s.byValue() {
		matches = s.create(written)
	}
	s.found += len(matches)
	comments := map[*document.Node]string{}
	for _, m := range matches {
		was := m.node.Value
		if !s.pass.Grow(s.mostAdded(was), s.data) {
			return false
		}
		if !s.puts() {
			s.list(written, m.node)
		}
		if s.putComment != "" {
			comments[m.node] = s.comment(written, m)
		}
		if s.putValue != "" && document.TypeOf(m.node) != document.List {
			s.put(r, m.node, s.expand(s.putValue, was))
		}
	}
	if len(comments) > 0 {
		s.pass.Changes = append(s.pass.Changes, function.Change{Resource: written, Root: withComments(r.Root, comments), Path: written.Path, Index: written.Index})
	}
	return true
}

func (s *search) put(r *document.Resource, n *document.Node, text string) {
	value := s.pass.Index().Kinds().Scalar(r, n, text, document.TypeOf(n) == document.String)
	if !document.Equal(n, value) {
		r.File.Set(n, value)
	}
}

// create adds the field that by-path names in full, with a blank value.
func (s *search) create(written *document.Resource) []match {
	r, keys := s.draft.Of(written), s.path.keys()
	// kpt would refuse a Kptfile with a new field, and the search its own configuration.
	isTool := r.IsKptfile() || r.IsKustomization() || document.Equal(document.Get(r.Root, "data"), s.data)
	if keys == nil || isTool && keys[0] != "metadata" {
		return nil
	}
	last := len(keys) - 1
	parent := r.File.EnsureMap(r.Root, keys[:last]...)
	if parent == nil || len(document.Items(parent, keys[last])) > 0 || document.TypeOf(document.Get(parent, keys[last])) == document.Map {
		s.pass.Report(written, nil, ruleSkipped.New("%s gets no value at %s, since a list, a map or a value is in the way", written, strings.Join(s.path, ".")).
			WithHint("name the entries of a list, as in containers[*].image, or keep the step to other resources"))
		return nil
	}
	r.File.Put(parent, keys[last], document.NewPlain(""))
	return []match{{node: document.Get(parent, keys[last])}}
}

// comment returns the comment for a match, or "" if it can have none.
func (s *search) comment(r *document.Resource, m match) string {
	text := s.expand(s.putComment, m.node.Value)
	if m.inFlow || strings.ContainsAny(text, "\r\n") {
		s.pass.Report(r, s.draft.Written(r, m.node), ruleSkipped.New("%s of %s gets no comment, since it has no line of its own", s.draft.Of(r).FieldPath(m.node), r).
			WithHint("write the map or list around it in block style, and the value on one line"))
		return ""
	}
	if strings.HasPrefix(text, "#") {
		return text
	}
	return "# " + text
}

// withComments returns a twin of n that has only those comments.
func withComments(n *document.Node, comments map[*document.Node]string) *document.Node {
	twin := &document.Node{Kind: n.Kind, Style: n.Style, Tag: n.Tag, Value: n.Value, LineComment: comments[n]}
	for _, child := range n.Content {
		twin.Content = append(twin.Content, withComments(child, comments))
	}
	return twin
}

// list tells of a match. A check has nobody to tell.
func (s *search) list(r *document.Resource, drafted *document.Node) {
	if s.pass.Target.Applier != function.Listed {
		return
	}
	n, what := s.draft.Written(r, drafted), "matches"
	// kpt commits results, so they hold no value of a Secret or a setter.
	if _, line := marker.On(r.File, nil, n); line == 0 && r.Kind() != "Secret" && !r.File.HoldsSecret(n.Line) {
		what = fmt.Sprintf("is %.200q", drafted.Value)
	}
	s.pass.Report(r, n, ruleMatch.New("%s of %s %s", s.draft.Of(r).FieldPath(drafted), r, what))
}

// doneEarlier reports whether a field holds what the search would put, as it does after a render.
func (s *search) doneEarlier(resources []*document.Resource) bool {
	if s.putValue == "" || !s.byValue() {
		return false
	}
	after := *s.config
	after.value, after.regex = "", s.results()
	return slices.ContainsFunc(resources, func(r *document.Resource) bool { return len(after.find(s.draft.Of(r))) > 0 })
}

// Package applyreplacements copies a field of one object into fields of others, as kustomize's replacements do.
package applyreplacements

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

//go:embed README.md
var readme string

var (
	ruleFailed = finding.Rule{ID: "replacement-failed", Severity: finding.Error, Summary: "A replacement has no single source, or a target lacks its field."}
	ruleUnused = finding.Rule{ID: "replacement-unused", Severity: finding.Warning, Summary: "A target of a replacement selects no object or no field."}
)

// Function is apply-replacements.
var Function = &function.Function{
	Name:        "apply-replacements",
	Doc:         readme,
	StandsInFor: []function.Image{{Name: "apply-replacements", Versions: []string{"v0.1"}}},
	Rules:       []finding.Rule{ruleFailed, ruleUnused},
	Run:         run,
}

// A replacer is one run.
type replacer struct {
	pass    *function.Pass
	draft   *document.Draft
	objects []*object
	// old is set for the versions that have kustomize 4.4 in them, and tolerant for those that may have.
	old, tolerant bool
	// fields counts those that were reached.
	fields int
}

func run(pass *function.Pass) {
	if !pass.Configured("ApplyReplacements", "ConfigMap") {
		return
	}
	r := &replacer{pass: pass, old: pass.Pinned("v0.1.0") || pass.Pinned("v0.1.1")}
	// The tag v0.1 is v0.1.1 in the catalog's old registry, and a later version in its new one.
	r.tolerant = r.old || pass.Version == "v0.1"
	replacements := configReader{expressions: !r.old}.read(pass)
	if pass.Failed() {
		return
	}
	r.draft = document.NewDraft(pass.Resources)
	for _, written := range pass.Complete() {
		_, file := pass.PackageOf(written)
		r.objects = append(r.objects, &object{written: written, draft: r.draft.Of(written), id: identityOf(written), file: file})
	}
	for _, one := range replacements {
		value := r.valueOf(one)
		for _, t := range one.targets {
			if value != nil && pass.Grow(0, nil) {
				r.replace(one, t, value)
			}
		}
	}
	r.draft.Commit()
	pass.Summary = fmt.Sprintf("%s set by %s", finding.Count(r.fields, "field"), finding.Count(len(replacements), "replacement"))
}

// fail reports what is not there. A step that was not run might have made it.
func (r *replacer) fail(n *document.Node, f finding.Finding) {
	if !r.pass.Target.Unfinished && (f.Severity == finding.Error || !r.pass.MayLack()) {
		r.pass.Report(r.pass.Config, n, f)
	}
}

// valueOf returns a copy of what a replacement writes, or nil after a finding.
func (r *replacer) valueOf(one replacement) *document.Node {
	if one.literal != nil {
		return one.literal
	}
	source := r.sourceOf(one)
	if source == nil {
		return nil
	}
	var value *document.Node
	w := walk{exact: true, visit: func(n *document.Node, rest []part) {
		if rest == nil && value == nil {
			value = document.Copy(n)
		}
	}}
	w.follow(source.draft.Root, one.sourcePath.parts)
	kind := document.TypeOf(value)
	if kind == document.Null || document.IsCollection(value) && len(value.Content) == 0 {
		r.fail(one.sourcePath.node, ruleFailed.New("replacement %d has no value, since %s has nothing at %s", one.number, source.written, one.sourcePath.text).
			WithHint("%s", pathHint(source.draft.Root, one.sourcePath, "correct the fieldPath")).About(one.sourcePath.text))
		return nil
	}
	if one.sourcePart.delimiter == "" {
		return value
	}
	parts := strings.Split(value.Value, one.sourcePart.delimiter)
	if index := one.sourcePart.index; document.IsCollection(value) || index < 0 || index >= len(parts) {
		r.fail(one.sourcePath.node, ruleFailed.New("replacement %d has no value, since %s of %s has no part %d between %q",
			one.number, one.sourcePath.text, source.written, index, one.sourcePart.delimiter).WithHint("parts are counted from 0"))
		return nil
	}
	if kind == document.String {
		return document.NewString(parts[one.sourcePart.index])
	}
	return document.NewPlain(parts[one.sourcePart.index])
}

func (r *replacer) sourceOf(one replacement) *object {
	var found []*object
	for _, o := range r.objects {
		if one.source.selects(o) {
			found = append(found, o)
		}
	}
	switch len(found) {
	case 1:
		return found[0]
	case 0:
		r.fail(one.source.node, ruleFailed.New("replacement %d has no source, since no resource fits it", one.number).WithHint("%s", r.nameHint(one.source)))
	default:
		r.fail(one.source.node, ruleFailed.New("replacement %d needs one source, and %d fit it, among them %s in %s and %s in %s",
			one.number, len(found), found[0].written, found[0].written.Path, found[1].written, found[1].written.Path).
			WithHint("add a name or a namespace to the source, or keep the step to some resources with selectors"))
	}
	return nil
}

// replace writes a value into the fields of one target.
func (r *replacer) replace(one replacement, t target, value *document.Node) {
	var selected []*object
	for _, o := range r.objects {
		if t.selector.selects(o) && !slices.ContainsFunc(t.reject, func(s selector) bool { return s.rejects(o) }) {
			selected = append(selected, o)
		}
	}
	if len(selected) == 0 && !r.renamedEarlier(t, value) {
		r.fail(t.selector.node, ruleUnused.New("a target of replacement %d selects no resource", one.number).WithHint("%s", r.nameHint(t.selector)))
	}
	size, height := measure(value)
	for _, p := range t.paths {
		w := writer{replacer: r, options: t.options, value: value, size: size, at: p.node}
		if len(p.parts)+height > document.MaxDepth {
			r.pass.Report(r.pass.Config, p.node, document.OverLimit.New("replacement %d would nest deeper than the limit of %d levels", one.number, document.MaxDepth))
			return
		}
		var lacking []*object
		for _, o := range selected {
			if !w.write(o.draft, p.parts) {
				lacking = append(lacking, o)
			}
			if !r.pass.Grow(0, nil) {
				return
			}
			o.id = identityOf(o.draft)
		}
		if lacking != nil && (!r.tolerant || len(lacking) == len(selected) || w.refused) {
			r.reportLacking(one, p, lacking, w.refused)
		}
	}
}

// renamedEarlier reports a target that selects by the very name that it sets, and has done so in an earlier render.
func (r *replacer) renamedEarlier(t target, value *document.Node) bool {
	s := t.selector
	for i, key := range identityKeys {
		if slices.ContainsFunc(t.paths, func(p path) bool { return p.text == "metadata."+key }) {
			s.identity[i] = newWord(regexp.QuoteMeta(value.Value), false)
		}
	}
	return slices.ContainsFunc(r.objects, s.selects)
}

func (r *replacer) reportLacking(one replacement, p path, lacking []*object, refused bool) {
	first := lacking[0]
	where := fmt.Sprintf("%s in %s", first.written, first.written.Path)
	if len(lacking) > 1 {
		where += fmt.Sprintf(" and %d more", len(lacking)-1)
	}
	f := ruleFailed.New("replacement %d finds no field %s in %s", one.number, p.text, where).
		WithHint("%s", pathHint(first.draft.Root, p, "set options.create to add it, or reject what has none"))
	if refused {
		f = ruleFailed.New("replacement %d cannot write to %s of %s", one.number, p.text, where).
			WithHint("a delimiter needs a single value on both sides")
	} else if r.tolerant {
		f.Rule, f.Severity = ruleUnused.ID, ruleUnused.Severity
	}
	r.fail(p.node, f.About(p.text))
}

// measure returns about the bytes that a value takes, and how deep it is.
func measure(n *document.Node) (size, height int) {
	size = function.NodeWeight + len(n.Value)
	for _, child := range n.Content {
		inner, below := measure(child)
		size, height = size+inner, max(height, below+1)
	}
	return size, height
}

package check

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kinds"
	"github.com/krmpipe/krmpipe/pkg/pipeline"
	"github.com/krmpipe/krmpipe/pkg/reference"
	"github.com/krmpipe/krmpipe/pkg/runner"
	"github.com/krmpipe/krmpipe/pkg/tree"
)

// The validators' rules whose weight depends on how a set is applied.
const (
	namespaceMissing     = "namespace-missing"
	namespaceForbidden   = "namespace-forbidden"
	namespacePlaceholder = "namespace-placeholder"
	scopeUnknown         = "scope-unknown"
	objectDuplicate      = "object-duplicate"
	dependencyExternal   = "dependency-external"
)

// soften turns the errors of some rules into warnings.
func soften(findings []finding.Finding, rules ...string) {
	for i, f := range findings {
		if f.Severity == finding.Error && slices.Contains(rules, f.Rule) {
			findings[i].Severity = finding.Warning
		}
	}
}

func without(findings []finding.Finding, rules ...string) []finding.Finding {
	return slices.DeleteFunc(findings, func(f finding.Finding) bool { return slices.Contains(rules, f.Rule) })
}

// softenUnfinished allows for a mutator that was not run, and might have set these things right.
func softenUnfinished(findings []finding.Finding) {
	soften(findings, namespaceMissing, namespacePlaceholder, dependencyExternal, "subject-namespace-missing")
}

// oncePerKind keeps the first finding of an unknown scope for each kind.
func oncePerKind(findings []finding.Finding) []finding.Finding {
	seen := map[finding.Resource]bool{}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool {
		if f.Rule != scopeUnknown || f.Resource == nil {
			return false
		}
		kind := finding.Resource{APIVersion: f.Resource.APIVersion, Kind: f.Resource.Kind}
		again := seen[kind]
		seen[kind] = true
		return again
	})
}

// forKubectl weighs findings for a set that kubectl or its like applies, and not kpt. Those
// drop the namespace of a cluster-scoped object, and take one from -n. If the whole set counts
// on that, it returns the one warning that says so too, at the first object that it concerns.
func forKubectl(findings []finding.Finding, resources []*document.Resource) (rest []finding.Finding, open *finding.Finding) {
	soften(findings, namespaceForbidden)
	first := slices.IndexFunc(findings, func(f finding.Finding) bool { return f.Rule == namespaceMissing && !f.Ignored })
	if first < 0 || slices.ContainsFunc(resources, func(r *document.Resource) bool {
		// An object in "default" is where those without a namespace go too.
		return !r.LocalConfig() && (cmp.Or(r.Namespace(), "default") != "default" || kinds.Of(r) == reference.Namespace)
	}) {
		return oncePerKind(findings), nil
	}
	f := NoNamespace.New("no object here has a namespace of its own, so they go to whichever one the client defaults to").
		WithHint("apply with kubectl -n, or set the namespace").At(findings[first].Position)
	f.Excerpt = findings[first].Excerpt
	f.Ignored = slices.ContainsFunc(resources, func(r *document.Resource) bool { return slices.Contains(r.IgnoredRules(), f.Rule) })
	return without(findings, namespaceMissing, scopeUnknown), &f
}

// A plainSet is the files of one folder that no package or kustomization claims.
type plainSet struct {
	files []*tree.File
	// fragments is set beside a kustomization, where such files are patches that are switched off, or samples.
	fragments, partial bool
}

func (c *checker) checkPlain(u *unit, set plainSet) {
	for _, file := range set.files {
		u.resources, u.findings = append(u.resources, file.Resources...), append(u.findings, file.Findings...)
	}
	findings := c.validate(u.resources, set.partial)
	// Files with variables go through envsubst, Flux or their like on their way.
	soften(findings, namespacePlaceholder)
	if set.fragments {
		findings = without(findings, namespaceMissing, scopeUnknown, objectDuplicate, "subject-namespace-missing", "reference-dangling")
		soften(findings, function.MetadataInvalid.ID)
		u.findings = without(u.findings, tree.Incomplete.ID)
	}
	// A folder often holds alternatives, so one warning for a file is all that a twin in another deserves.
	twinned := map[string]bool{}
	findings = slices.DeleteFunc(findings, func(f finding.Finding) bool {
		if f.Rule != objectDuplicate || !strings.Contains(f.Message, " defined in ") {
			return false
		}
		if f.Severity = finding.Warning; !twinned[f.File] {
			u.findings, twinned[f.File] = append(u.findings, f), true
		}
		return true
	})
	u.addForKubectl(findings)
}

func (u *unit) addForKubectl(findings []finding.Finding) {
	findings, open := forKubectl(findings, u.resources)
	if u.findings = append(u.findings, findings...); open != nil {
		u.findings = append(u.findings, *open)
	}
}

func (c *checker) checkStream(u *unit, stream *tree.File) {
	u.resources, u.findings = stream.Resources, stream.Findings
	if stream.Doc != nil && len(stream.Resources) == 0 {
		u.findings = append(u.findings, function.InputInvalid.New("the input holds no resource").
			WithHint("check that the command before the pipe succeeded").At(finding.Position{File: Stdin, Line: 1, Column: 1}))
	}
	u.addForKubectl(c.validate(u.resources, false))
}

func (c *checker) checkPackage(ctx context.Context, u *unit, root *tree.Package) error {
	options := pipeline.Options{Runner: c.Runner}
	for _, f := range c.Functions {
		informed := *f
		informed.Run = func(pass *function.Pass) {
			pass.Known = c.known
			f.Run(pass)
		}
		options.Builtins = append(options.Builtins, &informed)
	}
	result, err := pipeline.Render(ctx, root, options)
	if err != nil {
		return err
	}
	u.resources = result.Resources
	findings := c.validate(u.resources, root.Nested)
	unfinished := finding.Failed(result.Findings) && len(result.Runs) == 0
	for _, run := range result.Runs {
		if run.Builtin != nil && run.Builtin.Validator {
			findings = without(findings, scopeUnknown) // the step's configuration may declare scopes
		}
		if run.Unasked {
			at := run.Findings[0]
			result.Findings = slices.DeleteFunc(result.Findings, func(f finding.Finding) bool { return f.Rule == at.Rule && f.Position == at.Position })
			u.findings = append(u.findings, notRun(run, at))
		}
		unfinished = unfinished || !run.Validator && finding.Failed(run.Findings)
	}
	if findings = append(oncePerKind(findings), result.Findings...); unfinished {
		softenUnfinished(findings)
	}
	u.findings = append(u.findings, findings...)
	return nil
}

// notRun rewords the refusal of a step that was not asked for, or says why it could not have run.
func notRun(run pipeline.Run, at finding.Finding) finding.Finding {
	f := NotChecked.New("%s is not run, so what it would do is not checked", run.Step).WithHint("if you trust it, pass --allow-images")
	if run.Exec != "" {
		f.Hint = "if you trust it, pass --allow-exec"
		// A program on PATH is for the machine that renders to have.
		if _, refusal := runner.Locate(run.Package, run.Exec); refusal != nil && strings.Contains(strings.Fields(run.Exec + " .")[0], "/") {
			f = ExecNotFound.New("%s cannot be run, because %s", run.Step, refusal.Reason).
				WithHint("%s; kpt itself looks only from its working directory", refusal.Hint)
			found := findProgram(run.Package, strings.Fields(run.Exec)[0])
			if inside, err := filepath.Rel(run.Package, found); found != "" && err == nil {
				right := "./" + filepath.ToSlash(inside)
				f = f.WithHint("write %s, and run kpt from %s, as it looks only from its working directory", right, run.Package).Propose(right)
			}
		}
	}
	f.Position, f.Resource, f.Field = at.Position, at.Resource, at.Field
	return f
}

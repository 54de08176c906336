// Package check finds the kpt packages, kustomizations and plain manifests under some paths,
// and runs every validator on what each would apply. It writes nothing.
package check

import (
	"context"
	"slices"

	"github.com/krmpipe/krmpipe/internal/kpt/runner"
	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// The rules that need the file system, or all of a check.
var (
	FileMissing  = finding.Rule{ID: "file-missing", Severity: finding.Error, Summary: "A kustomization names a file or base that is not there."}
	FileRepeated = finding.Rule{ID: "file-repeated", Severity: finding.Error, Summary: "A kustomization lists a file or base twice."}
	Unmatched    = finding.Rule{ID: "target-unmatched", Severity: finding.Warning, Summary: "A patch's target or an images entry matches nothing."}
	BuildFailed  = finding.Rule{ID: "build-failed", Severity: finding.Error, Summary: "kustomize cannot build a kustomization."}
	NoNamespace  = finding.Rule{ID: "namespace-left-open", Severity: finding.Warning, Summary: "No object of a set names a namespace, so the client chooses it."}
	RuleUnknown  = finding.Rule{ID: "rule-unknown", Severity: finding.Error, Summary: "An ignore annotation or .krmpipe.yaml names a rule that does not exist."}
)

// Stdin is the name of the input stream in findings.
const Stdin = "<stdin>"

// Options says what to check with.
type Options struct {
	Functions []*function.Function
	// Rules holds the ID of every rule.
	Rules  []string
	Config *Config
	// Runner runs the steps of kpt packages that are not built in, as far as it is allowed to.
	Runner runner.Options
	// Stream, if not nil, is checked too, as one set of objects.
	Stream []byte
}

// Result is what a check found, and in what.
type Result struct {
	Findings                        []finding.Finding
	Packages, Kustomizations, Files int
}

// A unit is what is applied together. Units are checked in parallel.
type unit struct {
	check func(ctx context.Context, u *unit) error
	// The check fills in the rest.
	findings  []finding.Finding
	resources []*document.Resource
	// targets holds, for each patch target and images entry that the unit could judge, whether it matched.
	targets map[*target]bool
	// objects names the resources once the check is over.
	objects []finding.Resource
}

// run checks the unit and lets go of its resources, so that memory holds few builds at a time.
func (u *unit) run(ctx context.Context) error {
	err := u.check(ctx, u)
	for _, r := range u.resources {
		u.objects = append(u.objects, finding.Resource{Kind: r.Kind(), Name: r.Name()})
	}
	u.resources = nil
	return err
}

type checker struct {
	Options
	graph kustomize.Graph
	known function.Known
	// wired holds what is worked out once for each kustomization.
	wired map[*kustomize.Kustomization]*wiring
	units []*unit
}

// Run checks everything at or below the paths.
func Run(ctx context.Context, paths []string, options Options) (*Result, error) {
	c := &checker{Options: options, wired: map[*kustomize.Kustomization]*wiring{}}
	c.Config = c.Config.forPaths(paths)
	result := &Result{}
	if err := c.discover(paths, result); err != nil {
		return nil, err
	}
	errs := make([]error, len(c.units))
	tree.Each(indexes(len(c.units)), func(i int) {
		if errs[i] = context.Cause(ctx); errs[i] == nil {
			errs[i] = c.units[i].run(ctx)
		}
	})
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return nil, errs[i]
	}
	findings := slices.Concat(result.Findings, c.collect(), c.unmatched())
	c.conceal(findings)
	result.Findings = finding.Sorted(c.Config.apply(findings))
	return result, nil
}

func indexes(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// collect joins the findings of all units. Where overlays share a fault, the first one speaks
// for all, since their messages differ in prefixes and namespaces.
func (c *checker) collect() []finding.Finding {
	type spot struct {
		rule, file   string
		severity     finding.Severity
		line, column int
	}
	var all []finding.Finding
	var present map[finding.Resource]bool
	speaker := map[spot]*unit{}
	for _, u := range c.units {
		for _, f := range u.findings {
			if f.Unless != nil && present == nil {
				present = c.everyObject()
			}
			if f.Ignored || f.Unless != nil && present[finding.Resource{Kind: f.Unless.Kind, Name: f.Unless.Name}] {
				continue
			}
			at := spot{f.Rule, f.File, f.Severity, f.Line, f.Column}
			if speaker[at] == nil || speaker[at] == u {
				all, speaker[at] = append(all, f), u
			}
		}
	}
	return all
}

func (c *checker) everyObject() map[finding.Resource]bool {
	present := map[finding.Resource]bool{}
	for _, u := range c.units {
		for _, object := range u.objects {
			present[object] = true
		}
	}
	return present
}

// validate runs every validator on a set of resources, and checks the rules that they ignore.
func (c *checker) validate(resources []*document.Resource, partial bool) []finding.Finding {
	return c.validateWith(c.Functions, resources, partial)
}

func (c *checker) validateWith(functions []*function.Function, resources []*document.Resource, partial bool) []finding.Finding {
	var findings []finding.Finding
	for _, f := range functions {
		if f.Validator {
			findings = append(findings, f.Apply(context.Background(), function.Input{Resources: resources, Target: function.Target{Partial: partial}, Known: c.known}).Findings...)
		}
	}
	for _, r := range resources {
		findings = append(findings, c.checkIgnores(r)...)
	}
	return finding.Sorted(findings)
}

func (c *checker) checkIgnores(r *document.Resource) []finding.Finding {
	var findings []finding.Finding
	for _, id := range r.IgnoredRules() {
		if !slices.Contains(c.Rules, id) {
			findings = append(findings, r.Locate(r.Annotation(document.IgnoreAnnotation), unknownRule(id, c.Rules)))
		}
	}
	return findings
}

func unknownRule(id string, known []string) finding.Finding {
	f := RuleUnknown.New("there is no rule %q", id).WithHint("krmpipe explain lists the rules")
	if near := finding.Nearest(id, known); near != "" {
		f.Hint = finding.Suggest(id, known)
	}
	return f
}

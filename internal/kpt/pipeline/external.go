package pipeline

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/krmpipe/krmpipe/internal/kpt/runner"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// legacyIDAnnotation is the older of the two by which an item is known again when it comes back.
const legacyIDAnnotation = "config.k8s.io/id"

// An exchange is one call of a function that is not built in.
type exchange struct {
	pkg  *tree.Package
	sent []*document.Resource
	// dirs holds the folder of each package as findings name it, by the absolute path that the function sees.
	dirs map[string]string
	// paths holds the path annotation that each resource was sent with.
	paths []string
}

func (r *renderer) runExternal(ctx context.Context, pkg *tree.Package, run *Run, in function.Input) error {
	x := &exchange{pkg: pkg, sent: in.Resources, dirs: map[string]string{}}
	input := x.request(in.Config)
	if r.Started != nil {
		defer r.Started(run.Step)()
	}
	var out *runner.Output
	var refusal *runner.Refusal
	switch {
	case run.Image == packageContextImage:
		out = &runner.Output{Stdout: withPackageContexts(input)}
	case run.Exec != "":
		out, refusal = r.Runner.Exec(ctx, pkg.Dir, run.Exec, input)
	default:
		out, refusal = r.Runner.Image(ctx, run.Image, run.tag, input)
	}
	if refusal != nil {
		run.Unasked = refusal.Unasked
		run.Findings = []finding.Finding{run.atFunction(NotRun.New("%s was not run, because %s", run.Step, refusal.Reason).WithHint("%s", refusal.Hint))}
		return nil
	}
	run.Stderr, run.ExitCode = out.Stderr, out.ExitCode
	fail := func(what string) {
		f := Failed.New("%s %s", run.Step, what).WithHint("run it by hand on a ResourceList to see more")
		if out.Stderr != "" {
			f.Hint = "its stderr ends with: " + lastLines(out.Stderr)
		}
		run.Findings = append(run.Findings, run.atFunction(f))
	}
	list, err := function.ParseList("its output", out.Stdout)
	if err == nil {
		run.Findings = x.findings(list, run)
	}
	fault, _ := errors.AsType[finding.Finding](err)
	switch {
	case out.Failure != "" && !finding.Failed(run.Findings):
		fail(out.Failure)
	case out.Failure != "":
	case len(bytes.TrimSpace(out.Stdout)) == 0:
		fail("printed nothing, where a ResourceList was expected")
	case err != nil:
		fail("printed no usable ResourceList: at line " + strconv.Itoa(fault.Line) + ", " + fault.Message)
	case run.Validator:
	case len(document.Items(list.Root, "items")) == 0 && len(x.sent) == len(pkg.Resources()):
		fail("returned no items, which would delete the whole package")
	default:
		arrivals, problem := x.read(list)
		if problem != "" {
			fail(problem)
			return nil
		}
		return x.absorb(arrivals)
	}
	return nil
}

// lastLines returns the end of a function's stderr on one line.
func lastLines(stderr string) string {
	lines := strings.Split(stderr, "\n")
	return strings.Join(lines[max(len(lines)-3, 0):], " | ")
}

// request returns the ResourceList, with the annotations that kpt would add.
func (x *exchange) request(config *document.Resource) []byte {
	owners := map[string]*tree.Package{}
	for _, pkg := range x.pkg.All() {
		for _, file := range pkg.Files {
			owners[file.Path] = pkg
		}
	}
	root, _ := filepath.Abs(x.pkg.Dir)
	absolute := func(pkg *tree.Package) string { return filepath.Join(root, relative(x.pkg.Dir, pkg.Dir)) }
	for _, pkg := range x.pkg.All() {
		x.dirs[absolute(pkg)] = pkg.Dir
	}
	item := func(r *document.Resource, id int) *document.Node {
		file := relative(owners[r.Path].Dir, r.Path)
		twin := placed(r, file)
		function.Annotate(twin, legacyIDAnnotation, strconv.Itoa(id))
		function.Annotate(twin, function.IDAnnotation, strconv.Itoa(id))
		function.Annotate(twin, function.PackageAnnotation, absolute(owners[r.Path]))
		x.paths = append(x.paths, file)
		return twin.Root
	}
	list, items := function.NewList()
	for i, r := range x.sent {
		items.Content = append(items.Content, item(r, i+1))
	}
	if config != nil {
		node := document.Detach(config.Root)
		// kpt makes strings of all that a step's configMap holds.
		for _, value := range document.Fields(document.Get(node, "data")) {
			if path.Base(config.Path) == tree.Kptfile && len(value.Content) == 0 {
				*value = *document.NewString(value.Value)
			}
		}
		document.Add(list, "functionConfig", node)
	}
	return document.Encode(list)
}

// findings turns a function's results into findings. Only its exit status decides whether it failed.
func (x *exchange) findings(list *function.List, run *Run) []finding.Finding {
	results := document.Items(list.Root, "results")
	if results == nil {
		results = document.Items(list.Root, "results", "items") // the form before version 1
	}
	byName := map[string][]*document.Resource{}
	for i := 0; len(results) > 0 && i < len(x.sent); i++ {
		byName[x.sent[i].Name()] = append(byName[x.sent[i].Name()], x.sent[i])
	}
	var findings []finding.Finding
	for _, result := range results {
		f := Reported.New("%s: %s", run.Step, document.Text(result, "message"))
		f.Rule, f.Hint = cmp.Or(document.Text(result, "tags", "rule"), f.Rule), document.Text(result, "tags", "hint")
		f.Field, f.Proposed = document.Text(result, "field", "path"), document.Text(result, "field", "proposedValue")
		if f.Severity = finding.Severity(document.Text(result, "severity")); f.Severity.Rank() < 0 {
			f.Severity = finding.Info
		} else if f.Severity == finding.Error && run.ExitCode == 0 {
			f.Severity = finding.Warning
		}
		if r := subjectOf(result, byName); r != nil {
			findings = append(findings, r.Locate(document.Nearest(r.Root, f.Field), f))
		} else {
			findings = append(findings, run.atFunction(f))
		}
	}
	return findings
}

func subjectOf(result *document.Node, byName map[string][]*document.Resource) *document.Resource {
	ref := document.Get(result, "resourceRef")
	text := func(key string) string { return cmp.Or(document.Text(ref, key), document.Text(ref, "metadata", key)) }
	for _, r := range byName[text("name")] {
		if r.Kind() == text("kind") && cmp.Or(text("namespace"), r.Namespace()) == r.Namespace() && strings.HasSuffix(r.Path, document.Text(result, "file", "path")) {
			return r
		}
	}
	return nil
}

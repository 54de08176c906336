package pipeline

import (
	"cmp"
	"strings"

	"github.com/krmpipe/krmpipe/internal/kpt/runner"
	"github.com/krmpipe/krmpipe/internal/program"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// refuse records why a step was not started.
func (r *renderer) refuse(run *Run, refusal *runner.Refusal) {
	f := NotRun.New("%s was not run, because %s", run.Step, refusal.Reason)
	if refusal.Unasked && r.SkipUnasked {
		f = function.NotChecked.New("%s is not run, so what it would do is not checked", run.Step)
		f.Severity, f.Gap = finding.Info, finding.Gap{What: "pipeline step", Name: cmp.Or(run.Exec, run.Image)}
	}
	f.Hint = run.withAdvice(refusal.Hint)
	if r.SkipUnasked && run.Exec != "" {
		if missing, ok := run.missingProgram(); ok {
			f = missing
		}
	}
	run.Findings, run.Skipped = []finding.Finding{f}, true
}

// withAdvice adds to a hint how the step could run in-process, if it nearly does.
func (s *Step) withAdvice(hint string) string {
	if s.advice == "" {
		return hint
	}
	return hint + "; " + s.advice
}

// missingProgram reports an exec step whose relative path leads to no program. One on PATH is
// for the machine that renders to have.
func (s *Step) missingProgram() (f finding.Finding, missing bool) {
	_, refusal := runner.Locate(s.Package, s.Exec)
	if refusal == nil || !strings.Contains(refusal.Program, "/") {
		return f, false
	}
	f = program.NotFound.New("%s cannot be run, because %s", s, refusal.Reason).
		WithHint("%s; kpt itself looks only from its working directory", refusal.Hint)
	found := program.Find(s.Package, refusal.Program)
	if len(found) == 0 {
		return f, true
	}
	right := "./" + relative(s.Package, found[0])
	f = f.WithHint("write %s, and run kpt from %s, as it looks only from its working directory", right, s.Package)
	// The command is split as a shell would, so a path that needs quotes is left to its author.
	if !strings.Contains(s.Exec, refusal.Program) || strings.ContainsAny(right, " \t\n'\"\\#") {
		return f, true
	}
	edit := s.kptfile.ReplaceEdit(document.Get(s.node, "exec"), refusal.Program, right)
	if len(found) > 1 {
		return f.WithGuess(edit), true
	}
	return f.WithFix(edit), true
}

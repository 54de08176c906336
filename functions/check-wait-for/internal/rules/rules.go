// Package rules holds the rules of check-wait-for, several of which serve more than one applier.
package rules

import (
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/index"
)

// The rules.
var (
	Rejected   = finding.Rule{ID: "wait-rejected", Severity: finding.Error, Summary: "Pulumi rejects a waitFor expression, after it has written the object."}
	Never      = finding.Rule{ID: "wait-never-ends", Severity: finding.Error, Summary: "A waitFor expression can never hold for this kind."}
	Misleading = finding.Rule{ID: "wait-misleading", Severity: finding.Warning, Summary: "A waitFor expression means something else than it says."}
	Ignored    = finding.Rule{ID: "annotation-ignored", Severity: finding.Warning, Summary: "An applier passes over an annotation, or its value, without a word."}
	Status     = finding.Rule{ID: "status-unreadable", Severity: finding.Warning, Summary: "A status has a shape on which kpt live apply hangs or panics."}
	Malformed  = finding.Rule{ID: "dependency-malformed", Severity: finding.Error, Summary: "A depends-on or apply-time-mutation annotation does not parse, or repeats itself."}
	External   = finding.Rule{ID: "dependency-external", Severity: finding.Error, Summary: "A dependency is not among the objects that are applied."}
	Cycle      = index.Cycle
	Early      = finding.Rule{ID: "dependency-ends-early", Severity: finding.Info, Summary: "A dependency counts as ready before its work is done."}
	Path       = finding.Rule{ID: "mutation-invalid", Severity: finding.Error, Summary: "An apply-time mutation fails in mid-apply."}
	Deadlock   = finding.Rule{ID: "apply-deadlock", Severity: finding.Warning, Summary: "An object cannot become ready before the apply goes on, which waits for it."}
	Hook       = finding.Rule{ID: "hook-unknown", Severity: finding.Warning, Summary: "Helm or Argo CD does not know a hook's name."}
	HookOrder  = finding.Rule{ID: "hook-deadlock", Severity: finding.Warning, Summary: "A hook or a wave needs an object that comes later."}
)

// Warning lowers a finding that rests on something which cannot be proved here.
func Warning(f finding.Finding) finding.Finding {
	f.Severity = finding.Warning
	return f
}

// Respell gives a finding the fix that sets an annotation of r to right. If that is "", it gives none.
func Respell(f finding.Finding, r *document.Resource, key, right string, safe bool) finding.Finding {
	if right == "" {
		return f
	}
	_, written := document.Entry(document.Get(r.Root, "metadata", "annotations"), key)
	if safe {
		return f.WithFix(r.SetEdit(written, right))
	}
	return f.WithGuess(r.SetEdit(written, right))
}

// Suggest gives a finding the hint to write right. If that is "", the hint stays.
func Suggest(f finding.Finding, right string) finding.Finding {
	if right == "" {
		return f
	}
	return f.WithHint("write `%s`", right)
}

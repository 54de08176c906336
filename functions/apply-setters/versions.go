package applysetters

import (
	"slices"

	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// failIfPinned ends a run that set no field as the catalog's v0.1.1 does, which is also its v0.1.
// The versions before and after that succeed.
func failIfPinned(pass *function.Pass) {
	// A step that was not run might have made the fields.
	if !pass.Pinned("v0.1") || pass.Pinned("v0.1.0") || pass.Failed() || pass.Target.Unfinished {
		return
	}
	// A check has told of the cause already, and has no render to fail.
	if pass.Target.Applier != function.Listed && slices.ContainsFunc(pass.Findings, func(f finding.Finding) bool { return f.Rule == ruleMisspelt.ID }) {
		return
	}
	f := ruleUnused.New("no field follows any of the setters, and for that the catalog's apply-setters v0.1 fails").
		WithHint("remove the step, or pin v0.2, which passes")
	f.Severity = finding.Error
	pass.Report(nil, nil, f)
}

// Package rules holds the rules of validate-schema, and the wording that built-in kinds and
// custom resources share.
package rules

import "github.com/krmpipe/krmpipe/pkg/finding"

// The rules.
var (
	FieldUnknown = finding.Rule{ID: "field-unknown", Severity: finding.Error, Summary: "An object has a field that its kind lacks, or has it at the wrong level."}
	FieldMissing = finding.Rule{ID: "field-missing", Severity: finding.Error, Summary: "An object lacks a field that the API server requires."}
	TypeWrong    = finding.Rule{ID: "type-wrong", Severity: finding.Error, Summary: "A value has another type than its field takes."}
	ValueInvalid = finding.Rule{ID: "value-invalid", Severity: finding.Error, Summary: "A value is not among those that its field takes."}

	FieldConflict  = finding.Rule{ID: "field-conflict", Severity: finding.Error, Summary: "A field is not allowed together with another."}
	EntryDuplicate = finding.Rule{ID: "entry-duplicate", Severity: finding.Error, Summary: "Two entries of a list share what must tell them apart."}

	SelectorMismatch = finding.Rule{ID: "selector-mismatch", Severity: finding.Error, Summary: "A workload's selector does not match the labels of its own pods."}
	NameUndeclared   = finding.Rule{ID: "name-undeclared", Severity: finding.Error, Summary: "A mount or the like names what its own object does not declare."}

	APIRemoved = finding.Rule{ID: "api-removed", Severity: finding.Error, Summary: "Kubernetes no longer serves a kind at that version."}
	APIUnknown = finding.Rule{ID: "api-unknown", Severity: finding.Error, Summary: "A group of Kubernetes's own lacks the kind or the version."}
)

// All returns every rule, in the order of the README.
func All() []finding.Rule {
	return []finding.Rule{
		FieldUnknown, FieldMissing, TypeWrong, ValueInvalid, FieldConflict, EntryDuplicate, SelectorMismatch, NameUndeclared, APIRemoved, APIUnknown,
		CRDRuleFailed, CRDMismatch, CRDInvalid,
	}
}

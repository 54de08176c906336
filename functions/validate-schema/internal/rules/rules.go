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
)

// All returns every rule, in the order of the README.
func All() []finding.Rule {
	return []finding.Rule{
		FieldUnknown, FieldMissing, TypeWrong, ValueInvalid, FieldConflict, EntryDuplicate,
		CRDRuleFailed, CRDMismatch, CRDInvalid,
	}
}

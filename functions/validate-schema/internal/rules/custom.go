package rules

import (
	"fmt"
	"maps"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// The rules that only custom resources and their definitions have.
var (
	CRDRuleFailed = finding.Rule{ID: "crd-rule-failed", Severity: finding.Error, Summary: "A custom resource breaks a CEL rule of its CRD."}
	CRDMismatch   = finding.Rule{ID: "crd-mismatch", Severity: finding.Error, Summary: "A custom resource has a version or a kind that its CRD does not serve."}
	CRDInvalid    = finding.Rule{ID: "crd-invalid", Severity: finding.Error, Summary: "A CRD has a schema that the API server does not take."}
)

// Trial returns what judge would report of the object, and reports none of it.
func (o *Object) Trial(judge func(*Object)) []finding.Finding {
	pass, trial := *o.Pass, *o
	pass.Findings = nil
	trial.Pass, trial.faulty, trial.meant = &pass, maps.Clone(o.faulty), maps.Clone(o.meant)
	judge(&trial)
	return pass.Findings
}

// BreaksRule reports at n that a CEL rule does not hold for the value self. The reason is the
// CRD's own, and may quote any part of self.
func (o *Object) BreaksRule(n, self *document.Node, reason string) {
	for inner := range document.Nodes(document.Resolve(self)) {
		if text := document.Text(inner); text != "" && strings.Contains(reason, text) && o.Hidden(inner) {
			reason = strings.ReplaceAll(reason, text, "...")
		}
	}
	where := ""
	if field := o.Field(n); field != "" {
		where = " in " + field
	}
	if len(document.Resolve(n).Content) > 0 {
		n = o.keyOf(n)
	}
	o.Report(n, CRDRuleFailed.New("%s breaks a rule of its CRD%s: %s", o, where, strings.Join(strings.Fields(reason), " ")))
}

// BadSchema reports a part n of a CRD's schema. The reason ends the message.
func (o *Object) BadSchema(n *document.Node, format string, args ...any) {
	if !o.Pending(n) {
		reason := fmt.Sprintf(format, args...)
		o.Report(o.keyOf(n), CRDInvalid.New("%s has a schema that the API server rejects at %s: %s", o, o.Field(n), reason))
	}
}

package builtin

import (
	"slices"

	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/rules"
)

func selectorChecks() table {
	return table{
		"meta.k8s.io/v1.LabelSelector": {at("matchLabels", labels)},
		"meta.k8s.io/v1.LabelSelectorRequirement": {
			required("key", "operator"),
			at("key", qualified),
			at("operator", among("In", "NotIn", "Exists", "DoesNotExist")),
			at("values[]", labelValue),
			valuesByOperator(),
		},
	}
}

func valuesByOperator() check {
	return all(
		when(is("operator", "In", "NotIn", "Gt", "Lt"), required("values")),
		forbidden(is("operator", "Exists", "DoesNotExist"), "values"),
	)
}

// selectsTemplate demands that a workload's selector matches the labels of its own pods.
func selectsTemplate(spec value) {
	selector, podLabels := spec.key("selector"), spec.get("template.metadata.labels")
	report := func(v value, what string) {
		if spec.key("template").present() && spec.settled("selector", "template.metadata.labels") {
			spec.o.Report(v.node, rules.SelectorMismatch.New("the selector of %s %s, so the API server rejects it", spec.o, what).
				WithHint("make spec.selector and spec.template.metadata.labels agree; the selector of a live object cannot change"))
		}
	}
	wanted := selector.key("matchLabels")
	if selector.schema.Open() {
		wanted = selector // a ReplicationController's is a plain map
	}
	for key, want := range wanted.fields() {
		if got := podLabels.key(key.text()); got.node == nil {
			report(key, "asks for the label "+key.show()+", which its pods lack")
		} else if got.text() != want.text() {
			report(got, "asks for "+want.show()+" in the label "+key.show()+", where its pods have "+got.show())
		}
	}
	for term := range selector.each("matchExpressions[]") {
		got := podLabels.key(term.key("key").text())
		isIn := got.node != nil && slices.Contains(term.key("values").texts(), got.text())
		holds, known := map[string]bool{"In": isIn, "NotIn": !isIn, "Exists": got.node != nil, "DoesNotExist": got.node == nil}[term.key("operator").text()]
		if known && !holds && !term.key("key").blank() && (term.key("values").given() || term.key("operator").text() != "In") {
			report(term, "has a term on the label "+term.key("key").show()+" that its pods do not meet")
		}
	}
}

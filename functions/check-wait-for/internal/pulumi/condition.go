package pulumi

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/live"
	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// parseCondition reads Type or Type=Status. Pulumi rejects none, so each fault is a hang.
func (e *expression) parseCondition(text string) {
	kind, status, hasStatus := strings.Cut(text, "=")
	e.isCondition, e.subject, e.value = true, kind, status
	if !hasStatus {
		e.value = "True"
	}
	clean := func(word string) string { return strings.Trim(word, "\"' \t\r\n=") }
	respell := func(kind, status string) string {
		return strings.TrimSuffix(conditionPrefix+clean(kind)+"="+clean(status), "=")
	}
	var v *verdict
	switch {
	case clean(kind) == "":
		v = never("it names no condition")
		v.hint = "write condition=Type"
	case strings.Contains(text, ","):
		v = never("a comma does not separate conditions")
		var members []string
		for member := range strings.SplitSeq(text, ",") {
			members = append(members, conditionPrefix+strings.TrimPrefix(strings.TrimSpace(member), conditionPrefix))
		}
		v.right = jsonList(members)
	case strings.HasSuffix(clean(kind), "!"):
		v = never("there is no !=, so the ! is part of the condition's name")
		v.hint = "name the status to wait for"
		v.right = respell(strings.TrimSuffix(clean(kind), "!"), map[string]string{"true": "False", "false": "True"}[strings.ToLower(clean(status))])
	case hasStatus && status == "":
		v = never("the status after = is empty")
		v.right = respell(kind, "")
	case clean(kind) != kind || clean(status) != status:
		v = never("the quotes, white space or second = become part of what is compared")
		v.right = respell(kind, status)
	default:
		return
	}
	v.hint = cmp.Or(v.hint, "write condition=Type or condition=Type=Status, or a JSON array of them")
	e.verdicts = append(e.verdicts, *v)
}

func (e *expression) judgeCondition(t target) *verdict {
	v := e.judgeEntry(t)
	if v == nil || v.right == "" || strings.EqualFold(e.value, "True") {
		return v
	}
	// What is proposed for another type must not turn the awaited status round.
	if name, ok := strings.CutPrefix(v.right, conditionPrefix); ok && !strings.Contains(name, "=") {
		v.right += "=" + e.value
	} else if meant, _ := document.ParseBool(e.value); !ok && !meant {
		v.right = ""
	}
	return v
}

// onlyTrue lists the conditions that the stock controllers leave out, rather than set to False.
var onlyTrue = map[string][]string{
	"Deployment": {"ReplicaFailure"}, "ReplicaSet": {"ReplicaFailure"}, "ReplicationController": {"ReplicaFailure"},
	"Job": {"Complete", "Failed"}, "CertificateSigningRequest": {"Approved", "Denied", "Failed"},
}

func (e *expression) judgeEntry(t target) *verdict {
	list, m := t.walk(t.Top(), []step{{name: "status"}, {name: "conditions"}})
	if m != nil && t.Builtin {
		return t.instead(never("a %s has no conditions", t.Kind()), e.subject)
	} else if m != nil {
		m.hint = "wait for a field that the CRD declares, with jsonpath="
		return m.verdict
	}
	entry := live.Cursor{Path: live.ConditionsPath + "[]", Schema: list.Schema.Elem()}
	if v := t.judgeShape(list.Schema, entry); v != nil {
		v.hint = "wait for the field with jsonpath="
		return v
	}
	types := t.choices(live.Cursor{Path: entry.Path + ".type", Schema: entry.Schema.Field("type")})
	if len(types) > 0 && !containsFold(types, e.subject) {
		return t.instead(never("a %s has only the conditions %s", t.Kind(), finding.Quoted(types, "and")), e.subject, types...)
	}
	if v := t.judgeOpenType(e.subject); v != nil {
		return v
	}
	if t.Builtin && strings.EqualFold(e.value, "False") && containsFold(onlyTrue[t.Kind()], e.subject) {
		return &verdict{rule: rules.Misleading, reason: "which Kubernetes leaves out until it is true, and absence is not False", hint: "wait for a condition that becomes True"}
	}
	statuses := t.choices(live.Cursor{Path: entry.Path + ".status", Schema: entry.Schema.Field("status")})
	proved := len(statuses) > 0
	if !proved {
		statuses = []string{"True", "False", "Unknown"}
	}
	if containsFold(statuses, e.value) {
		return nil
	}
	v := never("a condition's status is %s", finding.Quoted(statuses, "or"))
	v.hint = "use one of those"
	if !proved {
		v.unproved, v.reason = true, fmt.Sprintf("which holds only if this kind really gives a condition the status %q", e.value)
		v.hint = "use " + finding.Quoted(statuses, "or")
	}
	status := finding.Nearest(e.value, statuses)
	if meant, ok := document.ParseBool(strings.ToLower(e.value)); ok && containsFold(statuses, "true") {
		status = map[bool]string{true: "True", false: "False"}[meant]
	}
	if status != "" {
		v.right = conditionPrefix + e.subject + "=" + status
	}
	return v
}

// judgeShape checks that Pulumi's matcher can read the conditions at all.
func (t target) judgeShape(list *kinds.Schema, entry live.Cursor) *verdict {
	if kind := list.Type(); kind != kinds.Array && kind != kinds.Any {
		return never("status.conditions is %s, not a list", live.Article(kind))
	}
	if kind := entry.Schema.Type(); kind != kinds.Object && kind != kinds.Any {
		return never("each condition is %s, on which Pulumi panics", live.Article(kind))
	}
	for _, name := range []string{"type", "status"} {
		at, m := t.enter(entry, name)
		if kind := at.Schema.Type(); m != nil {
			return m.verdict
		} else if !live.MayBeString(kind) {
			return never("a condition's %s is %s, and Pulumi skips all but strings", name, live.Article(kind))
		}
	}
	return nil
}

// judgeOpenType looks only for plain slips where anyone may add conditions.
func (t target) judgeOpenType(name string) *verdict {
	if t.Conditions == nil || !t.Conditions.Open || containsFold(t.Conditions.Types, name) {
		return nil
	}
	for _, gate := range document.Items(t.Root, "spec", "readinessGates") {
		if strings.EqualFold(document.Text(gate, "conditionType"), name) {
			return nil
		}
	}
	phases := append(slices.Clip(t.Schema.Field("status").Field("phase").Enum()), "Complete", "Completed", "Available")
	if finding.Nearest(name, t.Conditions.Types) == "" && (t.Kind() != "Pod" || !containsFold(phases, name)) {
		return nil
	}
	v := &verdict{rule: rules.Never, unproved: true, reason: fmt.Sprintf("which holds only if something besides Kubernetes gives this %s that condition", t.Kind())}
	return t.instead(v, name, t.Conditions.Types...)
}

// instead adds what to wait for in place of the condition called name, which the kind lacks.
func (t target) instead(v *verdict, name string, types ...string) *verdict {
	v.hint = "wait for a field with jsonpath=, or remove the annotation"
	phases := t.Schema.Field("status").Field("phase").Enum()
	phase := slices.IndexFunc(phases, func(p string) bool {
		return strings.EqualFold(p, name) || p == "Succeeded" && strings.HasPrefix(name, "Complete")
	})
	switch near := finding.Nearest(name, types); {
	case near != "":
		v.right = conditionPrefix + near
	case phase >= 0:
		v.right = withValue("{.status.phase}", phases[phase])
	case t.Conditions != nil && t.Conditions.Ready != "":
		v.right = conditionPrefix + t.Conditions.Ready
	case t.Builtin && readyPhase[t.Kind()] != "":
		v.right = withValue("{.status.phase}", readyPhase[t.Kind()])
	case t.Builtin && t.Schema.Field("status").Field("readyReplicas") != nil && document.Text(t.Root, "spec", "replicas") != "0":
		v.right = withValue("{.status.readyReplicas}", cmp.Or(document.Text(t.Root, "spec", "replicas"), "1"))
	}
	return v
}

func containsFold(words []string, word string) bool {
	return slices.ContainsFunc(words, func(other string) bool { return strings.EqualFold(other, word) })
}

// Package pulumi checks the annotations that tell Pulumi's Kubernetes provider what to wait for.
package pulumi

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

const (
	waitFor         = "pulumi.com/waitFor"
	skipAwait       = "pulumi.com/skipAwait"
	deletionPolicy  = "pulumi.com/deletionPropagationPolicy"
	replaceUnready  = "pulumi.com/replaceUnready"
	patchForce      = "pulumi.com/patchForce"
	patchFieldOwner = "pulumi.com/patchFieldManager"
	autonamed       = "pulumi.com/autonamed"
)

// TimeoutSeconds is the annotation that limits a wait.
const TimeoutSeconds = "pulumi.com/timeoutSeconds"

// Keys returns the annotations that Pulumi reads.
func Keys() []string {
	return []string{waitFor, skipAwait, TimeoutSeconds, deletionPolicy, replaceUnready, patchForce, patchFieldOwner, autonamed}
}

// A Version is a release of Pulumi's Kubernetes provider, packed so that later ones are greater.
type Version int

const (
	// firstWaitFor introduced the annotation.
	firstWaitFor Version = 4_018_000
	// objectsMatch let an object or array match without a value, and the annotation beat built-in waiting.
	objectsMatch Version = 4_018_004
	// rfc9535 replaced client-go's JSONPath dialect.
	rfc9535 Version = 4_024_000
	current Version = 4_033_000
)

// ReadVersion returns the provider that the settings name.
func ReadVersion(s function.Settings) Version {
	text := strings.TrimPrefix(s.Text("pulumiVersion"), "v")
	if text == "" || text == "current" {
		return current
	}
	parts := strings.Split(text, ".")
	var v Version
	for _, part := range append(parts, "0")[:min(len(parts)+1, 3)] {
		n, err := strconv.ParseUint(part, 10, 9)
		if err != nil || len(parts) < 2 || len(parts) > 3 {
			s.Invalid("pulumiVersion", "a version such as 4.24.0")
			break
		}
		v = v*1000 + Version(n)
	}
	return v
}

// builtInWaiting lists the kinds that the provider awaits by its own logic.
var builtInWaiting = []string{
	"Deployment", "StatefulSet", "DaemonSet", "Job", "Pod", "Service", "Ingress", "PersistentVolume",
	"PersistentVolumeClaim", "ReplicationController", "ResourceQuota", "Secret", "ServiceAccount",
}

type checker struct {
	*function.Pass
	provider Version
	// mayApply is false if another tool is known to apply the objects.
	mayApply bool
	// expressions caches what was made of each waitFor expression.
	expressions map[string]*expression
}

// Check reports the faults of Pulumi's annotations. If Pulumi may not be what applies the objects, none is an error.
func Check(pass *function.Pass, provider Version, mayApply bool) {
	c := &checker{Pass: pass, provider: provider, mayApply: mayApply, expressions: map[string]*expression{}}
	for _, o := range pass.Objects() {
		c.checkObject(o)
	}
}

func (c *checker) report(o *document.Resource, n *document.Node, f finding.Finding) {
	if !c.mayApply {
		f = rules.Warning(f)
	}
	c.Report(o, n, f)
}

// hasVariable reports whether text holds what is replaced before Pulumi sees it. Braces alone are a path's own.
func (c *checker) hasVariable(text string) bool {
	return c.Target.FillsPlaceholders() && (strings.Contains(text, "${") || strings.Contains(text, "{{"))
}

func (c *checker) checkObject(o *document.Resource) {
	c.checkOptions(o)
	n := o.Annotation(waitFor)
	ignored := func(reason, hint string) {
		c.report(o, n, rules.Ignored.New("Pulumi does not read the waitFor of %s%s", o, reason).WithHint("%s", hint))
	}
	switch text := document.Text(n); {
	case text == "", c.hasVariable(text):
	case document.Text(o.Annotation(skipAwait)) == "true":
		ignored(", because skipAwait comes first", "remove one of the two annotations")
	case c.provider < firstWaitFor:
		ignored(" before provider 4.18.0", "upgrade the provider")
	case c.provider < objectsMatch && kinds.Builtin(kinds.Of(o)) && slices.Contains(builtInWaiting, o.Kind()):
		ignored(" before provider 4.18.4", "upgrade the provider")
	default:
		c.checkWaitFor(o, n, text)
	}
}

// splitList returns the expressions of an annotation: the members of a JSON array of strings, or else the text itself.
func splitList(text string) (members []string, isList bool) {
	if strings.HasPrefix(strings.TrimSpace(text), "[") && json.Unmarshal([]byte(text), &members) == nil {
		return members, true
	}
	return []string{text}, false
}

func (c *checker) verdicts(o *document.Resource, text string) []verdict {
	e := c.expressions[text]
	if e == nil {
		e = parseExpression(text, c.provider)
		c.expressions[text] = e
	}
	return e.judge(c, o)
}

func (c *checker) checkWaitFor(o *document.Resource, n *document.Node, text string) {
	members, isList := splitList(text)
	if len(members) == 0 {
		c.report(o, n, rules.Rejected.New("Pulumi rejects the waitFor of %s: the list is empty", o).WithHint("remove the annotation"))
	}
	repairedList := sync.OnceValue(func() string { return c.proposal(o, text) })
	for _, member := range members {
		for _, v := range c.verdicts(o, member) {
			f := v.rule.New("%s waits for %q, %s", o, member, v.reason)
			f.Hint = v.hint
			if v.unproved {
				f = rules.Warning(f)
			}
			right := c.proposal(o, v.right)
			if right != "" && isList {
				// The list cannot be proposed while another member is past repair, but this one can be told.
				f, right = f.WithHint("write `%s`", right), repairedList()
			}
			// Only a rejected expression has no meaning yet that a repair could change.
			safe := v.rule == rules.Rejected && !v.guessed && !isList && right == v.right
			c.report(o, n, rules.Respell(rules.Suggest(f, right), o, waitFor, right, safe))
		}
	}
}

// proposal returns the annotation text with every repair made, or "" if it would still draw an error.
func (c *checker) proposal(o *document.Resource, text string) string {
	const mostRepairs = 6
	members, isList := c.repair(o, text, mostRepairs)
	switch {
	case len(members) == 0:
		return ""
	case isList:
		return jsonList(members)
	}
	return members[0]
}

// repair follows each expression's repairs, as one fault may hide the next. It returns nil if an error stays.
func (c *checker) repair(o *document.Resource, text string, tries int) (repaired []string, isList bool) {
	if text == "" || tries == 0 {
		return nil, false
	}
	members, isList := splitList(text)
	for _, member := range members {
		right, verdicts := []string{member}, c.verdicts(o, member)
		if i := slices.IndexFunc(verdicts, func(v verdict) bool { return v.right != "" }); i >= 0 {
			var grew bool
			right, grew = c.repair(o, verdicts[i].right, tries-1)
			isList = isList || grew
		} else if slices.ContainsFunc(verdicts, func(v verdict) bool { return v.rule != rules.Misleading && !v.unproved }) {
			right = nil
		}
		if right == nil {
			return nil, false
		}
		repaired = append(repaired, right...)
	}
	return slices.Compact(repaired), isList
}

func jsonList(members []string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(members) // strings into memory cannot fail
	return strings.TrimSpace(out.String())
}

// checkOptions checks the annotations beside waitFor. Pulumi falls back to a default for any value that it does not know.
func (c *checker) checkOptions(o *document.Resource) {
	for key, n := range document.Fields(document.Get(o.Root, "metadata", "annotations")) {
		text := document.Text(n)
		if !strings.HasPrefix(key.Value, "pulumi.com/") || text == "" || c.hasVariable(text) {
			continue
		}
		report := func(effect, hint, right string) {
			f := rules.Ignored.New("%s has %s: %q, %s", o, key.Value, text, effect).WithHint("%s", hint)
			c.report(o, n, rules.Respell(rules.Suggest(f, right), o, key.Value, right, false))
		}
		switch word := strings.ToLower(strings.TrimSpace(text)); key.Value {
		case skipAwait, patchForce, replaceUnready:
			if meant, isBool := document.ParseBool(word); text != "true" && (meant || !isBool && word != "0") {
				right := finding.Nearest(word, []string{"true", "false"})
				if meant || word == "1" {
					right = "true"
				}
				report("which Pulumi reads as false", `write "true", or remove the annotation`, right)
			} else if text == "true" && key.Value == replaceUnready && o.Kind() != "Job" {
				report("which Pulumi reads only on a Job", "remove the annotation", "")
			}
		case TimeoutSeconds:
			if seconds, err := strconv.Atoi(text); err != nil {
				report("which is no whole number, so Pulumi keeps its default of ten minutes", "write a number of seconds", inSeconds(word))
			} else if seconds <= 0 {
				report("so the wait fails at once", "write a positive number, or use "+skipAwait, "")
			}
		case deletionPolicy:
			if policies := []string{"orphan", "background", "foreground"}; !slices.Contains(policies, strings.ToLower(text)) {
				report("which Pulumi reads as foreground", "use "+finding.Quoted(policies, "or"), finding.Nearest(text, policies))
			}
		case autonamed:
			report("which is Pulumi's own, and is ignored here", "remove the annotation", "")
		}
	}
}

func inSeconds(text string) string {
	for _, unit := range []string{"", "s"} {
		if d, err := time.ParseDuration(text + unit); err == nil && d >= time.Second {
			return strconv.Itoa(int(d.Round(time.Second).Seconds()))
		}
	}
	return ""
}

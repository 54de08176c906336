package rules

import (
	"regexp"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// This file knows what an object may still gain on its way to the cluster.

// What people leave for envsubst, sed, a template engine or a reader to fill in.
const (
	// variables are $NAME, ${NAME}, $(NAME), {{ name }}, {name}, <name>, [NAME], %NAME%, @NAME@, __NAME__ and _name_.
	variables = `\$\{[^{}]*\}|\$\([^()]*\)|\$[A-Za-z_]\w*|\{\{.*\}\}|\{[\w.-]+\}|<[^<>]+>|\[[A-Z_-]+\]|%[\w-]+%|@[\w.-]+@|__\w+__|^_[a-zA-Z]+_$`
	// capitals are TWO_WORDS.
	capitals = `\b[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+\b`
	// reminders ask for a value in words.
	reminders = `(?:^|[^./\w])(?:NAMESPACE|PORT|HOSTNAME|USERNAME|PASSWORD|DOMAIN|VERSION|TODO|FIXME|TBD)\b|^(?:[xX]{3,}|\*{3,}|\.\.\.)$|` +
		`(?i:(?:change|replace|patch|fill|update)[-_ ]?(?:me|this|with|in)\b|changeme|\byour[-_ ]|placeholder|redacted|overridden)`
)

var (
	placeholder      = compileOnce(variables + `|` + capitals + `|` + reminders)
	capitalWord      = compileOnce(`^[A-Z]{3,}$`)
	variable         = compileOnce(variables)
	wholePlaceholder = compileOnce(`^\s*(?:` + variables + `|` + capitals + `|` + reminders + `)\s*$`)
)

func compileOnce(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// Pending reports whether n gets its value only later: from SOPS, a variable, a template or an
// apply-time mutation. It is slow, so ask only about a value that would otherwise be a fault.
func (o *Object) Pending(n *document.Node) bool {
	target, text := o.Pass.Target, document.Text(n)
	switch {
	case document.TypeOf(n) == document.Map:
		return target.FillsPlaceholders() && kinds.PlaceholderNode(n) || len(document.Resolve(n).Content) == 2 && o.hasPlaceholderKey(n)
	case strings.HasPrefix(text, "ENC["), strings.HasPrefix(text, "ref+"), strings.Contains(text, "<path:"): // SOPS, vals and Argo CD's Vault plugin
		return true
	case target.Variables && strings.Contains(text, "${"):
		return true
	case o.Origin == nil && strings.Contains(text, "$("): // kustomize fills in its vars last
		return true
	case text != "" && (target.Open() || isSetter(n)) && placeholder().MatchString(text):
		return !o.isKey(n) || o.isPlaceholderKey(n, document.Get(o.holderOf(n), text))
	}
	return o.mutatedAtApply(n)
}

// IsReminder reports whether n is a word in capitals, such as SIZE, that a reader is to replace.
// Ask only where no word is a value, as in a number's field.
func (o *Object) IsReminder(n *document.Node) bool {
	_, isBoolean := document.ParseBool(document.Text(n))
	return o.Pass.Target.Open() && !isBoolean && capitalWord().MatchString(document.Text(n))
}

func isSetter(n *document.Node) bool {
	return strings.Contains(document.Resolve(n).LineComment, "kpt-set:")
}

// isPlaceholderKey tells a key that stands for other lines from the name of a variable, which has a value.
func (o *Object) isPlaceholderKey(key, value *document.Node) bool {
	isEmpty := document.Text(value) == "" && (value == nil || len(document.Resolve(value).Content) == 0)
	return o.Pass.Target.Open() && strings.ContainsAny(key.Value, "$_{<[%@") &&
		(variable().MatchString(key.Value) || isEmpty && wholePlaceholder().MatchString(key.Value))
}

func (o *Object) hasPlaceholderKey(holder *document.Node) bool {
	for key, value := range document.Fields(holder) {
		if o.isPlaceholderKey(key, value) {
			return true
		}
	}
	return false
}

// standsForStructure reports whether a string may yet become a list or a map. One that only holds a variable cannot.
func (o *Object) standsForStructure(n *document.Node) bool {
	text := document.Text(n)
	isCapability := strings.HasPrefix(o.Field(n), "capabilities.") && !variable().MatchString(text)
	return strings.HasPrefix(text, "ENC[") || wholePlaceholder().MatchString(text) && !isCapability || o.mutatedAtApply(n)
}

// mutatedAtApply reports whether the target of an apply-time mutation ends in the key of n.
func (o *Object) mutatedAtApply(n *document.Node) bool {
	text := document.Text(o.Annotation("config.kubernetes.io/apply-time-mutation"))
	if text == "" || n == nil || len(document.Resolve(n).Content) > 0 {
		return false
	}
	keys := keysOf(o.pathOf(n))
	mutations, _ := document.ParseValue(text)
	for _, mutation := range document.Items(mutations) {
		if len(keys) > 0 && strings.Contains(document.Text(mutation, "targetPath"), keys[len(keys)-1]) {
			return true
		}
	}
	return false
}

// IsEnvelope reports whether a key at the top of the object is taken off before the apply, as SOPS's is.
func (o *Object) IsEnvelope(key *document.Node) bool {
	sops, _ := document.Entry(o.Root, "sops")
	return sops == key
}

package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// An Object is a resource that is being judged. Its methods word each sort of fault, and stay
// silent where the fault is already reported or the value is not known yet. They take nodes as
// they are written, so a node may be an alias.
type Object struct {
	*document.Resource
	Pass *function.Pass
	// Schema describes the whole object, for the hints of [Object.Unknown]. It may be nil.
	Schema *kinds.Schema
	// Release is the release of Kubernetes that the user states, or 0 for any that is supported.
	Release kinds.Release

	// faulty holds the nodes that have a finding.
	faulty map[*document.Node]bool
	// meant holds the fields that an unknown key was probably meant to be.
	meant map[field]bool
	// fragment is the answer of [Object.Fragment], once it is known.
	fragment *bool
}

// A field is a key of one map, which the map may lack.
type field struct {
	holder *document.Node
	name   string
}

// Report records a finding at n, unless n has one already or is [Object.Pending].
func (o *Object) Report(n *document.Node, f finding.Finding) {
	if n == nil || o.Faulty(n) || o.Pending(n) {
		return
	}
	// Most likely postBuild is missing, but some clusters have a webhook that adds it.
	if o.Pass.Target.Applier == function.Flux && strings.Contains(document.Text(n), "${") {
		f = f.WithHint("Flux fills in a variable only if the Kustomization has postBuild")
		f.Severity = finding.Warning
	}
	o.record(n, f)
}

func (o *Object) record(n *document.Node, f finding.Finding) {
	o.SetAside(n)
	o.Pass.Report(o.Resource, n, o.Pass.Target.UnlessUnfinished(f))
}

// SetAside treats n as if it had a finding, so that it draws none, and no rule builds on it.
func (o *Object) SetAside(n *document.Node) {
	if o.faulty == nil {
		o.faulty = map[*document.Node]bool{}
	}
	o.faulty[document.Resolve(n)] = true
}

// flooded reports whether the object has so many faults that searching for a hint to each would take too long.
func (o *Object) flooded() bool { return len(o.faulty) > 200 }

// Faulty reports whether n has a finding.
func (o *Object) Faulty(n *document.Node) bool { return o.faulty[document.Resolve(n)] }

// Sound reports whether n and all below it are known and have no finding, so that a rule may
// draw conclusions from them.
func (o *Object) Sound(n *document.Node) bool {
	n = document.Resolve(n)
	if n == nil {
		return true
	}
	return !o.Faulty(n) && !o.Pending(n) && !slices.ContainsFunc(n.Content, func(child *document.Node) bool { return !o.Sound(child) })
}

// Hidden reports whether n may hold the value of a Secret or a setter, which no finding may
// hold in its message, its hint or its fix.
func (o *Object) Hidden(n *document.Node) bool {
	if isSetter(n) {
		return true
	}
	if o.Kind() == "Secret" && document.Get(o.Root, "type") != n && document.Get(o.Root, "metadata", "name") != n {
		return true
	}
	return o.Origin == nil && o.File.HoldsSecret(document.Resolve(n).Line)
}

// Show gives a value for a message: quoted if it is a string, and "a value" if it is hidden or long.
func (o *Object) Show(n *document.Node) string {
	const longest = 120
	switch kind, text := document.TypeOf(n), document.Text(n); {
	case kind == document.Map || kind == document.List || kind == document.Null:
		return kind.String()
	case o.Hidden(n) || len(text) > longest:
		return "a value"
	case kind == document.String:
		return strconv.Quote(text)
	default:
		return text
	}
}

// Field names the place of a key or value by its last two keys, as in "env.value". Positions in
// lists are left out, since overlays shift them and the finding has the whole path.
func (o *Object) Field(n *document.Node) string {
	keys := keysOf(o.pathOf(n))
	return strings.Join(keys[max(len(keys)-2, 0):], ".")
}

// FieldBelow is [Object.Field] for a key that the map holder may lack.
func (o *Object) FieldBelow(holder *document.Node, name string) string {
	keys := keysOf(o.pathOf(holder))
	return strings.Join(append(keys[max(len(keys)-1, 0):], name), ".")
}

func (o *Object) pathOf(n *document.Node) document.Path {
	path, _ := document.ParsePath(o.FieldPath(n))
	return path
}

func keysOf(path document.Path) []string {
	var keys []string
	for _, segment := range path {
		if !segment.InList {
			keys = append(keys, segment.Key)
		}
	}
	return keys
}

// Missing reports that the map holder lacks a field. With several names, any one would do.
// Report a map's unknown keys first: one that was meant to be the field is the only fault.
func (o *Object) Missing(holder *document.Node, names ...string) {
	if _, blank := document.Entry(holder, names[0]); blank != nil && len(names) == 1 {
		o.SetAside(blank)
	}
	for _, name := range names {
		first, _, _ := strings.Cut(name, ".")
		if o.Meant(holder, first) {
			return
		}
	}
	if o.Fragment() || o.Faulty(holder) || o.Pending(holder) || o.hasPlaceholderKey(holder) {
		return
	}
	first, _, _ := strings.Cut(names[0], ".")
	o.mean(holder, first) // no other rule is to miss it again
	f := FieldMissing.New("%s has no %s, which the API server requires", o, o.FieldBelow(holder, names[0])).WithHint("add %s", names[0])
	if len(names) > 1 {
		f = FieldMissing.New("%s has no %s in %s, and the API server needs one of them", o, finding.Quoted(names, "or"), cmp.Or(o.Field(holder), "the top level")).
			WithHint("add the one that you mean")
	}
	at := o.keyOf(holder)
	if key, _ := document.Entry(holder, names[0]); key != nil && len(names) == 1 {
		at = key
		f = FieldMissing.New("%s has an empty %s, which the API server rejects", o, o.Field(key)).WithHint("give it a value")
	}
	o.Pass.Report(o.Resource, at, o.Pass.Target.UnlessUnfinished(f.About(names[0])))
}

// keyOf returns the key whose value n is, or else n, so that a finding stands on the line that opens a map.
func (o *Object) keyOf(n *document.Node) *document.Node {
	path := o.pathOf(n)
	last := len(path) - 1
	if last < 0 || path[last].InList {
		return n
	}
	if key, _ := document.Entry(o.holderOf(n), path[last].Key); key != nil {
		return key
	}
	return n
}

// holderOf returns the map or the list that has n as a key or a value.
func (o *Object) holderOf(n *document.Node) *document.Node {
	path := o.pathOf(n)
	return path[:max(len(path)-1, 0)].First(o.Root)
}

// Invalid reports a value that breaks a demand, which completes "it must ...", as in "be at least 1".
func (o *Object) Invalid(n *document.Node, format string, args ...any) {
	o.Report(n, o.Rejected(ValueInvalid, n).WithHint("it must "+format, args...))
}

// Rejected starts a finding that says that the API server rejects the value n.
func (o *Object) Rejected(rule finding.Rule, n *document.Node) finding.Finding {
	if o.isKey(n) {
		keys := keysOf(o.pathOf(n))
		holder := strings.Join(keys[max(len(keys)-3, 0):len(keys)-1], ".")
		return rule.New("%s has the key %q in %s, which the API server rejects", o, n.Value, holder)
	}
	return rule.New("%s has %s in %s, which the API server rejects", o, o.Show(n), o.Field(n))
}

func (o *Object) isKey(n *document.Node) bool {
	key, _ := document.Entry(o.holderOf(n), n.Value)
	return key == n
}

// NotAmong reports a value that is none of those allowed, and offers the nearest.
func (o *Object) NotAmong(n *document.Node, allowed []string) {
	f := o.Rejected(ValueInvalid, n).WithHint("use %s", finding.Quoted(allowed, "or"))
	text := document.Text(n)
	if near := finding.Nearest(text, allowed); near != "" && !o.Hidden(n) {
		f = f.WithHint("did you mean %q?", near).WithGuess(o.SetEdit(n, near))
		f.Fix.Safe = strings.EqualFold(strings.TrimSpace(text), near)
		if o.isKey(n) {
			f = f.WithGuess(o.RenameEdit(n, near))
		}
		// A slip in ISTIO_MUTUAL has the look of a placeholder, but so has the value that was meant.
		if !o.Faulty(n) && placeholder().MatchString(near) && !variable().MatchString(text) {
			o.record(n, f)
		}
	}
	o.Report(n, f)
}

// Conflict reports a field that is not allowed here. The reason completes "... has FIELD, ...",
// as in "which is not allowed together with value".
func (o *Object) Conflict(n *document.Node, format string, args ...any) {
	if !o.Faulty(n) && !o.Pending(n) {
		o.Report(o.keyOf(n), FieldConflict.New("%s has %s, %s", o, o.Field(n), fmt.Sprintf(format, args...)))
	}
}

// Duplicate reports the later of two list entries, or the value in it that repeats.
func (o *Object) Duplicate(n *document.Node) {
	what := o.Show(n)
	if document.TypeOf(n) == document.Map {
		what = "the same entry"
	}
	o.Report(n, EntryDuplicate.New("%s has %s twice in %s, which the API server rejects", o, what, o.Field(n)).
		WithHint("remove or change one of the two"))
}

// Undeclared reports a name that must be among those that the object declares, such as its volumes.
func (o *Object) Undeclared(n *document.Node, what string, declared []string) {
	f := NameUndeclared.New("%s has %s in %s, but no %s of that name, so the API server rejects it", o, o.Show(n), o.Field(n), what).
		WithHint("add the %s, or remove this entry", what)
	if o.flooded() {
		declared = nil
	}
	if near := finding.Nearest(document.Text(n), declared); near != "" && !o.Hidden(n) {
		f = f.WithHint("did you mean %q?", near).WithGuess(o.SetEdit(n, near))
	}
	o.Report(n, f)
}

// Lacks reports that the value n calls for a key or an annotation. With several names, any one would do.
func (o *Object) Lacks(n *document.Node, what string, names ...string) {
	f := FieldMissing.New("%s has no %s %s, which the API server requires for its %s", o, what, finding.Quoted(names, "or"), o.Field(n)).
		WithHint("add it, or change the %s", o.Field(n)).About(names[0])
	o.Pass.Report(o.Resource, n, o.Pass.Target.UnlessUnfinished(f))
}

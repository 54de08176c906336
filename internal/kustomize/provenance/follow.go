package provenance

import (
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// A follower is one comparison of a record with the builder's copy.
type follower struct {
	*Object
	by      Writer
	written []*document.Node
}

// follow returns old if live says the same, and else a new node. old may be nil. A node that
// nothing wrote takes the place of around, the nearest node that was there before.
func (f *follower) follow(old, live, around *document.Node) *document.Node {
	live = document.Resolve(live)
	if f.Restore != nil && live.Kind == yaml.MappingNode {
		if whole := f.Restore(live); whole != nil {
			return whole
		}
	}
	was := document.Resolve(old)
	if was != nil {
		around = old
	}
	if live.Kind == yaml.ScalarNode {
		return f.followScalar(old, live, around)
	}
	if was == nil || was.Kind != live.Kind {
		fresh := &document.Node{Kind: live.Kind, Tag: live.ShortTag()}
		fresh.Content = f.followContent(fresh, live, around)
		return f.note(fresh, record{by: f.by, was: around})
	}
	content := f.followContent(was, live, around)
	if slices.Equal(content, was.Content) {
		return old
	}
	return f.note(&document.Node{Kind: was.Kind, Tag: was.Tag, Content: content}, record{was: old, same: true})
}

func (f *follower) note(n *document.Node, r record) *document.Node {
	if f.made == nil {
		f.made = map[*document.Node]record{}
	}
	f.made[n] = r
	return n
}

func (f *follower) followScalar(old, live, around *document.Node) *document.Node {
	now := AsPrinted(live)
	was := document.Resolve(old)
	if was != nil && was.Kind == yaml.ScalarNode && SameScalar(was, now) {
		return old
	}
	fresh := &document.Node{Kind: yaml.ScalarNode, Tag: now.Tag, Style: now.Style, Value: now.Value}
	// A var or a replacement may leave a string such as 1 without quotes, which kustomize adds when it prints.
	if now.Tag == "!!str" && now.Style == 0 {
		fresh = document.NewString(now.Value)
	}
	// kustomize makes strings of annotations, and of words such as no, without any step's doing.
	if was != nil && was.Kind == yaml.ScalarNode && was.Value == live.Value && document.TypeOf(now) == document.String {
		return f.note(fresh, record{was: old, same: true})
	}
	f.written = append(f.written, fresh)
	return f.note(fresh, record{by: f.by, was: around})
}

// followContent returns was.Content itself as long as nothing differs.
func (f *follower) followContent(was, live, around *document.Node) []*document.Node {
	olds := was.Content
	if !sameShape(was, live) {
		olds = counterparts(was, live)
	}
	content, shared := olds, true
	for i, child := range live.Content {
		var next *document.Node
		switch isKey := live.Kind == yaml.MappingNode && i%2 == 0; {
		// kustomize reads a key such as on as a string, and quotes it.
		case isKey && olds[i] != nil && document.TypeOf(olds[i]) == document.Boolean && child.ShortTag() == "!!str":
			next = f.note(document.NewString(child.Value), record{was: olds[i], same: true})
		case isKey && olds[i] != nil:
			continue
		case isKey:
			next = f.note(&document.Node{Kind: yaml.ScalarNode, Tag: child.ShortTag(), Value: child.Value}, record{by: f.by, was: around, isKey: true})
		default:
			next = f.follow(olds[i], child, around)
		}
		if next != olds[i] && shared {
			content, shared = slices.Clone(olds), false
		}
		if !shared {
			content[i] = next
		}
	}
	return content
}

// sameShape reports whether two collections have their keys, or their named entries, in one order.
func sameShape(was, live *document.Node) bool {
	if len(was.Content) != len(live.Content) {
		return false
	}
	for i, child := range live.Content {
		if live.Kind == yaml.MappingNode && i%2 == 0 && child.Value != was.Content[i].Value {
			return false
		}
		if live.Kind == yaml.SequenceNode && label(child) != label(was.Content[i]) {
			return false
		}
	}
	return true
}

// label is what tells a list entry from its neighbours: its text, or its name.
func label(n *document.Node) string { return document.Text(n) + document.Text(n, "name") }

// counterparts returns, for each child of live, the child of was that it continues, or nil.
func counterparts(was, live *document.Node) []*document.Node {
	olds := make([]*document.Node, len(live.Content))
	if live.Kind == yaml.MappingNode {
		entries := map[string][2]*document.Node{}
		for key, value := range document.Fields(was) {
			entries[key.Value] = [2]*document.Node{key, value}
		}
		for i := 0; i+1 < len(live.Content); i += 2 {
			entry := entries[live.Content[i].Value]
			olds[i], olds[i+1] = entry[0], entry[1]
		}
		return olds
	}
	free := map[string][]*document.Node{}
	for _, item := range was.Content {
		free[label(item)] = append(free[label(item)], item)
	}
	taken := map[*document.Node]bool{}
	for i, item := range live.Content {
		alike := free[label(item)]
		at := slices.IndexFunc(alike, func(old *document.Node) bool { return document.Equal(old, item) })
		if at < 0 && len(alike) > 0 && label(item) != "" {
			at = 0
		}
		if at >= 0 {
			olds[i], taken[alike[at]] = alike[at], true
			free[label(item)] = slices.Delete(alike, at, at+1)
		}
	}
	// An entry that was renamed or edited is known by its position alone.
	for i := range min(len(olds), len(was.Content)) {
		if olds[i] == nil && !taken[was.Content[i]] {
			olds[i] = was.Content[i]
		}
	}
	return olds
}

// AsPrinted returns a scalar as it is in kustomize's output.
func AsPrinted(n *document.Node) *document.Node {
	printed := *n
	printed.Tag = n.ShortTag()
	var date time.Time
	switch {
	// kustomize reads YAML 1.2, and quotes what it took for a string.
	case printed.Tag == "!!str" && document.TypeOf(n) == document.Boolean:
		printed.Style = yaml.DoubleQuotedStyle
	case printed.Tag == "!!timestamp" && n.Decode(&date) == nil:
		printed.Tag, printed.Style, printed.Value = "!!str", yaml.DoubleQuotedStyle, date.Format(time.RFC3339Nano)
	// Its encoder adds line breaks to some folded scalars.
	case n.Style&yaml.FoldedStyle != 0 && strings.Count(n.Value, "\n") > 1:
		if text, err := yaml.Marshal(map[string]*document.Node{"key": n}); err == nil {
			again, _ := document.ParseValue(string(text))
			printed.Style, printed.Value = yaml.LiteralStyle, document.Text(again, "key")
		}
	case printed.Tag == n.Tag:
		return n
	}
	return new(printed)
}

// SameScalar reports whether two scalars are one value, however a number is spelt. A JSON patch respells them all.
func SameScalar(a, b *document.Node) bool {
	kind, other := document.TypeOf(a), document.TypeOf(b)
	isNumber := func(t document.Type) bool { return t == document.Integer || t == document.Float }
	switch {
	case kind == other && (a.Value == b.Value || kind == document.Null):
		return true
	case kind == document.Boolean && other == kind:
		first, _ := document.ParseBool(a.Value)
		second, _ := document.ParseBool(b.Value)
		return first == second
	case kind == document.Integer && other == kind:
		var first, second int64
		return a.Decode(&first) == nil && b.Decode(&second) == nil && first == second
	case isNumber(kind) && isNumber(other):
		var first, second float64
		return a.Decode(&first) == nil && b.Decode(&second) == nil && first == second
	}
	return false
}

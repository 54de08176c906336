package cliutils

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/spyzhov/ajson"

	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/live"
	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

func (c *checker) readMutations(o *object) {
	n := o.Annotation(index.MutationAnnotation)
	if n == nil {
		return
	}
	if kind := document.TypeOf(n); kind != document.String && kind != document.Null {
		c.Report(o.Resource, n, rules.Malformed.New("the apply-time-mutation of %s is %s, not a string, so the apply is refused", o, kind).
			WithHint("put | after the key, so that the list below it is text"))
		return
	}
	mutations, err := index.DecodeMutations(document.Text(n))
	if err != nil {
		c.Report(o.Resource, n, rules.Malformed.New("the apply-time-mutation of %s %v, so the apply is refused", o, err).
			WithHint("write a YAML list of entries with sourceRef, sourcePath and targetPath"))
	}
	manifest := sync.OnceValue(func() *ajson.Node { return asJSON(o.Root) })
	for i, m := range mutations {
		if c.Target.FillsPlaceholders() && kinds.Placeholder(m.Source.String()) {
			o.stageUnknown = true
		} else if c.find(m.Source) == nil && (m.Source.Kind == "" || m.Source.Name == "" || kinds.Placeholder(m.Source.String())) {
			c.Report(o.Resource, n, rules.Malformed.New("an apply-time-mutation of %s has the source %q, which is incomplete or holds a placeholder", o, m.Source).
				WithHint("give sourceRef a kind and a name, and a namespace and group where it has them"))
		} else if f, right := c.depend(o, m.Source, n); f != nil {
			if right != "" {
				f.Hint = fmt.Sprintf("spell out the group, kind, namespace and name of %q in sourceRef", right)
			}
			c.Report(o.Resource, n, *f)
		}
		for _, f := range c.judgeMutation(o, m, mutations[:i], manifest()) {
			c.Report(o.Resource, n, f)
		}
	}
}

// asJSON returns a manifest in the form that cli-utils runs its paths on.
func asJSON(n *document.Node) *ajson.Node {
	switch document.TypeOf(n) {
	case document.Map:
		fields := map[string]*ajson.Node{}
		for key, value := range document.Fields(n) {
			fields[key.Value] = asJSON(value)
		}
		return ajson.ObjectNode("", fields)
	case document.List:
		var items []*ajson.Node
		for _, item := range document.Items(n) {
			items = append(items, asJSON(item))
		}
		return ajson.ArrayNode("", items)
	case document.Boolean:
		value, _ := document.ParseBool(document.Text(n))
		return ajson.BoolNode("", value)
	case document.Integer, document.Float:
		var value float64
		_ = n.Decode(&value) // a number that does not fit compares as 0
		return ajson.NumericNode("", value)
	case document.Null:
		return ajson.NullNode("")
	}
	return ajson.StringNode("", document.Text(n))
}

// selectNodes runs a path as cli-utils does. The library panics on some malformed paths, as the apply then would.
func selectNodes(root *ajson.Node, path string) (nodes []*ajson.Node, err error) {
	defer func() {
		if recover() != nil {
			nodes, err = nil, errors.New("malformed path")
		}
	}()
	return root.JSONPath(path)
}

func (c *checker) judgeMutation(o *object, m index.Mutation, earlier []index.Mutation, manifest *ajson.Node) []finding.Finding {
	var findings []finding.Finding
	fail := func(key, path, reason, hint string) {
		findings = append(findings, rules.Path.New("%s fails in mid-apply, because the %s %q %s", o, key, path, reason).WithHint("%s", hint))
	}
	parses := func(key, path string) bool {
		// The library selects nothing until it meets a root, wherever in the path that is.
		if commands, err := ajson.ParseJSONPath(path); err == nil && (slices.Contains(commands, "$") || slices.Contains(commands, "@")) {
			return true
		}
		right := "$." + strings.TrimLeft(cmp.Or(strings.Trim(path, "{} "), "spec.field"), "$.")
		fail(key, path, "is not a path that starts with $", fmt.Sprintf("write it as in %q", right))
		if path != "" && right != path {
			last := &findings[len(findings)-1]
			whole := replacePath(document.Text(o.Annotation(index.MutationAnnotation)), key, path, right)
			*last = rules.Respell(*last, o.Resource, index.MutationAnnotation, whole, false)
		}
		return false
	}
	var from *kinds.Schema
	if source := c.find(m.Source); parses("sourcePath", m.SourcePath) && source != nil {
		var missed *live.Miss
		from, missed = walkPlain(live.Of(c.catalog, source.Resource), m.SourcePath)
		if missed != nil && !missed.Unproved {
			fail("sourcePath", m.SourcePath, "selects nothing: "+missed.Reason, cmp.Or(missed.Hint, "correct the path"))
		}
	}
	if !parses("targetPath", m.TargetPath) || slices.ContainsFunc(earlier, func(e index.Mutation) bool { return overwrites(e, m.TargetPath) }) {
		return findings
	}
	to, _ := walkPlain(live.Of(c.catalog, o.Resource), m.TargetPath)
	switch nodes, err := selectNodes(manifest, m.TargetPath); {
	case err != nil || len(nodes) != 1:
		fail("targetPath", m.TargetPath, "selects "+finding.Count(len(nodes), "field")+" of the manifest, not one", "the field must be there already, if only with a placeholder")
	case m.Token != "" && !nodes[0].IsString():
		fail("targetPath", m.TargetPath, "is not a string, in which a token could stand", "remove the token, so that the whole value is replaced")
	case m.Token != "" && !strings.Contains(nodes[0].MustString(), m.Token):
		findings = append(findings, rules.Ignored.New("the token %q is not in %s of %s, so the mutation changes nothing", m.Token, m.TargetPath, o).
			WithHint("put the token into that field"))
	case m.Token == "" && to.Type() == kinds.String && !live.MayBeString(from.Type()) && from.Type() != kinds.Quantity:
		fail("sourcePath", m.SourcePath, "is "+live.Article(from.Type())+", which the API server refuses in a string's place", "use a token, so that the value becomes text")
	}
	return findings
}

// replacePath returns the annotation with right as the value of the first key that has path, or "" if that is not spelt out.
func replacePath(annotation, key, path, right string) string {
	// The key is part of the search, as one path is often a piece of another.
	entry := regexp.MustCompile(`(?m)(?i:` + key + `)["']?\s*:\s*["']?(` + regexp.QuoteMeta(path) + `)(?:["',}\s]|$)`)
	at := entry.FindStringSubmatchIndex(annotation)
	if at == nil {
		return ""
	}
	return annotation[:at[2]] + right + annotation[at[3]:]
}

// overwrites reports whether m copies a value from the cluster to path or above it, so that
// the manifest no longer tells what a later mutation finds there.
func overwrites(m index.Mutation, path string) bool {
	rest, below := strings.CutPrefix(path, m.TargetPath)
	return m.Token == "" && below && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

var plainPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[$@](?:\.[A-Za-z][\w-]*)+$`) })

// walkPlain follows a path of nothing but field names through the schema. Of any other it knows nothing.
func walkPlain(o live.Object, path string) (*kinds.Schema, *live.Miss) {
	if !plainPath().MatchString(path) || strings.HasSuffix(path, ".length") {
		return nil, nil
	}
	at := o.Top()
	for _, name := range strings.Split(path, ".")[1:] {
		next, missed := o.Enter(at, name)
		if missed != nil {
			return nil, missed
		}
		at = next
	}
	return at.Schema, nil
}

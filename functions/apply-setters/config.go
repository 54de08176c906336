package applysetters

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

type config struct {
	// given holds a copy of each value, since the configuration may itself have markers.
	given map[string]*document.Node
	// keys holds the key that gives each setter.
	keys        map[string]*document.Node
	constraints map[string]constraint
	listFields  bool
}

type constraint struct {
	key      *document.Node
	required bool
	pattern  *regexp.Regexp
	values   []string
}

func readConfig(pass *function.Pass) *config {
	top := pass.Envelope("data", "constraints", "listFields")
	c := &config{
		given:       map[string]*document.Node{},
		keys:        map[string]*document.Node{},
		constraints: map[string]constraint{},
		listFields:  top.Bool("listFields"),
	}
	for key, value := range document.Fields(top.Section("data").Node) {
		c.given[key.Value], c.keys[key.Value] = document.Copy(value), key
	}
	declared := top.Section("constraints")
	for key, value := range document.Fields(declared.Node) {
		s := declared.Strict(value, "required", "pattern", "values")
		limit := constraint{key: key, required: s.Bool("required"), values: s.List("values")}
		if text := s.Text("pattern"); text != "" {
			var err error
			limit.pattern, err = regexp.Compile(`^(?:` + text + `)$`)
			if err != nil {
				s.Invalid("pattern", "a regular expression")
			}
		}
		c.constraints[key.Value] = limit
	}
	return c
}

func (c *config) gives(name string) bool { return c.given[name] != nil }

// reportSetter places a finding in the configuration, without the line's text: that holds
// the setter's value, which may be bound for a Secret.
func reportSetter(pass *function.Pass, key *document.Node, f finding.Finding) {
	f = pass.Config.Locate(key, f)
	f.Excerpt = ""
	pass.Report(nil, nil, f)
}

// check holds the given values to their constraints, and also the values that would stay
// in the package because their setter was not given.
func (c *config) check(pass *function.Pass, fields []*field) {
	if len(c.constraints) == 0 {
		return
	}
	// Text is checked as the list or map that its field makes of it.
	values := maps.Clone(c.given)
	for _, f := range fields {
		name := f.pattern.names[0]
		if value := c.given[name]; value != nil && f.pattern.whole() && c.constraints[name].key != nil {
			if want := wanted(value, f.schema, document.Resolve(f.node), true); want == document.List || want == document.Map {
				values[name] = asCollection(value)
			}
		}
	}
	for name, limit := range c.constraints {
		value := values[name]
		if limit.required && (value == nil || value.Value == "" && len(value.Content) == 0) {
			reportSetter(pass, limit.key, ruleMissing.New("setter %q is required, and has no value", name).
				WithHint("set it under data"))
		} else if f, ok := limit.admits(name, value); !ok {
			reportSetter(pass, c.keys[name], f)
		}
	}
	for _, field := range fields {
		for i, name := range field.pattern.names {
			limit, declared := c.constraints[name]
			if !declared || limit.required || c.gives(name) {
				continue
			}
			if f, ok := limit.admits(name, field.holds(i)); !ok {
				pass.Report(field.resource, field.place, f)
			}
		}
	}
}

// holds returns the present value of the setter at an index of the pattern's names, or nil
// if the field does not show just one.
func (f *field) holds(name int) *document.Node {
	if f.pattern.whole() {
		return f.node
	}
	if values, fits := f.solve(anything, func(values []string) string { return values[name] }); fits == one {
		return document.NewString(values[name])
	}
	return nil
}

// admits checks a scalar, or each scalar in a list.
func (limit constraint) admits(name string, value *document.Node) (finding.Finding, bool) {
	for _, item := range append([]*document.Node{value}, document.Items(value)...) {
		if item == nil || document.IsCollection(item) {
			continue
		}
		text := document.Resolve(item).Value
		if limit.pattern != nil && !limit.pattern.MatchString(text) {
			return ruleConstraint.New("the value of setter %q does not match %s", name, limit.pattern).
				WithHint("give it a real value in place of the placeholder"), false
		}
		if len(limit.values) > 0 && !slices.Contains(limit.values, text) {
			return ruleConstraint.New("the value of setter %q is not one of those allowed", name).
				WithHint("%s", finding.Suggest(text, limit.values)), false
		}
	}
	return finding.Finding{}, true
}

// checkNames compares the setters that are given with those that markers use. Neither kind
// of surplus is an error: a subpackage inherits setters, and a parent sets some for later.
func checkNames(pass *function.Pass, c *config, fields []*field, known *evidence) {
	const mostPairs = 1 << 20 // past this, looking for misspellings would dominate the run
	users := map[string]*field{}
	for _, f := range fields {
		for _, name := range f.pattern.names {
			if users[name] == nil {
				users[name] = f
			}
		}
	}
	given := slices.Sorted(maps.Keys(c.given))
	ungiven := slices.DeleteFunc(slices.Sorted(maps.Keys(users)), c.gives)
	explained := map[string]bool{}
	for _, name := range ungiven[:min(len(ungiven), mostPairs/max(len(given), 1))] {
		near, f := finding.Nearest(name, given), users[name]
		if near == "" || finding.SameButForDigits(name, near) || known.ownValues(f)[name] != nil {
			continue
		}
		explained[near] = true
		if users[near] == nil {
			reportSetter(pass, c.keys[near], ruleMisspelt.New("setter %q is used by no marker, while %q is used and not given", near, name).
				WithHint("did you mean %q?", name).WithGuess(pass.Config.RenameEdit(c.keys[near], name)))
		} else if distinct := strings.Contains(name, near+"-") || strings.Contains(near, name+"-"); !distinct {
			pass.Report(f.resource, f.place, ruleMisspelt.New("%s is marked with setter %q, which is not given, so it keeps its value", f, name).
				WithHint("did you mean %q?", near))
		}
	}
	for name, limit := range c.constraints {
		if users[name] == nil && !c.gives(name) {
			hint := "remove the constraint"
			if near := finding.Nearest(name, slices.Sorted(maps.Keys(users))); near != "" {
				hint = fmt.Sprintf("did you mean %q?", near)
			}
			reportSetter(pass, limit.key, ruleUnused.New("setter %q has a constraint, and is used by no marker", name).WithHint("%s", hint))
		}
	}
	for _, name := range given {
		if users[name] == nil && !explained[name] {
			reportSetter(pass, c.keys[name], ruleUnused.New("setter %q is used by no marker", name).
				WithHint("remove it, or mark a field with %s", markerFor(pass, name)))
		}
	}
}

package applysetters

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// A Place is a node of a resource.
type Place struct {
	Resource *document.Resource
	Node     *document.Node
}

// A Setter is a name with one value. A name that several subpackages give makes several.
type Setter struct {
	Name string
	// Value is what was given, or else what the first field that shows it holds. It is nil if none does.
	Value *document.Node
	// Given is the key that gives it last in a render, or nil.
	Given  *Place
	Fields []Place
}

// List returns the setters that the resources of a package and its subpackages mark or give, by name.
func List(resources []*document.Resource) []*Setter { return list(stepsOf(resources), resources) }

// list looks for the fields in marked only.
func list(steps map[string][]step, marked []*document.Resource) []*Setter {
	type identity struct {
		name string
		key  *document.Node
	}
	var all []*Setter
	known, used := map[identity]*Setter{}, map[*document.Node]bool{}
	add := func(name string, given *Place, value *document.Node) *Setter {
		id := identity{name: name}
		if given != nil {
			id.key = given.Node
		}
		if known[id] == nil {
			known[id] = &Setter{Name: name, Given: given, Value: value}
			all = append(all, known[id])
		}
		return known[id]
	}
	fields, _ := findFields(&function.Pass{Input: function.Input{Resources: marked}}, nil)
	for _, f := range fields {
		for i, name := range f.pattern.names {
			var given *Place
			var value *document.Node
			for _, s := range reaching(steps, f.resource.Path) {
				if key, n := document.Entry(s.data(), name); key != nil {
					given, value, used[key] = &Place{s.holder, key}, n, true
				}
			}
			setter := add(name, given, value)
			setter.Fields = append(setter.Fields, Place{f.resource, f.place})
			if setter.Value == nil && !f.unclear() {
				setter.Value = f.holds(i)
			}
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(steps)) {
		for _, s := range steps[dir] {
			for key, value := range document.Fields(s.data()) {
				if !used[key] {
					add(key.Value, &Place{s.holder, key}, value)
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b *Setter) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// NotGiven returns, in order, the names of the setters that mark a field which no step gives them for.
func NotGiven(resources []*document.Resource) []string {
	steps := stepsOf(resources)
	// Finding fields takes as long as setting them, so the text says first which files may have one.
	suspects, given := map[*document.File]bool{}, map[string]map[string]bool{}
	marked := slices.DeleteFunc(slices.Clone(resources), func(r *document.Resource) bool {
		if _, known := suspects[r.File]; !known {
			dir := path.Dir(r.Path)
			if given[dir] == nil {
				given[dir] = namesOf(reaching(steps, r.Path))
			}
			suspects[r.File] = namesOthers(r.File.Source(), given[dir])
		}
		return !suspects[r.File]
	})
	var names []string
	for _, setter := range list(steps, marked) {
		if setter.Given == nil {
			names = append(names, setter.Name)
		}
	}
	return names
}

func namesOf(steps []step) map[string]bool {
	names := map[string]bool{}
	for _, s := range steps {
		for key := range document.Fields(s.data()) {
			names[key.Value] = true
		}
	}
	return names
}

// namesOthers reports whether text has a ${name} that is not among the names.
func namesOthers(text []byte, names map[string]bool) bool {
	for {
		_, rest, found := bytes.Cut(text, []byte("${"))
		if !found {
			return false
		}
		name, after, _ := bytes.Cut(rest, []byte("}"))
		if text = after; !names[string(name)] {
			return true
		}
	}
}

// Give writes a setter's value into each configuration that has the setter. Where that leaves a
// field out, the last step that sees it gains the setter. It reports whether the package knows the name.
func Give(resources []*document.Resource, name, value string) (known bool, err error) {
	steps := stepsOf(resources)
	var targets []step
	for _, dir := range slices.Sorted(maps.Keys(steps)) {
		for _, s := range steps[dir] {
			if document.Get(s.data(), name) != nil {
				targets = append(targets, s)
			}
		}
	}
	for _, setter := range list(steps, resources) {
		if setter.Name != name || setter.Given != nil {
			continue
		}
		for _, field := range setter.Fields {
			seeing := slices.DeleteFunc(reaching(steps, field.Resource.Path), func(s step) bool { return s.holder == nil })
			if len(seeing) == 0 {
				return true, fmt.Errorf("no apply-setters step would set %q in %s; add one to the Kptfile", name, field.Resource.Path)
			}
			if last := seeing[len(seeing)-1]; !slices.Contains(targets, last) {
				targets = append(targets, last)
			}
		}
	}
	for _, s := range targets {
		s.put(name, value)
	}
	return len(targets) > 0, nil
}

func (s step) put(name, value string) {
	draft := document.NewDraft([]*document.Resource{s.holder})
	holder := draft.Of(s.holder)
	if data := holder.File.EnsureMap(s.parent(holder)); data != nil && !Holds(document.Get(data, name), value) {
		holder.File.Put(data, name, document.NewString(value))
	}
	draft.Commit()
}

// Holds reports whether a setter's value is the text, in quotes or not.
func Holds(n *document.Node, text string) bool {
	n = document.Resolve(n)
	return n != nil && !document.IsCollection(n) && n.Value == text
}

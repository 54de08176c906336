package checkwaitfor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

func (c *checker) readDependsOn(o *object) {
	n := o.annotation(index.DependsOnAnnotation)
	if n == nil {
		return
	}
	if document.TypeOf(n) == document.List {
		var entries []string
		for _, item := range document.Items(n) {
			entries = append(entries, document.Text(item))
		}
		c.Report(o.Resource, n, respelt(ruleMalformed.New("the depends-on of %s is a list, not a string, so the apply is refused", o), strings.Join(entries, ",")))
		return
	}
	text := document.Text(n)
	dependencies := index.ParseDependsOn(text)
	var seen map[index.ID]bool
	if len(dependencies) > 1 {
		seen = make(map[index.ID]bool, len(dependencies))
	}
	for _, d := range dependencies {
		// report proposes the whole annotation, with right in place of this entry.
		report := func(f finding.Finding, right string) {
			if right != "" {
				f = respelt(f, right).Propose(text[:d.Start] + right + text[d.Start+len(d.Text):])
			}
			c.Report(o.Resource, n, f)
		}
		switch {
		case d.Text == "" || seen[d.ID] && d.Valid:
			f := ruleMalformed.New("%s has an empty entry in depends-on, so the apply is refused", o).WithHint("remove the stray comma, or the annotation")
			if d.Valid {
				f = ruleMalformed.New("%s depends on %q twice, so the apply is refused", o, d.Text).WithHint("remove one")
			}
			c.Report(o.Resource, n, f.Propose(distinct(dependencies)))
		case c.byID[d.ID] == nil && kinds.Placeholder(d.Text):
			report(ruleMalformed.New("%s depends on %q, in which a placeholder was never filled in", o, d.Text).
				WithHint("write the value here, and put the pattern in a # kpt-set: comment"), "")
		case !d.Valid:
			report(ruleMalformed.New("%s depends on %q, which is neither group/Kind/name nor group/namespaces/NS/Kind/name", o, d.Text).
				WithHint("leave out the version, leave the core group empty, and separate entries with commas"), c.respellDependency(o, d.Text))
		default:
			if f, right := c.depend(o, d.ID, n); f != nil {
				report(*f, right)
			}
		}
		if seen != nil && d.Valid {
			seen[d.ID] = true
		}
	}
}

func distinct(dependencies []index.Dependency) string {
	var entries []string
	seen := map[string]bool{"": true}
	for _, d := range dependencies {
		if !seen[d.Text] {
			entries, seen[d.Text] = append(entries, d.Text), true
		}
	}
	return strings.Join(entries, ",")
}

// respellDependency finds the objects that a malformed entry names, by the kind and name that end it.
func (c *checker) respellDependency(o *object, text string) string {
	var entries []string
	for entry := range strings.FieldsSeq(text) {
		fields := strings.Split("/"+entry, "/")
		id := index.ID{Name: fields[len(fields)-1]}
		id.Kind = fields[len(fields)-2]
		if at := slices.Index(fields, "namespaces"); at >= 0 && at+1 < len(fields) {
			id.Namespace = fields[at+1]
		}
		meant := c.namesake(o, id)
		if meant == nil {
			return ""
		}
		entries = append(entries, index.IDOf(meant).String())
	}
	return strings.Join(entries, ",")
}

// namesake returns the resource with the name and, loosely, the kind of id. It prefers one
// in the namespace of id, or else of o.
func (c *checker) namesake(o *object, id index.ID) *document.Resource {
	const mostTried = 64 // many packages use one name, and each miss would try them all
	if c.byName == nil {
		c.byName = map[string][]*document.Resource{}
		for _, r := range c.Resources {
			for _, key := range []string{r.Name(), r.Namespace() + "/" + r.Name()} {
				c.byName[key] = append(c.byName[key], r)
			}
		}
	}
	for _, key := range []string{cmp.Or(id.Namespace, o.id.Namespace) + "/" + id.Name, id.Name} {
		for _, r := range c.byName[key][:min(len(c.byName[key]), mostTried)] {
			if strings.EqualFold(r.Kind(), id.Kind) || strings.EqualFold(r.Kind()+"s", id.Kind) {
				return r
			}
		}
	}
	return nil
}

// depend adds the edge from o to id, which the annotation n declares. If id is not applied
// it returns the finding, and the right spelling if there is one.
func (c *checker) depend(o *object, id index.ID, n *document.Node) (*finding.Finding, string) {
	if to := c.byID[id]; to != nil {
		o.edges = append(o.edges, edge{to, n})
		if n == o.annotation(index.DependsOnAnnotation) {
			c.checkEndsEarly(o, to, n)
		}
		return nil, ""
	}
	o.stageUnknown = true
	// kpt gives an object without a namespace the one chosen at apply time, which may be this one.
	if unplaced := (index.ID{GroupKind: id.GroupKind, Name: id.Name}); c.byID[unplaced] != nil && c.catalog.Scope(id.GroupKind) != kinds.Cluster {
		return nil, ""
	}
	f := ruleExternal.New("%s depends on %q, which is not among the objects to apply, so the apply is refused even if the cluster has it", o, id).
		WithHint("add the object, or remove the dependency")
	meant, right := c.namesake(o, id), c.possible(o, id)
	switch {
	case meant != nil && meant.LocalConfig() && index.IDOf(meant) == id:
		f.Hint = "it is marked local-config; remove that, or the dependency"
		return &f, ""
	case right == id && c.Target.Partial:
		f = warning(ruleExternal.New("%s depends on %q, which is not in this package; the apply is refused unless a parent has it", o, id)).
			WithHint("add the object, or check the parent package")
		f.Unless = &finding.Resource{Kind: id.Kind, Name: id.Name}
	}
	if meant != nil && !meant.LocalConfig() {
		// The object is here, so no parent is to be expected to have its twin.
		f.Unless, right = nil, index.IDOf(meant)
	}
	if right == id {
		return &f, ""
	}
	return &f, right.String()
}

// possible returns id, corrected if no object of any package could have it.
func (c *checker) possible(o *object, id index.ID) index.ID {
	if id.Group == "core" || id.Group == "v1" {
		id.Group = ""
	}
	if id.Kind != "" {
		id.Kind = strings.ToUpper(id.Kind[:1]) + id.Kind[1:]
	}
	switch scope := c.catalog.Scope(id.GroupKind); {
	case scope == kinds.Cluster:
		id.Namespace = ""
	case scope == kinds.Namespaced && id.Namespace == "":
		id.Namespace = cmp.Or(o.id.Namespace, "default")
	}
	return id
}

func (c *checker) checkEndsEarly(o, to *object, n *document.Node) {
	switch {
	case to.id.GroupKind == job:
		c.Report(o.Resource, n, ruleEarly.New("%s waits for %s to start, not to finish", o, to).
			WithHint("if it needs the result, wait for that in an init container"))
	case to.id.Kind == "Service" && to.id.Group == "" && document.Text(to.Root, "spec", "type") == "LoadBalancer":
		c.Report(o.Resource, n, ruleEarly.New("%s waits for %s to exist, not for its address", o, to).
			WithHint("if it needs the address, wait for that in an init container"))
	}
}

package cliutils

import (
	"cmp"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/live"
	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/rules"
	"github.com/krmpipe/krmpipe/internal/kpt/marker"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

func (c *checker) readDependsOn(o *object) {
	n := o.Annotation(index.DependsOnAnnotation)
	if n == nil {
		return
	}
	if document.TypeOf(n) == document.List {
		var entries []string
		for _, item := range document.Items(n) {
			entries = append(entries, document.Text(item))
		}
		right := strings.Join(entries, ",")
		f := rules.Malformed.New("the depends-on of %s is a list, not a string, so the apply is refused", o)
		c.Report(o.Resource, n, rules.Respell(rules.Suggest(f, right), o.Resource, index.DependsOnAnnotation, right, true))
		return
	}
	dependencies := index.ParseDependsOn(document.Text(n))
	seen := map[index.ID]bool{}
	for _, d := range dependencies {
		switch {
		case document.TypeOf(n) == document.Map && c.Target.Excuses(n):
			o.stageUnknown = true
		case d.Text == "" || d.Valid && seen[d.ID]:
			c.reportSurplus(o, n, d, distinct(dependencies))
		default:
			c.readDependency(o, n, d)
		}
		seen[d.ID] = seen[d.ID] || d.Valid
	}
}

// reportSurplus reports an entry that is empty or a repeat. The annotation without any such is rest.
func (c *checker) reportSurplus(o *object, n *document.Node, d index.Dependency, rest string) {
	f := rules.Malformed.New("%s has an empty entry in depends-on, so the apply is refused", o).WithHint("remove the stray comma, or the annotation")
	if d.Valid {
		f = rules.Malformed.New("%s depends on %q twice, so the apply is refused", o, d.Text).WithHint("remove one")
	}
	if rest == "" {
		f = f.WithGuess(o.DeleteEdit(document.Get(o.Root, "metadata", "annotations"), index.DependsOnAnnotation))
	}
	c.Report(o.Resource, n, rules.Respell(f, o.Resource, index.DependsOnAnnotation, rest, true))
}

func (c *checker) readDependency(o *object, n *document.Node, d index.Dependency) {
	// report repairs the whole annotation, with right in place of this entry.
	report := func(f finding.Finding, right string, safe bool) {
		if text := document.Text(n); right != "" {
			whole := text[:d.Start] + right + text[d.Start+len(d.Text):]
			f = rules.Respell(rules.Suggest(f, right), o.Resource, index.DependsOnAnnotation, whole, safe)
		}
		c.Report(o.Resource, n, f)
	}
	unfilled := c.find(d.ID) == nil && kinds.Placeholder(d.Text)
	switch {
	case unfilled && c.Target.FillsPlaceholders():
		o.stageUnknown = true
	case unfilled:
		report(c.Target.UnlessUnfinished(rules.Malformed.New("%s depends on %q, in which a placeholder was never filled in", o, d.Text).
			WithHint("write the value here, and put the pattern in a # kpt-set: comment")), "", false)
	case !d.Valid:
		right, sure := c.respellDependency(o, d.Text)
		report(rules.Malformed.New("%s depends on %q, which is neither group/Kind/name nor group/namespaces/NS/Kind/name", o, d.Text).
			WithHint("leave out the version, leave the core group empty, and separate entries with commas"), right, sure)
	default:
		if f, right := c.depend(o, d.ID, n); f != nil && right == "" && c.isParameter(o, d.ID) {
			c.Report(o.Resource, n, function.Unchecked("outside object", d.String(), "a setter names the %s that this depends on, which is taken to be in another package", d.Kind))
		} else if f != nil {
			// Only what no object could be called has a single meaning.
			meant := c.find(c.possible(o, d.ID))
			if renamed := c.renamed(d.ID); renamed != nil {
				report(f.WithHint("the build renames it; %s", index.FollowHint(o.Resource, n, d.Name, renamed)), "", false)
				return
			}
			report(*f, right, meant != nil && len(namesakes(c.Index().Named(d.Name), d.Kind)) == 1)
		}
	}
}

// isParameter reports a dependency that a setter fills in, on a kind that the package has none of.
// Whoever uses the package then gives the name of an object of another, and its own is a mere sample.
func (c *checker) isParameter(o *object, id index.ID) bool {
	if c.Target.Applier != function.Kpt || c.Target.Deployed || c.kinds[id.GroupKind] {
		return false
	}
	_, line := marker.On(o.File, nil, o.Annotation(index.DependsOnAnnotation))
	return line > 0
}

// renamed returns the object that had an identity before its build changed the name, or nil.
func (c *checker) renamed(id index.ID) *document.Resource {
	for _, e := range c.Index().Stock().Renamed(id) {
		if !e.Made && e.Namespace == id.Namespace {
			return e.Source
		}
	}
	return nil
}

func distinct(dependencies []index.Dependency) string {
	var entries []string
	seen := map[string]bool{"": true}
	for _, d := range dependencies {
		if !seen[d.Text] {
			entries = append(entries, d.Text)
			seen[d.Text] = true
		}
	}
	return strings.Join(entries, ",")
}

// respellDependency finds the objects that a malformed entry names, by the kind and name that
// end it. It is sure if no other resource could be meant.
func (c *checker) respellDependency(o *object, text string) (right string, sure bool) {
	var entries []string
	sure = true
	for entry := range strings.FieldsSeq(text) {
		fields := strings.Split("/"+entry, "/")
		id := index.ID{Name: fields[len(fields)-1]}
		id.Kind = fields[len(fields)-2]
		if at := slices.Index(fields, "namespaces"); at >= 0 && at+1 < len(fields) {
			id.Namespace = fields[at+1]
		}
		meant := c.namesake(o, id)
		if meant == nil {
			return "", false
		}
		found := c.Index().ID(meant)
		entries = append(entries, found.String())
		sure = sure && len(namesakes(c.Index().Named(id.Name), id.Kind)) == 1 && cmp.Or(id.Namespace, found.Namespace) == found.Namespace
	}
	return strings.Join(entries, ","), sure
}

// namesake returns the resource with the name and, loosely, the kind of id. It prefers one
// in the namespace of id, or else of o.
func (c *checker) namesake(o *object, id index.ID) *document.Resource {
	near := c.Index().NamedIn(cmp.Or(id.Namespace, o.id.Namespace), id.Name)
	for _, named := range [][]*document.Resource{near, c.Index().Named(id.Name)} {
		if found := namesakes(named, id.Kind); len(found) > 0 {
			return found[0]
		}
	}
	return nil
}

// namesakes returns those of the resources that are of a kind, in any letter case or in the plural.
func namesakes(named []*document.Resource, kind string) []*document.Resource {
	const mostTried = 64 // many packages use one name, and each miss would try them all
	var found []*document.Resource
	for _, r := range named[:min(len(named), mostTried)] {
		if strings.EqualFold(r.Kind(), kind) || strings.EqualFold(r.Kind()+"s", kind) {
			found = append(found, r)
		}
	}
	return found
}

// isBeside reports whether another set that may be applied too has the object. That set may yet
// be given another namespace, so any will do unless exact is set.
func (c *checker) isBeside(id index.ID, exact bool) bool {
	return slices.ContainsFunc(c.Target.Beside.Find(id.Kind, id.Name), func(r *document.Resource) bool {
		return r.Group() == id.Group && !r.LocalConfig() && (!exact || r.Namespace() == id.Namespace)
	})
}

// depend adds the edge from o to id, which the annotation n declares. If id is not applied
// it returns the finding, and the right spelling if there is one.
func (c *checker) depend(o *object, id index.ID, n *document.Node) (*finding.Finding, string) {
	if to := c.find(id); to != nil {
		o.edges = append(o.edges, edge{to, n})
		if n == o.Annotation(index.DependsOnAnnotation) {
			c.checkEndsEarly(o, to, n)
		}
		return nil, ""
	}
	o.stageUnknown = true
	// kpt gives an object without a namespace the one chosen at apply time, which may be this one.
	if unplaced := (index.ID{GroupKind: id.GroupKind, Name: id.Name}); c.find(unplaced) != nil && c.catalog.Scope(id.GroupKind) != kinds.Cluster {
		return nil, ""
	}
	meant, right := c.namesake(o, id), c.possible(o, id)
	if right == id && c.renamed(id) == nil && c.isBeside(id, meant != nil) {
		return nil, ""
	}
	if meant != nil && c.Target.FillsPlaceholders() && kinds.Placeholder(meant.Namespace()) {
		return nil, ""
	}
	f := c.Target.UnlessUnfinished(rules.External.New("%s depends on %q, which is not among the objects to apply, so the apply is refused even if the cluster has it", o, id).
		WithHint("add the object, or remove the dependency"))
	switch {
	case meant != nil && meant.LocalConfig() && c.Index().ID(meant) == id:
		f.Hint = "it is marked local-config; remove that, or the dependency"
		return &f, ""
	case right == id && c.Target.Partial:
		f = rules.Warning(rules.External.New("%s depends on %q, which is not in this package; the apply is refused unless a parent has it", o, id)).
			WithHint("add the object, or check the parent package")
		f.Unless = &finding.Resource{Kind: id.Kind, Name: id.Name}
	}
	if meant != nil && !meant.LocalConfig() {
		// The object is here, so no parent is to be expected to have its twin.
		f.Unless, right = nil, c.Index().ID(meant)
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
	case to.id.GroupKind == live.Job:
		c.Report(o.Resource, n, rules.Early.New("%s waits for %s to start, not to finish", o, to).
			WithHint("if it needs the result, wait for that in an init container"))
	case to.id.Kind == "Service" && to.id.Group == "" && document.Text(to.Root, "spec", "type") == "LoadBalancer":
		c.Report(o.Resource, n, rules.Early.New("%s waits for %s to exist, not for its address", o, to).
			WithHint("if it needs the address, wait for that in an init container"))
	}
}

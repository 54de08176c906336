package flux

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"

	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// maxKustomizations bounds one cluster, as prefixes can make a Kustomization hold new ones without end.
const maxKustomizations = 10_000

// A cluster is one tree of Kustomizations.
type cluster struct {
	*fleet
	entry
	// nodes holds the Kustomizations, parents first.
	nodes []*node
	// spared holds the nodes that are not built. They are not among the others.
	spared []*node
	// byID holds the nodes, and byKind all that they apply.
	byID   map[id]*node
	byKind map[string][]*applied
	byName map[[2]string][]*applied
}

// A node is one Kustomization, and what it applies.
type node struct {
	// object is the Kustomization as its parent applies it. It is nil for a cluster's first
	// folder, unless that holds its own.
	object *document.Resource
	parent *node
	// dir is its path, or "" if that is not followed.
	dir string
	// draft sets k, and is nil if there is nothing to build. It must not run beside a build.
	draft func()
	k     *kustomize.Kustomization
	set   *units.Set
	// files holds those that decide what it applies.
	files []string
	// remote names the cluster that it applies to, if that is another.
	remote string
	// unfollowed is set if it applies what is not here.
	unfollowed bool
	// woken is set if it was spared, until another needed its variables.
	woken bool
	owner *units.Owner
}

// An applied is an object of a cluster.
type applied struct {
	*document.Resource
	by *node
}

// An id names an object. Flux's references name no group.
type id struct{ remote, kind, namespace, name string }

func (a *applied) id() id { return id{a.by.remote, a.Kind(), a.Namespace(), a.Name()} }

// String spells an id as Flux does.
func (i id) String() string { return strings.TrimPrefix(i.namespace+"/"+i.name, "/") }

// refOf reads a reference in an object. Its kind is the given one unless it names its own.
func refOf(object *document.Resource, ref *document.Node, kind string) id {
	return id{
		kind:      cmp.Or(document.Text(ref, "kind"), kind),
		namespace: cmp.Or(document.Text(ref, "namespace"), object.Namespace()),
		name:      document.Text(ref, "name"),
	}
}

// isUnknown reports a value that holds a variable which was not substituted.
func isUnknown(text string) bool { return strings.Contains(text, "${") }

func newCluster(f *fleet, e entry) *cluster {
	return &cluster{fleet: f, entry: e, byID: map[id]*node{}, byKind: map[string][]*applied{}, byName: map[[2]string][]*applied{}}
}

// find returns the object with an identity, or nil.
func (c *cluster) find(target id) *applied {
	for _, a := range c.byName[[2]string{target.kind, target.name}] {
		if a.id() == target {
			return a
		}
	}
	return nil
}

func (c *cluster) ofKind(kind string) []*document.Resource {
	var all []*document.Resource
	for _, a := range c.byKind[kind] {
		all = append(all, a.Resource)
	}
	return all
}

// follow builds the cluster's tree, one level at a time. A build's variables may come from any
// other, so each waits for those as long as others are left to bring them.
func (c *cluster) follow(ctx context.Context) error {
	var waiting []*node
	for fresh := []*node{c.root()}; len(fresh)+len(waiting) > 0 && ctx.Err() == nil; {
		fresh = c.spare(fresh)
		for _, n := range fresh {
			if n.draft != nil {
				n.draft()
			}
		}
		tree.Each(fresh, c.build)
		waiting, c.nodes = append(waiting, fresh...), append(c.nodes, fresh...)
		ready := slices.DeleteFunc(slices.Clone(waiting), func(n *node) bool { return !c.hasVariables(n) })
		if len(ready) == 0 {
			if fresh = c.wake(waiting); len(fresh) > 0 {
				continue
			}
			ready = slices.Clone(waiting)
		}
		variables := map[*node]variables{}
		for _, n := range ready {
			variables[n] = c.variablesOf(n, waiting)
		}
		tree.Each(ready, func(n *node) { c.substitute(n, variables[n]) })
		waiting = slices.DeleteFunc(waiting, func(n *node) bool { return slices.Contains(ready, n) })
		for _, n := range ready {
			c.record(n)
		}
		fresh = nil
		for _, n := range ready {
			fresh = append(fresh, c.childrenOf(n)...)
		}
	}
	return context.Cause(ctx)
}

// root returns the cluster's first Kustomization: the one in its folder that applies that folder,
// or else one that stands for a bootstrap that is not in the repository.
func (c *cluster) root() *node {
	first := &node{dir: c.dir}
	c.generate(first, source{}, c.top)
	k, reported := first.k, len(first.set.BuildFindings)
	c.build(first)
	for _, object := range first.set.Objects {
		if kinds.Of(object) != kustomizationKind || c.files != nil {
			continue
		}
		if own := c.newNode(object, ownPath(object), nil); own.dir == c.dir {
			c.byID[own.id()] = own
			own.draft()
			// Most add nothing to their folder, which need then not be built again.
			if own.draft = nil; bytes.Equal(own.k.Data, k.Data) {
				first.set.BuildFindings = slices.Concat(own.set.BuildFindings, first.set.BuildFindings[reported:])
				first.set.Target.Unfinished = first.set.Target.Unfinished || own.set.Target.Unfinished
				own.set, own.k = first.set, nil
			}
			return own
		}
	}
	return first
}

// ownPath returns the path of a Kustomization that applies itself, and so fills in its own variables.
func ownPath(object *document.Resource) string {
	written := document.Text(spec(object, "path"))
	filled, err := envsubst.Eval(written, func(name string) (string, bool) {
		value := spec(object, "postBuild", "substitute", name)
		return document.Text(value), value != nil
	})
	if err != nil {
		return written
	}
	return filled
}

func (n *node) id() id {
	remote := ""
	if n.parent != nil {
		remote = n.parent.remote
	}
	return id{remote, kustomizationKind.Kind, n.object.Namespace(), n.object.Name()}
}

func (c *cluster) build(n *node) {
	if n.k == nil {
		return
	}
	builder, target := kustomize.Builder{FromGit: true, Unrestricted: true}, c.Target(function.Flux, n.dir)
	if n.object == nil && c.files != nil {
		builder.FromGit, target.Applier = false, function.Unknown
	}
	built := c.Build(n.k, builder, target)
	// One broken entry must not hide all the Kustomizations beside it.
	if built.Failed && len(built.BuildFindings) == 0 {
		if around, err := c.Graph.BuildAround(n.k); err == nil {
			built.Objects, built.Secrets = around.Objects, around.Secrets
		}
	}
	n.set.Add(built)
	n.set.Failed = n.set.Failed || built.Failed
	built.Target.Unfinished = n.set.Target.Unfinished
	n.set.Target, n.k = built.Target, nil
}

func (c *cluster) record(n *node) {
	for _, object := range n.set.Objects {
		a, key := &applied{object, n}, [2]string{object.Kind(), object.Name()}
		c.byKind[key[0]], c.byName[key] = append(c.byKind[key[0]], a), append(c.byName[key], a)
	}
}

func (c *cluster) childrenOf(parent *node) []*node {
	var children []*node
	for _, object := range parent.set.Objects {
		key := id{parent.remote, object.Kind(), object.Namespace(), object.Name()}
		if kinds.Of(object) != kustomizationKind || c.byID[key] != nil {
			continue
		}
		if len(c.byID) == maxKustomizations {
			parent.report(object.Locate(nil, document.OverLimit.New("with this one, the cluster has more than the limit of %d Kustomizations", maxKustomizations)))
			parent.unfollowed = true
			break
		}
		c.byID[key] = c.newNode(object, document.Text(spec(object, "path")), parent)
		children = append(children, c.byID[key])
	}
	return children
}

// report records a finding in the objects that n applies.
func (n *node) report(f finding.Finding) { n.set.BuildFindings = append(n.set.BuildFindings, f) }

// isWhole reports whether all that the cluster applies is known, so that what it lacks is proved missing.
func (c *cluster) isWhole() bool {
	return c.files == nil && !slices.ContainsFunc(c.nodes, func(n *node) bool { return n.unfollowed || !n.set.Whole() })
}

func (c *cluster) units() []*units.Unit {
	var all []*units.Unit
	stocks := c.stocks()
	for i, n := range slices.Concat(c.nodes, c.spared) {
		n.owner = c.ownerOf(n)
		c.Owners = append(c.Owners, n.owner)
		// Its parent tells why it is not followed.
		if n.dir == "" {
			continue
		}
		if i >= len(c.nodes) {
			n.files = append(n.files, c.filesOfNode(n)...)
		}
		u := &units.Unit{Sort: "Flux Kustomization", Name: c.dir, Path: cmp.Or(n.dir, c.dir), Entry: c.dir, Files: n.files}
		u.Owners, u.Found, u.Spared = []*units.Owner{n.owner}, n.set.BuildFindings, i >= len(c.nodes)
		if n.object != nil {
			u.Name = n.id().String() + " in " + c.dir
		}
		n.set.Target.Beside = func(kind, name string) []*document.Resource {
			var found []*document.Resource
			for _, a := range c.byName[[2]string{kind, name}] {
				if a.by != n {
					found = append(found, a.Resource)
				}
			}
			return found
		}
		n.set.Target.Rest.Cluster = stocks[n.remote]
		u.Load = func(context.Context) (*units.Set, error) { return n.set, nil }
		all = append(all, u)
	}
	return all
}

package flux

import (
	"cmp"
	"maps"
	"path"
	"slices"

	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// newNode finds the path of a Kustomization, which is name. What keeps it from being followed is
// told in its parent, which applies the object that has the fault.
func (c *cluster) newNode(object *document.Resource, name string, parent *node) *node {
	n := &node{object: object, parent: parent, set: &units.Set{}, files: []string{object.Path}}
	if parent != nil {
		n.remote, n.set.Secrets = parent.remote, parent.set.Secrets
	}
	// The object may have been patched or filled in by each Kustomization above it.
	for above := parent; above != nil && above.object != nil; above = above.parent {
		n.files = append(n.files, above.object.Path)
	}
	if config := spec(object, "kubeConfig"); config != nil {
		n.remote = object.Namespace() + "/" + document.Text(config, "secretRef", "name") + document.Text(config, "configMapRef", "name")
	}
	source, top, fault := c.locate(object, name)
	if fault == nil {
		n.dir = c.below(path.Join(top, source.offset), name)
		n.draft = func() { c.generate(n, source, top) }
		return n
	}
	n.unfollowed = true
	if parent != nil {
		parent.report(*fault)
	}
	return n
}

// locate returns a Kustomization's source and the top folder of that, or else why its path cannot be built here.
func (c *cluster) locate(object *document.Resource, name string) (s source, top string, fault *finding.Finding) {
	refNode, pathNode := spec(object, "sourceRef"), spec(object, "path")
	ref := refOf(object, refNode, "")
	s, isPlain := c.sourceOf(object, c)
	top, isLocal := c.tops[s.key]
	// A slip in the name of the cluster's own source has a finding of its own, and hides nothing else.
	if s.key == c.source.kind+"/"+c.source.name || s.object == nil && s.mounts == nil && finding.Nearest(ref.name, []string{c.source.name}) != "" {
		// Outside of git the user may have named only a part of the repository, so some path must show where its top is.
		top = cmp.Or(top, c.top)
		isLocal = c.InGit(top) || slices.Contains(slices.Collect(maps.Values(c.tops)), top) || c.NearestName(top, name) != ""
	}
	dir := c.below(path.Join(top, s.offset), name)

	var f finding.Finding
	switch {
	case !isPlain, isLocal && !s.holds(name) && c.IsDir(dir):
		f = object.Locate(refNode, function.Unchecked("generated artifact", ref.name, "the artifact %q is not a plain part of one repository, so what is applied from it is not checked", ref.name))
	case !isLocal:
		f = object.Locate(refNode, units.OtherSource(s.key))
	case isUnknown(name):
		f = object.Locate(pathNode, function.Unchecked("unknown path", name, "the path has a variable that only the cluster knows, so it is not followed"))
	case c.InAbsentSubmodule(dir):
		f = object.Locate(pathNode, units.SubmoduleGap(name))
	case !c.IsDir(dir) || c.RootOf(dir) == nil || c.Ignored(dir, true):
		f = c.MissingPath(object, pathNode, path.Join(top, s.offset), "Flux applies nothing of it, and all that depends on it waits")
		// A tag or another branch may have the path, and a suspended Kustomization does not look for it.
		if s.revision() != "" || document.IsTrue(spec(object, "suspend")) {
			f.Severity = finding.Warning
		}
	default:
		return s, top, nil
	}
	return s, top, &f
}

package flux

import (
	"cmp"
	"path"
	"slices"

	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// generate drafts the kustomization that Flux builds for a node: the one in its folder with the
// fields of the Kustomization put into it, or else one that lists all that is there.
func (c *cluster) generate(n *node, s source, top string) {
	n.set = cmp.Or(n.set, &units.Set{})
	by, at := n.object, spec(n.object, "path")
	if by == nil {
		by = &document.Resource{File: &document.File{}, Root: document.NewMap(), Path: n.dir}
	}
	d := c.Graph.Draft(n.dir, by, cmp.Or(at, by.Root))
	d.ReadLeniently()
	ignore := c.ignoreFiles.matcher(c.Repository, top, s)
	if d.Original == nil {
		c.listManifests(n, d, ignore)
	} else if len(d.View().Items(kustomization.Resources)) == 0 {
		// This is how Flux gets an empty kustomization past kustomize.
		d.Set(kustomization.BuildMetadata, document.NewList(document.NewString("originAnnotations")))
	}

	d.Set(kustomization.Namespace, spec(n.object, "targetNamespace"))
	d.Set(kustomization.NamePrefix, spec(n.object, "namePrefix"))
	d.Set(kustomization.NameSuffix, spec(n.object, "nameSuffix"))
	d.Append(kustomization.Patches, document.Items(spec(n.object, "patches"))...)
	c.addComponents(n, d)
	addOldPatches(n, d)
	addImages(n, d)
	if options := spec(n.object, "buildMetadata"); len(document.Items(options)) > 0 {
		d.Set(kustomization.BuildMetadata, options)
	}

	n.k = d.Kustomization()
	n.files = append(n.files, n.k.Files()...)
	if n.object != nil || c.files == nil {
		c.checkBuildable(n, ignore)
	}
}

func (c *cluster) listManifests(n *node, d *kustomize.Draft, ignore ignoreMatcher) {
	names := c.files
	if n.object != nil || names == nil {
		names = c.scan(n.dir, ignore.skips)
	}
	var entries []*document.Node
	for _, name := range names {
		if f, ok := c.checkManifest(name, n.dir); !ok {
			n.report(f)
			n.files = append(n.files, name)
			continue
		}
		inside, _ := c.Below(n.dir, name)
		entries = append(entries, document.NewString("./"+inside))
	}
	d.Set(kustomization.Resources, document.NewList(entries...))
}

// scan returns the YAML files below a folder. A folder with a kustomization stands for all in it.
func (f *fleet) scan(dir string, skips func(name string, isDir bool) bool) []string {
	var found []string
	entries, _ := f.FS.ReadDir(dir) // the listing of the repository has told of one that cannot be read
	for _, entry := range entries {
		name, extension := f.Name(path.Join(dir, entry.Name())), path.Ext(entry.Name())
		switch {
		case entry.Name() == ".git", f.Ignored(name, entry.IsDir()), skips(name, entry.IsDir()):
		case entry.IsDir() && f.Graph.At(name) != nil:
			if !skips(f.Graph.At(name).Path, false) {
				found = append(found, name)
			}
		case entry.IsDir():
			found = append(found, f.scan(name, skips)...)
		case entry.Type().IsRegular() && (extension == ".yaml" || extension == ".yml") && !document.IsKustomizationFile(name):
			found = append(found, name)
		}
	}
	return found
}

// checkManifest reports YAML that is no object, on which Flux fails the whole folder.
func (c *cluster) checkManifest(name, dir string) (finding.Finding, bool) {
	if c.IsDir(name) {
		return finding.Finding{}, true
	}
	doc, _ := c.Read(name).Document()
	for i := 0; doc != nil && i < len(doc.Roots); i++ {
		root := doc.Roots[i]
		isObject := document.Text(root, "kind") != "" && (document.Text(root, "metadata", "name") != "" || document.Get(root, "items") != nil)
		if !isObject && (len(root.Content) > 0 || document.Text(root) != "") {
			f := kustomize.BuildFailed.New("Flux takes every YAML file below %s for objects, and fails on this one, which has no kind or no name", dir).
				WithHint("list the file in .sourceignore, or give %s a kustomization.yaml", dir)
			return f.At(finding.Position{File: name, Line: root.Line, Column: root.Column}), false
		}
	}
	return finding.Finding{}, true
}

func (c *cluster) addComponents(n *node, d *kustomize.Draft) {
	for _, entry := range document.Items(spec(n.object, "components")) {
		if isUnknown(document.Text(entry)) {
			n.set.Target.Unfinished = true
		} else if c.Exists(path.Join(n.dir, document.Text(entry))) || !document.IsTrue(spec(n.object, "ignoreMissingComponents")) {
			d.Append(kustomization.Components, entry)
		}
	}
}

// addOldPatches takes the fields of the API before v1, whose patches are YAML and not text.
func addOldPatches(n *node, d *kustomize.Draft) {
	asText := func(patch *document.Node) *document.Node {
		return document.NewString(string(document.EncodeJSON(patch)))
	}
	for _, patch := range document.Items(spec(n.object, string(kustomization.PatchesStrategicMerge))) {
		d.Append(kustomization.PatchesStrategicMerge, asText(patch))
	}
	for _, entry := range document.Items(spec(n.object, string(kustomization.PatchesJSON6902))) {
		patch, target := document.Get(entry, "patch"), document.Get(entry, "target")
		if patch != nil && target != nil {
			d.Append(kustomization.PatchesJSON6902, document.NewMap(document.NewString("patch"), asText(patch), document.NewString("target"), target))
		}
	}
}

// addImages merges each entry with the kustomization's own of that name, or else adds it.
func addImages(n *node, d *kustomize.Draft) {
	for _, image := range document.Items(spec(n.object, "images")) {
		images := d.View().Items(kustomization.Images)
		i := slices.IndexFunc(images, func(own *document.Node) bool { return document.Text(own, "name") == document.Text(image, "name") })
		if i < 0 {
			d.Append(kustomization.Images, image)
			continue
		}
		version := images[i]
		if document.Text(image, "newTag")+document.Text(image, "digest") != "" {
			version = image
		}
		merged := document.NewMap()
		for key, value := range map[string]*document.Node{
			"name": document.Get(image, "name"), "newName": cmp.Or(document.Get(image, "newName"), document.Get(images[i], "newName")),
			"newTag": document.Get(version, "newTag"), "digest": document.Get(version, "digest"), "tagSuffix": document.Get(images[i], "tagSuffix"),
		} {
			if value != nil {
				document.Add(merged, key, value)
			}
		}
		images[i] = merged
		d.Set(kustomization.Images, document.NewList(images...))
	}
}

// checkBuildable reports what kustomize could build elsewhere, and cannot under Flux.
func (c *cluster) checkBuildable(n *node, ignore ignoreMatcher) {
	for _, k := range n.k.Closure() {
		for _, o := range c.Graph.Outsiders(k) {
			if o.RunsProgram() {
				n.report(k.Resource.Locate(o.Entry, kustomize.BuildFailed.New("this entry of %s needs %s, which Flux never runs in a build", o.Field, o.Needs).
					WithHint("use a HelmRelease for a chart, and commit the output of a plugin")))
			}
		}
		for _, link := range k.Links {
			name := link.File
			if link.Leads == kustomize.ToFolder && link.Base != nil {
				name = link.Base.Path
			}
			if (link.Leads == kustomize.ToFile || link.Base != nil) && ignore.drops(name) && !ignore.drops(k.Path) {
				n.report(k.Resource.Locate(link.Node, kustomize.FileMissing.New("%s names %q, which Flux leaves out of its copy of the repository", link.Field, link.Path).
					WithHint("add a line that starts with ! for it to .sourceignore, or to the source's spec.ignore").About(link.Path)))
			}
		}
	}
	if pathNode := spec(n.object, "path"); pathNode != nil && c.isDropped(n.dir, ignore) {
		n.unfollowed = true
		n.report(n.object.Locate(pathNode, units.PathMissing.New("%s names the path %q, all of which Flux leaves out of its copy of the repository", n.object, pathNode.Value).
			WithHint("add a line that starts with ! for it to .sourceignore, or to the source's spec.ignore").About(pathNode.Value)))
	}
}

// isDropped reports whether a folder has files, and the artifact has none of them.
func (c *cluster) isDropped(dir string, ignore ignoreMatcher) bool {
	files := c.filesOf(dir)
	if k := c.Graph.At(dir); k != nil {
		files = []string{k.Path}
	}
	return len(files) > 0 && !slices.ContainsFunc(files, func(name string) bool { return !ignore.drops(name) })
}

package check

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// discover sorts the files under the paths into units. A file belongs to the kpt package that
// it lies in, else to the kustomizations that name it, else to its folder.
func (c *checker) discover(paths []string, result *Result) error {
	names, err := c.list(paths, result)
	if err != nil {
		return err
	}
	packages, kustomizations, others := sortOut(names)
	listed := c.graph.Add(kustomizations)
	for _, name := range kustomizations {
		if file := c.graph.Read(name); len(file.Resources) > 0 && !file.Resources[0].IsKustomization() {
			others = append(others, name)
		}
	}
	tree.Each(others, func(name string) { c.graph.Read(name) })
	var roots []*tree.Package
	for _, dir := range packages {
		root, err := tree.ReadPackage(dir)
		if err != nil {
			return err
		}
		roots = append(roots, root)
		c.units = append(c.units, &unit{check: func(ctx context.Context, u *unit) error { return c.checkPackage(ctx, u, root) }})
		result.Packages += len(root.All())
	}
	result.Findings = append(result.Findings, c.addKustomizations(listed)...)
	folders := c.plainFiles(others)
	// Other folders and files may be applied along with these, unless this one is all there is.
	alone := len(c.units)+len(folders) == 1 && len(paths) == 1 && !slices.Contains(names, tree.Name(paths[0]))
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		set := plainSet{files: folders[dir], fragments: c.insideKustomization(dir), partial: !alone}
		c.units = append(c.units, &unit{check: func(_ context.Context, u *unit) error { c.checkPlain(u, set); return nil }})
		result.Files += len(set.files)
	}
	if c.Stream != nil {
		stream := &tree.File{Path: Stdin}
		stream.Parse(c.Stream)
		c.units = append(c.units, &unit{check: func(_ context.Context, u *unit) error { c.checkStream(u, stream); return nil }})
		result.Files++
	}
	result.Kustomizations = len(listed)
	return c.learnKinds(others, roots, result)
}

// list returns the manifests under the paths that the configuration does not exclude.
func (c *checker) list(paths []string, result *Result) ([]string, error) {
	var names []string
	for _, each := range paths {
		files, faults, err := tree.List(each)
		if err != nil {
			return nil, err
		}
		names, result.Findings = append(names, files...), append(result.Findings, faults...)
	}
	slices.Sort(names)
	names = slices.DeleteFunc(slices.Compact(names), c.Config.excludes)
	for _, name := range names {
		if path.Base(name) != "Chart.yaml" {
			continue
		}
		if _, err := os.Stat(path.Join(path.Dir(name), "templates")); err == nil {
			f := function.NotChecked.New("the templates of this Helm chart are not checked").WithHint("run helm template %s | krmpipe check -", path.Dir(name))
			f.Severity = finding.Info
			result.Findings = append(result.Findings, f.At(finding.Position{File: name, Line: 1, Column: 1}))
		}
	}
	return names, nil
}

// sortOut returns the folders of the outermost packages, the kustomization files, and the files outside any package.
func sortOut(names []string) (packages, kustomizations, others []string) {
	isPackage := map[string]bool{}
	for _, name := range names {
		if path.Base(name) == tree.Kptfile {
			isPackage[path.Dir(name)] = true
		}
	}
	for _, name := range names {
		switch dir := path.Dir(name); {
		case document.IsKustomizationFile(name):
			kustomizations = append(kustomizations, name)
		case path.Base(name) == tree.Kptfile && (dir == path.Dir(dir) || !atOrBelow(path.Dir(dir), isPackage)):
			packages = append(packages, dir)
		case !atOrBelow(dir, isPackage) && path.Base(name) != ConfigName:
			others = append(others, name)
		}
	}
	return packages, kustomizations, others
}

func atOrBelow(dir string, marked map[string]bool) bool {
	for ; !marked[dir]; dir = path.Dir(dir) {
		if dir == path.Dir(dir) || path.Base(dir) == ".." {
			return false
		}
	}
	return true
}

// addKustomizations adds a unit for each kustomization that no other uses, and returns the faults of their wiring.
func (c *checker) addKustomizations(listed []*kustomize.Kustomization) []finding.Finding {
	var findings []finding.Finding
	for _, k := range c.graph.All {
		c.wired[k] = &wiring{}
	}
	tree.Each(c.graph.All, func(k *kustomize.Kustomization) { c.wire(k, c.wired[k]) })
	for _, k := range c.graph.All {
		findings = append(findings, c.wired[k].findings...)
	}
	covered := map[*kustomize.Kustomization]bool{}
	// The second round takes what only a cycle leads to.
	for _, usersAllowed := range []bool{false, true} {
		for _, k := range listed {
			if covered[k] || k.Resource == nil || k.IsComponent() || len(k.Users) > 0 && !usersAllowed {
				continue
			}
			for _, base := range k.Closure() {
				covered[base] = true
			}
			c.units = append(c.units, &unit{check: func(_ context.Context, u *unit) error { c.checkBuild(u, k); return nil }})
		}
	}
	for _, k := range listed {
		if k.IsComponent() && !covered[k] {
			f := function.NotChecked.New("no kustomization here uses this component, so what it would build is not checked").WithHint("add an overlay that lists it")
			f.Severity = finding.Info
			findings = append(findings, k.Resource.Locate(nil, f))
		}
	}
	return findings
}

// plainFiles returns the files that no kustomization names, by folder.
func (c *checker) plainFiles(names []string) map[string][]*tree.File {
	named := map[*tree.File]bool{}
	for _, k := range c.graph.All {
		for _, link := range k.Links {
			if link.Base == nil && !kustomization.Remote(link.Path) && tree.IsManifest(link.File) {
				named[c.graph.Read(link.File)] = true
			}
		}
	}
	folders := map[string][]*tree.File{}
	for _, name := range names {
		if file := c.graph.Read(name); !named[file] && len(file.Resources)+len(file.Findings) > 0 {
			folders[path.Dir(name)], named[file] = append(folders[path.Dir(name)], file), true
		}
	}
	return folders
}

// insideKustomization reports whether dir is a kustomization's folder or one just below, where patches are kept.
func (c *checker) insideKustomization(dir string) bool {
	for _, name := range kustomize.Names() {
		for _, folder := range []string{dir, path.Join(dir, "..")} {
			if _, err := os.Stat(path.Join(folder, name)); err == nil && c.graph.Has(path.Join(folder, name)) {
				return true
			}
		}
	}
	return false
}

// learnKinds reads the configured CRDs, and takes the scope of kinds from any CRD in the check.
func (c *checker) learnKinds(others []string, roots []*tree.Package, result *Result) error {
	for _, dir := range c.Config.crds {
		names, _, err := tree.List(dir)
		if err != nil {
			return fmt.Errorf("read the CRDs that %s names: %w", ConfigName, err)
		}
		for _, name := range names {
			file := c.graph.Read(name)
			c.known.CRDs, result.Findings = append(c.known.CRDs, crdsAmong(file.Resources)...), append(result.Findings, file.Findings...)
		}
	}
	var crds []*document.Resource
	for _, name := range others {
		crds = append(crds, crdsAmong(c.graph.Read(name).Resources)...)
	}
	for _, root := range roots {
		crds = append(crds, crdsAmong(root.Resources())...)
	}
	c.known.Scopes = kinds.ScopesIn(crds)
	for kind := range kinds.ScopesIn(c.known.CRDs) {
		delete(c.known.Scopes, kind)
	}
	maps.Copy(c.known.Scopes, c.Config.scopes)
	return nil
}

func crdsAmong(resources []*document.Resource) []*document.Resource {
	var crds []*document.Resource
	for _, r := range resources {
		if r.Kind() == "CustomResourceDefinition" {
			crds = append(crds, r)
		}
	}
	return crds
}

package argocd

import (
	"bytes"
	"path"
	"slices"

	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/internal/units/argocd/appset"
	"github.com/krmpipe/krmpipe/internal/units/argocd/template"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// A part is the objects of one folder with one choice of options, or those of a loose file.
type part struct {
	path  string
	files []string
	// kustomization is nil if the files are applied as they stand.
	kustomization *kustomize.Kustomization
	// edited is set if an Application changes the kustomization.
	edited bool
	// partial is set if objects are left out, and unfinished if options are.
	partial, unfinished bool
	// holder is set if it may hold Applications. It is then loaded once, while units are found.
	holder bool
	loaded *units.Set
}

// failed reports whether the part was loaded, and could not be built.
func (p *part) failed() bool { return p.loaded != nil && p.loaded.Failed }

// applicationsIn returns those of a loaded part. If its build failed, it returns them as they are
// written, so that one fault does not leave all that they apply with no applier.
func (f *finder) applicationsIn(p *part) []*document.Resource {
	var objects []*document.Resource
	if p.failed() {
		for _, name := range p.files {
			if f.holdsApplications([]string{name}) {
				objects = append(objects, f.Read(name).Resources...)
			}
		}
		objects = slices.DeleteFunc(objects, isFragment)
	} else if p.loaded != nil {
		objects = slices.Clone(p.loaded.Objects)
	}
	return slices.DeleteFunc(objects, func(r *document.Resource) bool { return !isApplication(r) })
}

func (p *part) load(s *units.Survey, builder kustomize.Builder) *units.Set {
	set := &units.Set{}
	switch {
	case p.loaded != nil:
		*set = *p.loaded
		set.Findings = slices.Clone(set.Findings)
		// The builder may see fewer files than that of the first load did.
		for _, k := range p.closure() {
			faults, broken := k.Faults(builder)
			set.Findings, set.Failed = append(set.Findings, faults...), set.Failed || broken
		}
	case p.kustomization != nil:
		set = s.Build(p.kustomization, builder, set.Target)
	default:
		for _, name := range p.files {
			readManifest(s, name, set)
		}
	}
	set.Target.Partial = set.Target.Partial || p.partial
	set.Target.Unfinished = set.Target.Unfinished || p.unfinished
	return set
}

func (p *part) closure() []*kustomize.Kustomization {
	if p.kustomization == nil {
		return nil
	}
	return p.kustomization.Closure()
}

// readManifest adds a file of a plain folder to a set, unless Argo CD passes over it.
func readManifest(s *units.Survey, name string, set *units.Set) {
	file := s.Read(name)
	has := func(word string) bool { return bytes.Contains(file.Data, []byte(word)) }
	mayBeOther := file.Info != nil && len(file.Resources) == 0 && (!has("apiVersion") || !has("kind") || !has("metadata"))
	if has("+argocd:skip-file-rendering") || mayBeOther {
		return
	}
	set.Objects, set.Findings = append(set.Objects, file.Resources...), append(set.Findings, file.Findings...)
	set.Target.Partial = set.Target.Partial || finding.Failed(file.Findings)
}

// share returns the one part of a key, which p becomes if there is none yet.
func (f *finder) share(key string, p *part) *part {
	if f.parts[key] == nil {
		if p.kustomization != nil {
			p.files = p.kustomization.Files()
		}
		p.holder = f.holdsApplications(p.files)
		f.parts[key] = p
	}
	return f.parts[key]
}

func (f *finder) kustomizePart(k *kustomize.Kustomization) *part {
	return f.share(k.Path, &part{path: k.Dir, kustomization: k})
}

// partOf returns what a source makes of a folder, or nil if that cannot be made here.
func (w *walk) partOf(s source, dir string) *part {
	s.node = w.withOverrides(s, dir)
	k := w.Graph.At(dir)
	chart := path.Join(dir, "Chart.yaml")
	switch options := document.Get(s.node, "kustomize"); {
	case document.TypeOf(document.Get(s.node, "plugin")) == document.Map:
		w.gap(s, "Argo CD plugin", dir, "a plugin makes the objects of %s, so they are not checked as Argo CD applies them")
		w.leaveToPlugin(dir)
	case !isBlank(document.Get(s.node, "helm")), k == nil && w.Exists(chart):
		w.note(s.Trail, document.Get(s.node, "path"), units.ChartGap(chart))
	case k == nil && isBlank(options), !isBlank(document.Get(s.node, "directory")):
		return w.directoryPart(s, dir)
	case k == nil:
		w.noKustomization(s, dir)
	case isBlank(options):
		return w.kustomizePart(k)
	default:
		return w.editedPart(s, k)
	}
	return nil
}

// withOverrides returns a source with the options that files in its folder override.
func (w *walk) withOverrides(s source, dir string) *document.Node {
	names := []string{".argocd-source.yaml"}
	if name := document.Text(s.Root, "metadata", "name"); name == path.Base(name) {
		names = append(names, ".argocd-source-"+name+".yaml")
	}
	for _, name := range names {
		name = path.Join(dir, name)
		if !w.Exists(name) {
			continue
		}
		if overrides, _ := s.Read(w.Read(name)); document.TypeOf(overrides) == document.Map {
			s.node = s.Merge(s.node, overrides)
		}
	}
	return s.node
}

// leaveToPlugin keeps the files of a folder from being judged as they stand. Kustomizations and
// kpt packages are still checked, as most plugins only add to those tools.
func (w *walk) leaveToPlugin(dir string) {
	_, files := committed(w.Repository, dir, true)
	for _, name := range files {
		if path.Ext(name) != "" && !document.IsKustomizationFile(name) {
			w.claims = append(w.claims, path.Join(dir, name))
		}
	}
}

// directoryPart returns the plain files that a source chooses in a folder.
func (w *walk) directoryPart(s source, dir string) *part {
	options := document.Get(s.node, "directory")
	include, exclude := document.Text(options, "include"), document.Text(options, "exclude")
	if !template.Known(options) {
		w.gap(s, "Argo CD source", dir, "only the cluster knows which files of %s are applied, so they are not checked together")
		return nil
	}
	p := &part{path: dir}
	_, files := committed(w.Repository, dir, appset.IsSet(options, "recurse"))
	for _, name := range files {
		isManifest := slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) || appset.IsSet(options, "disableExtensionFilter")
		switch {
		case appset.Glob(exclude, name), include != "" && !appset.Glob(include, name):
		case path.Ext(name) == ".jsonnet":
			w.gap(s, "Jsonnet file", path.Join(dir, name), "%s is Jsonnet, so its objects are not checked")
			p.partial = true
		case document.IsKustomizationFile(name) && w.Graph.At(path.Join(dir, path.Dir(name))) != nil:
			w.gap(s, "Argo CD source", dir, "%s is applied as plain files but holds a kustomization, so it is not checked as Argo CD applies it")
			return nil
		case isManifest:
			p.files = append(p.files, path.Join(dir, name))
		}
	}
	return w.share(keyOf(dir, options), p)
}

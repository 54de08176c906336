package flux

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// An entry is the folder that a cluster starts from.
type entry struct {
	dir string
	// source is the one that the cluster is bootstrapped with, and top its folder.
	source id
	top    string
	// files is nil if Flux is known to apply the folder. Otherwise nothing shows how the cluster
	// starts, and it holds what in the folder is taken to be applied.
	files []string
}

// entries returns the clusters that a bootstrap shows and, only where it shows none of their
// kind, those that Kustomizations which nothing applies suggest.
func (f *fleet) entries() []entry {
	var known []entry
	add := func(dir string, source id, top string) {
		if f.IsDir(dir) && !slices.ContainsFunc(known, func(e entry) bool { return e.dir == dir }) {
			known = append(known, entry{dir: dir, source: source, top: top})
		}
	}
	for _, object := range f.kustomizations {
		for _, dir := range f.bootstrappedBy(object) {
			source, _ := f.sourceOf(object, nil)
			add(dir, refOf(object, spec(object, "sourceRef"), ""), f.tops[source.key])
		}
	}
	for _, each := range f.syncs {
		top := f.topOf(each.key(), each.holder.Path)
		for _, dir := range f.foldersLike(path.Join(top, document.Text(each.node, "path"))) {
			add(dir, each.source(), top)
		}
	}
	bootstrap := id{kind: "GitRepository", namespace: bootstrapName, name: bootstrapName}
	for _, name := range f.Files {
		if path.Base(name) == "gotk-sync.yaml" && path.Base(path.Dir(name)) == bootstrapName {
			dir := f.DirName(path.Join(name, "../.."))
			if f.RootOf(dir) != nil && !slices.ContainsFunc(known, func(e entry) bool { return f.holds(e.dir, name) }) {
				add(dir, bootstrap, f.topOf("GitRepository/"+bootstrapName, name))
			}
		}
	}
	all := slices.Concat(known, f.suggestedEntries(known))
	slices.SortFunc(all, func(a, b entry) int { return cmp.Compare(a.dir, b.dir) })
	return all
}

// bootstrappedBy returns the folders that a Kustomization names, and that in turn apply it.
func (f *fleet) bootstrappedBy(object *document.Resource) []string {
	dir := f.dirOf(object)
	switch {
	case dir == "":
		return nil
	case isUnknown(dir):
		return slices.DeleteFunc(f.foldersLike(dir), func(each string) bool { return f.Graph.At(each) == nil || !f.reaches(each, object.Path) })
	// With no path it is more likely a patch, or waits for one, than the Kustomization of all that the repository holds.
	case spec(object, "path") == nil && f.Graph.At(dir) == nil:
		return nil
	case f.holds(dir, object.Path) && f.reaches(dir, object.Path):
		return []string{dir}
	}
	return nil
}

// foldersLike returns the folders that a path may be. With variables, one path serves several clusters.
func (f *fleet) foldersLike(name string) []string {
	dirs, _ := fs.Glob(f.FS, regexp.MustCompile(`\$\{[^}]*\}`).ReplaceAllString(name, "*"))
	for i, dir := range dirs {
		dirs[i] = f.DirName(dir)
	}
	return dirs
}

func (f *fleet) holds(dir, name string) bool {
	_, ok := f.Below(dir, name)
	return ok
}

// topOf returns the folder of a source that is known to be this repository.
func (f *fleet) topOf(key, file string) string {
	return cmp.Or(f.tops[key], f.RootOf(file).Name)
}

// reaches reports whether building a folder would take in a file, as far as the files show.
func (f *fleet) reaches(dir, name string) bool { return slices.Contains(f.filesOf(dir), name) }

func (f *fleet) filesOf(dir string) []string {
	if k := f.Graph.At(dir); k != nil {
		return k.Files()
	}
	var files []string
	for _, name := range f.scan(dir, func(string, bool) bool { return false }) {
		if k := f.Graph.At(name); k != nil {
			files = append(files, k.Files()...)
		} else {
			files = append(files, name)
		}
	}
	return files
}

// suggestedEntries groups the Kustomizations that no other applies by the folder that a bootstrap
// would name. Beside a known cluster, most such are switched off or are samples, and are left alone.
func (f *fleet) suggestedEntries(known []entry) []entry {
	// managed holds the folders that some cluster or Kustomization applies.
	managed, applied := map[string]bool{}, map[string]bool{}
	for _, e := range known {
		managed[e.dir] = true
	}
	for _, object := range f.kustomizations {
		if dir := f.dirOf(object); dir != "" && !f.holds(dir, object.Path) {
			managed[dir] = true
		}
	}
	for dir := range managed {
		for _, name := range f.filesOf(dir) {
			applied[name] = true
		}
	}

	var suggested []entry
	for _, object := range f.kustomizations {
		if applied[object.Path] || f.isManaged(object.Path, managed) {
			continue
		}
		// One that names a known cluster is a copy of that cluster's bootstrap.
		if named := f.dirOf(object); named == "" || slices.ContainsFunc(known, func(e entry) bool { return e.dir == named }) {
			continue
		}
		dir := f.clusterDirOf(object.Path)
		isSibling := func(e entry) bool { return path.Dir(f.Real(e.dir)) == path.Dir(f.Real(dir)) }
		if len(known) > 0 && !slices.ContainsFunc(known, isSibling) || slices.ContainsFunc(suggested, func(e entry) bool { return e.dir == dir }) {
			continue
		}
		source, _ := f.sourceOf(object, nil)
		suggested = append(suggested, entry{dir: dir, source: refOf(object, spec(object, "sourceRef"), ""), top: f.tops[source.key], files: f.entryFiles(dir, applied)})
	}
	return suggested
}

func (f *fleet) isManaged(name string, managed map[string]bool) bool {
	for dir := f.DirName(path.Dir(name)); f.RootOf(dir) != nil && dir != f.RootOf(dir).Name; dir = f.DirName(path.Join(dir, "..")) {
		if managed[dir] {
			return true
		}
	}
	return false
}

// clusterDirOf returns the folder below one called clusters that a file lies in, or else that of
// the outermost kustomization that lists it, or else its own.
func (f *fleet) clusterDirOf(name string) string {
	for dir := f.DirName(path.Dir(name)); f.RootOf(dir) != nil && dir != f.RootOf(dir).Name; dir = f.DirName(path.Join(dir, "..")) {
		if path.Base(path.Dir(f.Real(dir))) == "clusters" && (f.Graph.At(dir) == nil || len(f.Graph.At(dir).Users) == 0) {
			return dir
		}
	}
	for _, k := range f.Kustomizations {
		if len(k.Users) == 0 && !k.IsComponent() && slices.Contains(k.Files(), name) {
			return k.Dir
		}
	}
	return f.DirName(path.Dir(name))
}

// entryFiles returns what a suggested entry starts from: the folder's kustomization, or else
// all that holds objects and that no Kustomization applies.
func (f *fleet) entryFiles(dir string, applied map[string]bool) []string {
	files := []string{}
	if f.Graph.At(dir) != nil {
		return files
	}
	inClusters := path.Base(path.Dir(f.Real(dir))) == "clusters"
	for _, name := range f.scan(dir, func(_ string, isDir bool) bool { return isDir && !inClusters }) {
		k := f.Graph.At(name)
		if k != nil && !applied[k.Path] || k == nil && !applied[name] && len(f.Read(name).Resources) > 0 {
			files = append(files, name)
		}
	}
	return files
}

package repository

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// A Listing is what the roots hold.
type Listing struct {
	// Files holds the manifests, sorted. A file that the user named is there whatever its name.
	Files []string
	// Charts holds the Chart.yaml of each Helm chart whose templates were passed over.
	Charts []string
	// Faults tells of folders that cannot be read, and of files that miss their tool's name.
	Faults []finding.Finding
}

// List returns all that is in the roots, less what git ignores unless the user named it. It
// follows no link to a folder.
func (r *Repository) List() Listing {
	w := walker{Repository: r}
	for _, root := range r.Roots {
		if root.Git != nil {
			w.walk(root.Name, root.Git)
		}
	}
	for _, name := range r.Named {
		switch {
		case r.under != nil && !r.Exists(name):
		case !r.IsDir(name):
			siblings, _ := r.FS.ReadDir(path.Dir(name)) // unknown siblings only make a warning likelier
			w.Files = append(w.Files, name)
			w.checkName(name, siblings)
		case !r.InGit(name) || r.Ignored(name, true):
			w.walk(name, nil)
		}
	}
	slices.Sort(w.Files)
	w.Files = slices.Compact(w.Files)
	return w.Listing
}

type walker struct {
	*Repository
	Listing
}

// walk lists a folder. Nothing is ignored if git is nil.
func (w *walker) walk(dir string, git *Git) {
	entries, err := w.FS.ReadDir(dir)
	if err != nil {
		w.Faults = append(w.Faults, tree.Unreadable.New("the folder cannot be read: %v", errors.Unwrap(err)).At(finding.Position{File: dir, Line: 1, Column: 1}))
	}
	isChart := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "Chart.yaml" })
	var folders []string
	for _, entry := range entries {
		absolute := filepath.Join(w.absolute(dir), entry.Name())
		name := w.relative(absolute)
		wanted := entry.IsDir() || tree.IsManifest(name) || tree.MayBeMisnamed(name)
		switch {
		case !wanted, entry.Name() == ".git", w.ignoredBy(git, absolute, entry.IsDir()):
		case entry.IsDir() && isChart && entry.Name() == "templates":
			w.Charts = append(w.Charts, path.Join(dir, "Chart.yaml"))
		case entry.IsDir():
			folders = append(folders, name)
		default:
			w.checkName(name, entries)
			if tree.IsManifest(name) {
				w.Files = append(w.Files, name)
			}
		}
	}
	w.walkAll(folders, git)
}

// walkAll lists sibling folders, on all cores if they are many.
func (w *walker) walkAll(folders []string, git *Git) {
	const perTask = 32
	if len(folders) <= perTask {
		for _, folder := range folders {
			w.walk(folder, git)
		}
		return
	}
	type task struct {
		walker
		folders []string
	}
	var tasks []*task
	for some := range slices.Chunk(folders, perTask) {
		tasks = append(tasks, &task{walker{Repository: w.Repository}, some})
	}
	tree.Each(tasks, func(t *task) { t.walkAll(t.folders, git) })
	for _, t := range tasks {
		w.Files, w.Charts, w.Faults = append(w.Files, t.Files...), append(w.Charts, t.Charts...), append(w.Faults, t.Faults...)
	}
}

func (w *walker) ignoredBy(git *Git, absolute string, isDir bool) bool {
	if git == nil {
		return false
	}
	inside, _ := w.Below(git.top, absolute)
	return git.ignores(inside, isDir)
}

func (w *walker) checkName(name string, siblings []fs.DirEntry) {
	if tree.MayBeMisnamed(name) && w.Readable("", name) {
		w.Faults = append(w.Faults, tree.Misnamed(w.FS, name, siblings)...)
	}
}

// NearestName returns the path that a missing one, given from dir, is most likely a misspelling
// of, or "". Only one of its parts may be wrong.
func (r *Repository) NearestName(dir, missing string) string {
	parent, wrong := path.Split(path.Clean(missing))
	rest := ""
	for parent != "" && !r.Exists(path.Join(dir, parent)) {
		rest = "/" + wrong + rest
		parent, wrong = path.Split(path.Clean(parent))
		if parent == "/" {
			return ""
		}
	}
	if !r.Readable(dir, path.Join(dir, parent)) {
		return ""
	}
	names := r.NamesIn(path.Join(dir, parent))
	near := finding.Nearest(wrong, names)
	for near != "" && !r.Exists(path.Join(dir, parent, near+rest)) {
		names = slices.DeleteFunc(names, func(name string) bool { return name == near })
		near = finding.Nearest(wrong, names)
	}
	if near == "" {
		return ""
	}
	// Keep the spelling of the rest, such as a leading ./ or a trailing slash.
	at := strings.LastIndex(missing, wrong+rest)
	if at < 0 {
		return parent + near + rest
	}
	return missing[:at] + near + missing[at+len(wrong):]
}

// NamesIn returns the names in a folder, or none if it cannot be read.
func (r *Repository) NamesIn(dir string) []string {
	entries, _ := r.FS.ReadDir(dir)
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

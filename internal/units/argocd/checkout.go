package argocd

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/internal/units/argocd/appset"
	"github.com/krmpipe/krmpipe/internal/units/argocd/template"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// A sourceID is a git repository, as the objects of one root name it.
type sourceID struct {
	root *repository.Root
	key  string
}

// A checkout is a folder that the paths of a source start from. It implements [appset.Checkout].
type checkout struct {
	repository *repository.Repository
	top        string
	// guessed is set if another source is more surely this repository, or only misspelt paths point to this one.
	guessed bool
	list    func() (folders, files []string)
}

func (c *checkout) Folders() []string {
	folders, _ := c.list()
	return folders
}

func (c *checkout) Files() []string {
	_, files := c.list()
	return files
}

func (c *checkout) Read(name string) *tree.File { return c.repository.Read(path.Join(c.top, name)) }

// folder returns the name of the folder at a path, or "" if there is none that may be read.
func (c *checkout) folder(name string) string {
	dir := path.Join(c.top, name)
	if !c.repository.IsDir(dir) || path.IsAbs(name) || c.repository.RootOf(dir) == nil {
		return ""
	}
	return c.repository.DirName(dir)
}

// committed returns what git would hold below dir, given from there. It leaves out hidden folders, but not their files.
func committed(r *repository.Repository, dir string, recurse bool) (folders, files []string) {
	// The user may have named a folder that git ignores.
	ignoring := !r.Ignored(dir, true)
	// A folder that cannot be read is a finding of the survey.
	_ = fs.WalkDir(r.FS, dir, func(file string, entry fs.DirEntry, err error) error {
		name, _ := r.Below(dir, file)
		if err != nil || name == "." {
			return nil //nolint:nilerr // see above
		}
		skipped := entry.Name() == ".git" || ignoring && r.Ignored(file, entry.IsDir())
		switch {
		case entry.IsDir() && (skipped || !recurse):
			return fs.SkipDir
		case entry.IsDir() && !strings.Contains("/"+name, "/."):
			folders = append(folders, name)
		case !entry.IsDir() && !skipped:
			files = append(files, name)
		}
		return nil
	})
	return folders, files
}

func (f *finder) sourceID(object *document.Resource, url string) sourceID {
	return sourceID{f.RootOf(object.Path), units.SourceKey(url)}
}

// expand returns the Applications that an object stands for.
func (f *finder) expand(object *document.Resource) *appset.Expansion {
	return appset.Expand(object, func(url string) appset.Checkout {
		if c := f.checkouts[f.sourceID(object, url)]; c != nil {
			return c
		}
		return nil
	})
}

// findCheckouts works out which sources are this repository, from the paths that are asked of them.
func (f *finder) findCheckouts(entries []*part) {
	requests := map[*repository.Root][]units.Request{}
	for _, object := range f.witnesses(entries) {
		ask := func(url, pattern string) {
			id := f.sourceID(object, url)
			requests[id.root] = append(requests[id.root], units.Request{Source: id.key, Path: fixedPart(pattern), File: object.Path})
		}
		expansion := f.expand(object)
		for _, search := range expansion.Searches {
			if pattern := document.Text(search.Pattern); search.Files {
				ask(search.URL, path.Dir(pattern))
			} else {
				ask(search.URL, pattern)
			}
		}
		for _, app := range expansion.Applications {
			for _, s := range sourcesOf(app) {
				// Of the paths that may be meant, only those that are there tell anything.
				root := f.RootOf(object.Path)
				if app.Conditional && root != nil {
					ask(s.url, f.existingPart(root.Name, s.path))
				} else if s.chart == "" {
					ask(s.url, s.path)
				}
			}
		}
	}
	f.checkouts = map[sourceID]*checkout{}
	for root, asked := range requests {
		if root != nil {
			f.addCheckouts(root, asked)
		}
	}
}

// witnesses returns the Applications of the entries, and those of every file in case a build fails or lies deeper.
func (f *finder) witnesses(entries []*part) []*document.Resource {
	var all []*document.Resource
	for _, entry := range entries {
		all = append(all, f.applicationsIn(entry)...)
	}
	for _, name := range f.Files {
		if f.holders[name] {
			all = append(all, f.Read(name).Resources...)
		}
	}
	return slices.DeleteFunc(all, func(r *document.Resource) bool { return !isApplication(r) })
}

func (f *finder) addCheckouts(root *repository.Root, asked []units.Request) {
	asked = slices.DeleteFunc(asked, func(r units.Request) bool { return r.Source == units.SourceKey("") })
	local := f.LocalSources(asked)
	misspelt := len(local) == 0
	if misspelt {
		// In a small repository, the one path that would tell may be the one that is wrong.
		meant := map[string]string{}
		for i, r := range asked {
			if _, known := meant[r.Path]; !known {
				meant[r.Path] = cmp.Or(f.NearestName(root.Name, r.Path), r.Path)
			}
			asked[i].Path = meant[r.Path]
		}
		local = f.LocalSources(asked)
	}
	var remotes []string
	if root.Git != nil {
		for _, url := range root.Git.Remotes() {
			remotes = append(remotes, units.SourceKey(url))
		}
	}
	declared := slices.ContainsFunc(remotes, func(key string) bool { return local[key] != "" })
	for key, top := range local {
		c := &checkout{repository: f.Repository, top: top, guessed: misspelt || declared && !slices.Contains(remotes, key)}
		c.list = sync.OnceValues(func() (folders, files []string) { return committed(f.Repository, top, true) })
		f.checkouts[sourceID{root, key}] = c
	}
}

// fixedPart returns the folders of a pattern up to the first with a wildcard.
func fixedPart(pattern string) string {
	if i := strings.IndexAny(pattern, "*?[{"+template.Unknown); i >= 0 {
		return path.Dir(pattern[:i] + "x")
	}
	return pattern
}

// existingPart returns the longest start of a path that is there below top, or ".".
func (f *finder) existingPart(top, name string) string {
	for name = path.Join(".", name); name != "."; name = path.Dir(name) {
		if f.Exists(path.Join(top, name)) {
			break
		}
	}
	return name
}

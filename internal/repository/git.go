package repository

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"
	"github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// Git is what a repository's own files say of it. The git program is never run: a check must
// work without it, and a repository's configuration can make it run anything.
type Git struct {
	top string
	// dir holds the index, and common what all work trees share.
	dir, common string

	// patterns holds, by folder, the ignore patterns that apply there, and matched whether one ignores the folder.
	patterns, matched sync.Map
	index             func() *gitIndex
}

// findGit returns the repository at or above an absolute folder, or nil.
func findGit(dir string) *Git {
	for {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return openGit(dir)
		}
		if dir == filepath.Dir(dir) {
			return nil
		}
		dir = filepath.Dir(dir)
	}
}

func openGit(top string) *Git {
	g := &Git{top: top, dir: filepath.Join(top, ".git")}
	// In a submodule or a further work tree, .git is a file that names the folder.
	if linked, ok := strings.CutPrefix(readText(g.dir), "gitdir:"); ok {
		g.dir = resolve(top, linked)
	}
	g.common = resolve(g.dir, readText(filepath.Join(g.dir, "commondir")))
	g.index = sync.OnceValue(g.readIndex)
	return g
}

func resolve(dir, name string) string { return absolute(dir, strings.TrimSpace(name)) }

// readText returns "" for a file that cannot be read. Like git, it follows no symlink.
func readText(name string) string {
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data, _, _ := tree.ReadBytes(tree.Disk(), name)
	text, _ := document.UTF8(data)
	return string(text)
}

func (g *Git) settings() *config.Config {
	settings := config.New()
	// What comes before a line that cannot be read still counts.
	_ = config.NewDecoder(strings.NewReader(readText(filepath.Join(g.common, "config")))).Decode(settings)
	return settings
}

// Remotes returns the URLs of the repository's remotes.
func (g *Git) Remotes() []string {
	var urls []string
	for _, remote := range g.settings().Section("remote").Subsections {
		urls = append(urls, remote.OptionAll("url")...)
	}
	return urls
}

// patternsIn returns the ignore patterns that apply in a folder, given from the top.
func (g *Git) patternsIn(dir string) []gitignore.Pattern {
	if known, ok := g.patterns.Load(dir); ok {
		return known.([]gitignore.Pattern)
	}
	var above []gitignore.Pattern
	var domain []string
	if dir == "." {
		above = sourceignore.ReadPatterns(strings.NewReader(readText(filepath.Join(g.common, "info", "exclude"))), nil)
	} else {
		above, domain = g.patternsIn(path.Dir(dir)), strings.Split(dir, "/")
	}
	own := sourceignore.ReadPatterns(strings.NewReader(readText(filepath.Join(g.top, dir, ".gitignore"))), domain)
	all := append(slices.Clip(above), own...)
	g.patterns.Store(dir, all)
	return all
}

// ignores reports whether git ignores a path, given from the top. What it tracks is never ignored.
func (g *Git) ignores(name string, isDir bool) bool {
	return name != "." && !g.index().tracked[name] && g.matches(name, isDir)
}

// matches goes by the folders above as well, since no pattern can bring back a file whose folder is ignored.
func (g *Git) matches(name string, isDir bool) bool {
	dir := path.Dir(name)
	if dir != "." && g.matchesFolder(dir) {
		return true
	}
	patterns := g.patternsIn(dir)
	return len(patterns) > 0 && gitignore.NewMatcher(patterns).Match(strings.Split(name, "/"), isDir)
}

func (g *Git) matchesFolder(dir string) bool {
	known, ok := g.matched.Load(dir)
	if !ok {
		known = g.matches(dir, true)
		g.matched.Store(dir, known)
	}
	return known.(bool)
}

// Ignored reports whether git ignores a file or folder, which need not exist.
func (r *Repository) Ignored(name string, isDir bool) bool {
	root := r.RootOf(path.Dir(name))
	if root == nil || root.Git == nil {
		return false
	}
	inside, ok := r.Below(root.Name, name)
	return ok && root.Git.ignores(inside, isDir)
}

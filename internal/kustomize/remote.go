package kustomize

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/kpt/pipeline"
	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// Allowed is what [Graph.BuildPartly] may do beyond reading the repository. The zero value allows nothing.
type Allowed struct {
	// Context ends the programs that a build starts.
	Context context.Context
	// Steps holds the built-in functions, and says whether programs and images may run.
	Steps pipeline.Options
	// Fetcher is nil unless the network may be used.
	Fetcher *Fetcher
}

// maxRemoteDepth bounds how many remote bases may each name the next.
const maxRemoteDepth = 16

// A remote is a URL that was fetched, or could not be.
type remote struct {
	// file is its name on disk, or "" if the fetch failed.
	file string
	// namedAt is the first line of the repository's own that leads to it.
	namedAt finding.Position
}

// Allow must come before any build. It fetches what the kustomizations of the named paths need, if that is allowed.
func (g *Graph) Allow(allowed Allowed) {
	g.allowed = allowed
	if allowed.Fetcher == nil {
		return
	}
	g.Repository.Fetched = allowed.Fetcher.dir
	named := slices.DeleteFunc(slices.Clone(g.All), func(k *Kustomization) bool { return !slices.ContainsFunc(k.Files(), g.Repository.IsNamed) })
	for range maxRemoteDepth {
		needing := map[*Kustomization]bool{}
		var urls []string
		for _, root := range named {
			for _, k := range slices.DeleteFunc(root.Closure(), (*Kustomization).hasAllRemotes) {
				needing[k], urls = true, append(urls, g.noteRemotes(k)...)
			}
		}
		if len(needing) == 0 || allowed.Context.Err() != nil {
			return
		}
		tree.Each(urls, func(url string) {
			if file, err := allowed.Fetcher.fetch(url); err == nil {
				g.remotes[url].file = file
			}
		})
		for _, k := range slices.Clone(g.All) {
			if needing[k] {
				g.link(k)
			}
		}
	}
}

// noteRemotes returns the URLs that k is the first to name.
func (g *Graph) noteRemotes(k *Kustomization) (urls []string) {
	for _, link := range k.Links {
		if kustomization.Remote(link.Path) && g.remotes[link.Path] == nil {
			at := g.home(k.Resource.Locate(link.Node, finding.Finding{})).Position
			g.remotes[link.Path], urls = &remote{namedAt: at}, append(urls, link.Path)
		}
	}
	return urls
}

func (k *Kustomization) hasAllRemotes() bool {
	return !slices.ContainsFunc(k.Links, func(link Link) bool { return link.Leads == ToRemote && kustomization.Remote(link.Path) })
}

// localPath returns the path by which kustomize finds what was fetched for a link of k. It takes no absolute one for a base.
func (g *Graph) localPath(k *Kustomization, link Link) string {
	name, _ := filepath.Rel(g.Repository.Real(k.Dir), g.Repository.Real(link.File))
	return filepath.ToSlash(name)
}

func unfetched(k *Kustomization, link Link) finding.Finding {
	f := BuildFailed.New("kustomize cannot build this: the remote entry of %s cannot be fetched", link.Field).
		WithHint("run kustomize build %s to see why", k.Dir)
	return k.Resource.Locate(link.Node, f.About(link.Path))
}

// home moves a finding in a fetched file to the line that asks for that file. Any other stays as it is.
func (g *Graph) home(f finding.Finding) finding.Finding {
	if !g.Repository.IsFetched(f.File) {
		return f
	}
	// Each download has a folder or file of its own at the top.
	split := func(name string) (download, inside string) {
		inside, _ = g.Repository.Below(g.Repository.Fetched, g.Repository.Real(name))
		download, inside, _ = strings.Cut(inside, "/")
		return download, inside
	}
	download, inside := split(f.File)
	for _, r := range g.remotes {
		if own, _ := split(r.file); r.file != "" && own == download {
			f.Hint = fmt.Sprintf("the cause is at line %d of the remote %s; patch it here, or have it mended there", f.Line, cmp.Or(inside, "file"))
			f.Position, f.Fix = r.namedAt, nil
		}
	}
	return f
}

// AtHome moves the errors in fetched files to the lines that ask for those files, and drops what else is said of those, which is not the user's to mend.
func (g *Graph) AtHome(findings []finding.Finding) []finding.Finding {
	var kept []finding.Finding
	for _, f := range findings {
		if f.Severity == finding.Error || f.Gap.What != "" || !g.Repository.IsFetched(f.File) {
			kept = append(kept, g.home(f))
		}
	}
	return kept
}

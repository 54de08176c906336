package argocd

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/internal/units/argocd/appset"
	"github.com/krmpipe/krmpipe/internal/units/argocd/template"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// A walk follows the Applications of some entries.
type walk struct {
	*finder
	entries []*part
	// holder is the part whose Applications are being followed.
	holder *part
	// applied holds, for each part that an Application applies, the first part that holds one.
	applied map[*part]*part
	// next holds the parts that are still to be followed, followed those that were, and queued both.
	next, followed []*part
	queued         map[*part]bool

	deployments []*deployment
	byKey       map[string]*deployment
	// reached holds the folders that Applications name, and claims the files of plugins.
	reached map[string]bool
	claims  []string
	misses  []miss
	// findings holds what there is to say of the Applications of each part.
	findings map[*part][]finding.Finding
	// owners holds the Applications and sets, and heldBy the part that has each that is written.
	owners []*units.Owner
	heldBy map[*units.Owner]*part
}

func (f *finder) walk(ctx context.Context, entries []*part) *walk {
	w := &walk{
		finder: f, entries: entries, applied: map[*part]*part{}, queued: map[*part]bool{},
		byKey: map[string]*deployment{}, reached: map[string]bool{}, findings: map[*part][]finding.Finding{}, heldBy: map[*units.Owner]*part{},
	}
	for _, entry := range entries {
		w.queue(entry)
	}
	for range maxDepth {
		level := w.next
		w.next, w.followed = nil, append(w.followed, level...)
		f.open(ctx, level)
		for _, w.holder = range level {
			for _, object := range w.applicationsIn(w.holder) {
				w.followObject(object)
			}
		}
	}
	return w
}

func (w *walk) queue(p *part) {
	if p.holder && !w.queued[p] {
		w.next, w.queued[p] = append(w.next, p), true
	}
}

// withoutEdited returns the entries less the kustomizations that Argo CD builds only with edits,
// since the Applications in those are not applied as they stand.
func (w *walk) withoutEdited(entries []*part) []*part {
	dropped := map[string]bool{}
	for _, d := range w.deployments {
		for _, p := range d.parts {
			if from := w.applied[p].path; p.edited && from != p.path && !dropped[from] {
				dropped[p.path] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(entries), func(p *part) bool { return dropped[p.path] })
}

func (w *walk) followObject(object *document.Resource) {
	expansion := w.expand(object)
	if expansion.Cut {
		w.note(expansion.Trail, nil, function.Unchecked("ApplicationSet", object.Name(), "%s makes more than %d Applications, and the rest are not checked", object, appset.MaxApplications))
	}
	w.checkSearches(expansion)
	first, found, set := len(w.misses), false, w.ownerOfSet(expansion)
	for _, app := range expansion.Applications {
		found = w.follow(app, w.ownerOf(app, set)) || found
	}
	// Whichever of the possible Applications are made, none has its folder.
	if !found && first < len(w.misses) {
		w.misses[first].conditional = false
	}
}

// follow records what an Application applies, and reports whether it names any folder that is here.
func (w *walk) follow(app appset.Application, owner *units.Owner) (found bool) {
	sources := sourcesOf(app)
	var parts []*part
	for _, s := range sources {
		dirs := w.foldersOf(s)
		found = found || len(dirs) > 0
		for _, dir := range dirs {
			w.reached[dir] = true
			p := w.partOf(s, dir)
			if p == nil {
				continue
			}
			if w.applied[p] == nil {
				w.applied[p] = w.holder
			}
			w.queue(p)
			if strings.Contains(s.path, template.Unknown) {
				w.deploy(app, owner, []*part{p}, len(sources) > 1)
			} else {
				parts = append(parts, p)
			}
		}
	}
	if len(parts) > 0 {
		w.deploy(app, owner, parts, len(parts) < len(sources))
	}
	return found
}

// foldersOf returns the folder of a source or, where its path is partly unknown, each that fits.
func (w *walk) foldersOf(s source) []string {
	c := w.checkouts[w.sourceID(s.Object, s.url)]
	switch {
	case s.chart != "":
		w.gap(s, "Helm chart", shown(s.chart), "the Helm chart %s is not in this repository, so it is not checked")
	case c == nil:
		w.note(s.Trail, document.Get(s.node, "repoURL"), units.OtherSource(shown(units.SourceKey(s.url))))
	case strings.Trim(s.path, "./"+template.Unknown) == "" && strings.Contains(s.path, template.Unknown):
		w.gap(s, "Argo CD source", s.Object.WrittenName(), "only the cluster knows the path of %q, so it is not followed")
	case strings.Contains(s.path, template.Unknown):
		return w.fitting(s, c)
	case c.folder(s.path) != "":
		return []string{c.folder(s.path)}
	default:
		w.missingPath(s, c)
	}
	return nil
}

// fitting returns the folders that a partly unknown path may stand for. A base or a component
// is most likely not among them, and is checked through its users.
func (w *walk) fitting(s source, c *checkout) []string {
	pattern := shown(path.Join(".", s.path))
	var dirs []string
	// What is unknown may also be empty, or be several folders.
	possible := c.folder(path.Join(".", strings.ReplaceAll(s.path, template.Unknown, ""))) != ""
	for _, name := range c.Folders() {
		possible = possible || appset.Glob(pattern, name)
		if fits, _ := path.Match(pattern, name); !fits {
			continue
		}
		dir := c.folder(name)
		w.reached[dir] = true
		if k := w.Graph.At(dir); k == nil || len(k.Users) == 0 && !k.IsComponent() {
			dirs = append(dirs, dir)
		}
	}
	if !possible {
		w.missingPath(s, c)
	}
	return dirs
}

// note records a finding at the place where a node was written.
func (w *walk) note(trail *appset.Trail, n *document.Node, f finding.Finding) {
	holder, written := trail.Written(n)
	w.findings[w.holder] = append(w.findings[w.holder], holder.Locate(written, f))
}

// gap records that a source is not checked. format takes the name.
func (w *walk) gap(s source, what, name, format string) {
	w.note(s.Trail, s.node, function.Unchecked(what, name, format, name))
}

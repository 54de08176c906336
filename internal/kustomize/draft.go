package kustomize

import (
	"path"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// A Draft is a folder's kustomization as an applier edits it before the build, or makes it up.
// It is made of the nodes of the file and of the applier's object, so each keeps its place.
type Draft struct {
	// Original is the kustomization on disk, or nil.
	Original *Kustomization

	graph *Graph
	dir   string
	root  *document.Node
	// blank is set if the original holds nothing, and the applier accepts that.
	edited, lenient, blank bool
	// by is the applier's object, and at its node that stands for all that no file holds.
	by *document.Resource
	at *document.Node
}

// Draft starts an edit of the kustomization in dir, on behalf of the object by.
func (g *Graph) Draft(dir string, by *document.Resource, at *document.Node) *Draft {
	d := &Draft{Original: g.At(dir), graph: g, dir: dir, root: document.NewMap(), by: by, at: at}
	if d.Original != nil {
		for key, value := range document.Fields(d.Original.View.Root) {
			d.root.Content = append(d.root.Content, key, value)
		}
	}
	return d
}

// ReadLeniently makes the draft take the file as Flux does, which decodes it less strictly than
// kustomize and writes it again: it may be empty, have unknown keys, or a number for a string.
func (d *Draft) ReadLeniently() {
	d.lenient = true
	if d.Original == nil || len(d.Original.Findings) > 0 {
		return
	}
	_, err := d.graph.decode(d.Original.Data)
	d.edited = d.edited || err != nil
	if d.Original.Resource == nil && !slices.ContainsFunc(d.Original.Doc.Roots, func(root *document.Node) bool { return document.TypeOf(root) != document.Null }) {
		d.blank = true
	}
}

// View reads the draft as it is now.
func (d *Draft) View() kustomization.View { return kustomization.View{Root: d.root} }

// Set gives a field a value, unless that is nil.
func (d *Draft) Set(field kustomization.Field, value *document.Node) {
	if value == nil {
		return
	}
	d.edited = true
	for i := 0; i < len(d.root.Content); i += 2 {
		if strings.EqualFold(d.root.Content[i].Value, string(field)) {
			d.root.Content[i+1] = value
			return
		}
	}
	document.Add(d.root, string(field), value)
}

// Append adds entries to the end of a list.
func (d *Draft) Append(field kustomization.Field, entries ...*document.Node) {
	if len(entries) > 0 {
		d.Set(field, document.NewList(slices.Concat(d.View().Items(field), entries)...))
	}
}

// Kustomization returns what the applier builds. It is no part of the graph, and no user of its bases.
func (d *Draft) Kustomization() *Kustomization {
	// One that does not parse has a fault that no edit mends.
	if d.Original != nil && (!d.edited || d.Original.Resource == nil && !d.blank) {
		return d.Original
	}
	origin := &draftOrigin{Draft: d, inOriginal: sync.OnceValue(func() map[*document.Node]bool { return nodesOf(d.Original.Resource) })}
	origin.inObject = sync.OnceValue(func() map[*document.Node]bool { return nodesOf(d.by) })
	file := &tree.File{Path: path.Join(d.dir, kustomization.FileNames()[0]), Data: document.Encode(document.Copy(d.root))}
	if d.Original != nil {
		file.Path = d.Original.Path
	}
	var decoded types.Kustomization
	if _, err := d.graph.decode(file.Data); err != nil && d.lenient && yaml.Unmarshal(file.Data, &decoded) == nil {
		file.Data, _ = yaml.Marshal(decoded)
	}
	file.Parse(file.Data)
	k := &Kustomization{File: file, Dir: d.dir, Resource: &document.Resource{File: &document.File{}, Root: d.root, Path: file.Path, Origin: origin}}
	d.graph.link(k)
	for _, link := range k.Links {
		if link.Base != nil {
			link.Base.drafts++
		}
	}
	d.graph.Drafts = append(d.graph.Drafts, k)
	return k
}

// original returns the file on disk that k is, or is a draft of. It is nil for one that was made up.
func (k *Kustomization) original() *Kustomization {
	if k.Resource != nil {
		if origin, isDraft := k.Resource.Origin.(*draftOrigin); isDraft && origin.blank {
			return nil
		} else if isDraft {
			return origin.Original
		}
	}
	return k
}

// holds reports whether a node of k is in its file on disk.
func (k *Kustomization) holds(n *document.Node) bool {
	return n != nil && k.original() != nil && k.Resource.PlaceOf(n).File == k.Path
}

type draftOrigin struct {
	*Draft
	inOriginal, inObject func() map[*document.Node]bool
}

func (o *draftOrigin) Source() *document.Resource { return nil }

func (o *draftOrigin) Name() string { return document.Text(o.root, "metadata", "name") }

func (o *draftOrigin) Writer(n *document.Node) document.Place {
	switch {
	case o.Original != nil && !o.blank && o.inOriginal()[n]:
		return o.Original.Resource.PlaceOf(n)
	case o.Original != nil && !o.blank && n == o.root:
		return document.Place{Position: o.Original.Resource.PlaceOf(o.Original.Resource.Root).Position}
	case o.inObject()[n]:
		return o.by.PlaceOf(n)
	case n != o.root && len(n.Content) > 0:
		return document.Place{Position: o.Writer(n.Content[len(n.Content)-1]).Position}
	}
	return document.Place{Position: o.by.PlaceOf(o.at).Position}
}

func nodesOf(r *document.Resource) map[*document.Node]bool {
	all := map[*document.Node]bool{}
	for n := range document.Nodes(r.Root) {
		all[n] = true
	}
	return all
}

package function

import (
	"bytes"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// rearrange adds, removes and moves the items of the list.
func (l *List) rearrange(changes []Change) {
	if len(changes) == 0 {
		return
	}
	if document.TypeOf(document.Get(l.Root, "items")) != document.List {
		l.File.Put(l.Root, "items", document.NewList())
	}
	items := l.File.Own(l.Root, "items")
	isItem := map[*document.Node]bool{}
	for _, item := range items.Content {
		isItem[item] = true
	}
	place := l.placer()
	gone := map[*document.Node]bool{}
	var added []*document.Node
	for _, change := range changes {
		switch r := change.Resource; {
		case change.Removed:
			gone[r.Root] = true
		case r == nil:
			r = &document.Resource{File: &document.File{}, Root: document.Detach(change.Root)}
			place(r, change)
			added = append(added, r.Root)
		case change.Moves() && isItem[r.Root]:
			place(r, change)
		case change.Moves():
			// Only an item has a file of its own, so the object leaves its `kind: List`.
			gone[r.Root] = true
			r = &document.Resource{File: &document.File{}, Root: document.Detach(r.Root)}
			place(r, change)
			added = append(added, r.Root)
		}
	}
	l.remove(items, gone)
	if len(added) > 0 {
		l.File.Splice(items, len(items.Content), len(items.Content), added...)
	}
}

// placer returns what annotates a resource with the place that a change gives it.
func (l *List) placer() func(*document.Resource, Change) {
	packages := l.packages()
	nextIndex := map[string]int{}
	for _, r := range l.Resources {
		nextIndex[r.Path] = max(nextIndex[r.Path], r.Index+1)
	}
	return func(r *document.Resource, change Change) {
		// kustomize has no files to write.
		if change.unplaced || l.FromKustomize {
			return
		}
		if change.Index == Last {
			change.Index = nextIndex[change.Path]
		}
		nextIndex[change.Path] = max(nextIndex[change.Path], change.Index+1)
		dir, inside := packages.split(change.Path)
		annotatePlace(r, inside, change.Index)
		if l.packagePath != "" {
			Annotate(r, PackageAnnotation, filepath.Join(l.packagePath, dir))
		}
	}
}

func annotatePlace(r *document.Resource, file string, index int) {
	Annotate(r, LegacyIndexAnnotation, strconv.Itoa(index))
	Annotate(r, LegacyPathAnnotation, file)
	Annotate(r, IndexAnnotation, strconv.Itoa(index))
	Annotate(r, PathAnnotation, file)
}

// remove takes objects out of a list of items, and out of each `kind: List` in it.
func (l *List) remove(items *document.Node, gone map[*document.Node]bool) {
	kept := slices.DeleteFunc(slices.Clone(items.Content), func(item *document.Node) bool { return gone[document.Resolve(item)] })
	if len(kept) < len(items.Content) {
		l.File.Splice(items, 0, len(items.Content), kept...)
	}
	for _, item := range kept {
		if inner := document.Get(item, "items"); document.TypeOf(inner) == document.List {
			l.remove(inner, gone)
		}
	}
}

// bytes returns the text of the edited list, with the line comments that the changes bring.
func (l *List) bytes(changes []Change) (data []byte, changed bool, err error) {
	data, changed, err = l.File.Bytes()
	commented := map[*document.Node]*document.Node{}
	for _, change := range changes {
		if change.Resource != nil && change.Root != nil {
			commented[change.Resource.Root] = change.Root
		}
	}
	if err != nil || len(commented) == 0 {
		return data, changed, err
	}
	output, err := ParseList("", data)
	if err != nil {
		return nil, false, err
	}
	written := document.Items(output.Root, "items")
	var targets, sources []*document.Node
	for i, item := range document.Items(l.Root, "items") {
		if source := commented[item]; source != nil {
			targets, sources = append(targets, written[i]), append(sources, source)
		}
	}
	adopted := output.File.AdoptComments(targets, sources)
	return adopted, changed || !bytes.Equal(adopted, data), nil
}

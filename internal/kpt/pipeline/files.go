package pipeline

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// A piece is the text of one document, with its place in its file.
type piece struct {
	text  string
	index int
}

// ApplyChanges adds, removes and moves the documents of a package's files. Those files are
// parsed anew, which gives later steps the comments of new resources.
func ApplyChanges(pkg *tree.Package, changes []function.Change) error {
	if len(changes) == 0 {
		return nil
	}
	byResource := map[*document.Resource]function.Change{}
	// incoming holds the documents that each file gains, by its path.
	incoming := map[string][]piece{}
	for _, change := range changes {
		if change.Resource != nil {
			byResource[change.Resource] = change
		} else {
			incoming[change.Path] = append(incoming[change.Path], piece{string(document.Encode(change.Root)), change.Index})
		}
	}
	files := pkg.AllFiles()
	staying := map[*tree.File][]piece{}
	for _, file := range files {
		own := changesOf(file, byResource)
		if err := adoptComments(file, own); err != nil {
			return err
		}
		if !slices.ContainsFunc(own, func(c function.Change) bool { return c.Removed || c.Moves() }) {
			continue
		}
		pieces, err := split(file, own, incoming)
		if err != nil {
			return err
		}
		staying[file] = pieces
	}
	for _, file := range files {
		pieces, isSplit := staying[file]
		if !isSplit && incoming[file.Path] == nil {
			continue
		}
		if !isSplit {
			var err error
			if pieces, err = split(file, changesOf(file, nil), nil); err != nil {
				return err
			}
		}
		if err := assemble(file, append(pieces, incoming[file.Path]...)); err != nil {
			return err
		}
		delete(incoming, file.Path)
	}
	for name, pieces := range incoming {
		if err := assemble(pkg.Add(name), pieces); err != nil {
			return err
		}
	}
	return nil
}

// changesOf returns a change for each resource of a file. One that has none stays in its place.
func changesOf(file *tree.File, byResource map[*document.Resource]function.Change) []function.Change {
	changes := make([]function.Change, len(file.Resources))
	for i, r := range file.Resources {
		change, ok := byResource[r]
		if !ok {
			change = function.Change{Resource: r, Path: r.Path, Index: r.Index}
		}
		changes[i] = change
	}
	return changes
}

// reparse writes a file's edits into its text.
func reparse(file *tree.File) error {
	if !file.Doc.Edited() {
		return nil
	}
	count := len(file.Resources)
	data, changed, err := file.Doc.Bytes()
	if err != nil {
		return err
	}
	if err := file.Replace(data, changed); err != nil {
		return err
	}
	if len(file.Resources) != count {
		return fmt.Errorf("write %s: a function changed what is a resource in it", file.Path)
	}
	return nil
}

// adoptComments gives each resource of a file the line comments that came back for it.
func adoptComments(file *tree.File, changes []function.Change) error {
	if !slices.ContainsFunc(changes, func(c function.Change) bool { return c.Root != nil }) {
		return nil
	}
	if err := reparse(file); err != nil {
		return err
	}
	var targets, sources []*document.Node
	for i, change := range changes {
		if change.Root != nil {
			targets, sources = append(targets, file.Resources[i].Root), append(sources, change.Root)
		}
	}
	data := file.Doc.AdoptComments(targets, sources)
	if bytes.HasSuffix(data, file.Doc.Source()) {
		return nil
	}
	return file.Replace(data, true)
}

// split returns the documents that stay in a file, and adds those that leave it to incoming.
// It takes one change for each resource.
func split(file *tree.File, changes []function.Change, incoming map[string][]piece) ([]piece, error) {
	if file.Removed {
		return nil, nil
	}
	if err := reparse(file); err != nil {
		return nil, err
	}
	leaves := func(c function.Change) bool { return c.Removed || c.Path != file.Path }
	hasAliases := bytes.IndexByte(file.Doc.Source(), '*') >= 0
	_, documents := file.Doc.Split()
	var staying []piece
	next := 0
	for i, root := range file.Doc.Roots {
		// What follows a kustomization in its file is no resource, and so has no change.
		inside := file.Doc.AppendResources(nil, root, file.Path)
		inside = inside[:min(len(inside), len(changes)-next)]
		own := changes[next : next+len(inside)]
		isResource := len(inside) == 1 && inside[0].Root == root
		// A `kind: List` stays whole unless its objects part ways. Then each becomes a document.
		if !isResource && !slices.ContainsFunc(own, leaves) {
			if documents[i] != "" {
				staying = append(staying, piece{documents[i], next})
			}
			next += len(inside)
			continue
		}
		next += len(inside)
		for j, change := range own {
			text := documents[i]
			if !isResource || incoming != nil && hasAliases && needsOtherDocuments(text) {
				text = string(document.Encode(document.Detach(inside[j].Root)))
			}
			if !leaves(change) {
				staying = append(staying, piece{text, change.Index})
			} else if !change.Removed {
				incoming[change.Path] = append(incoming[change.Path], piece{text, change.Index})
			}
		}
	}
	return staying, nil
}

// needsOtherDocuments reports a document with an alias of an anchor in another.
func needsOtherDocuments(text string) bool {
	_, err := document.Parse("", []byte(text))
	return err != nil
}

// assemble makes a file of the pieces, or removes it if there are none.
func assemble(file *tree.File, pieces []piece) error {
	if len(pieces) == 0 {
		file.Remove()
		return nil
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return cmp.Compare(a.index, b.index) })
	var documents []string
	for _, p := range pieces {
		documents = append(documents, p.text)
	}
	if strings.EqualFold(path.Ext(file.Path), ".json") && !json.Valid([]byte(strings.Join(documents, ""))) {
		return file.Replace(asJSON(documents), true)
	}
	layout, header := file.Doc, ""
	if layout == nil {
		layout, _ = document.Parse("", nil)
	} else if len(layout.Roots) > 0 {
		header, _ = layout.Split()
	}
	return file.Replace(layout.Join(header, documents), true)
}

// asJSON returns one document as an object, and several as a List.
func asJSON(documents []string) []byte {
	list, items := document.NewStrings("apiVersion", "v1", "kind", "List"), document.NewList()
	document.Add(list, "items", items)
	for _, text := range documents {
		if n, _ := document.ParseValue(text); n != nil {
			items.Content = append(items.Content, n)
		}
	}
	if len(items.Content) == 1 {
		list = items.Content[0]
	}
	var out bytes.Buffer
	_ = json.Indent(&out, document.EncodeJSON(list), "", "  ") // the text is valid
	return append(out.Bytes(), '\n')
}

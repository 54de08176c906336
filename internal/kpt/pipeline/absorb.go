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
)

// A piece is the text of one document, with its place in its file.
type piece struct {
	text  string
	index int
}

// absorb brings the files in line with what a function returned. Data goes through the splicer,
// so a file changes only where its data does. Changed files are then parsed anew, which gives
// later steps true positions and the comments of new resources.
func (x *exchange) absorb(arrivals []arrival) error {
	// returned holds nil for a resource that was sent and is gone.
	returned := map[*document.Resource]*arrival{}
	for _, r := range x.sent {
		returned[r] = nil
	}
	incoming := map[string][]piece{}
	for i, a := range arrivals {
		if a.was != nil {
			returned[a.was] = &arrivals[i]
		} else {
			incoming[a.file] = append(incoming[a.file], piece{string(document.Encode(a.root)), a.index})
		}
	}
	staying, disturbed := map[*tree.File][]piece{}, map[*tree.File]bool{}
	files := x.pkg.AllFiles()
	for _, file := range files {
		fates := make([]*arrival, len(file.Resources))
		for i, r := range file.Resources {
			a, sent := returned[r]
			if fates[i] = a; !sent {
				fates[i] = &arrival{place: place{r.Path, r.Index}}
			}
			disturbed[file] = disturbed[file] || fates[i] == nil || fates[i].file != r.Path || fates[i].index != r.Index
		}
		if err := update(file, fates); err != nil {
			return err
		}
		if disturbed[file] {
			staying[file] = sortOut(file, fates, incoming)
		}
	}
	for _, file := range files {
		if pieces := incoming[file.Path]; pieces != nil || disturbed[file] {
			if !disturbed[file] {
				var err error
				if file.Doc, err = file.Document(); err != nil {
					return err
				}
				staying[file] = sortOut(file, nil, nil)
			}
			if err := assemble(file, append(staying[file], pieces...)); err != nil {
				return err
			}
		}
		delete(incoming, file.Path)
	}
	for name, pieces := range incoming {
		if err := assemble(x.pkg.Add(name), pieces); err != nil {
			return err
		}
	}
	return nil
}

// update gives each resource of a file the data and the line comments that came back for it.
func update(file *tree.File, fates []*arrival) error {
	if !slices.ContainsFunc(fates, func(a *arrival) bool { return a != nil && a.root != nil }) {
		return nil
	}
	// A resource that was not sent keeps its data, even if that is an alias of what changes.
	var at []int
	var sources []*document.Node
	for i, a := range fates {
		if a != nil && a.root != nil {
			at, sources = append(at, i), append(sources, a.root)
		} else if a != nil {
			at, sources = append(at, i), append(sources, document.Copy(file.Resources[i].Root))
		}
	}
	for j, i := range at {
		file.Doc.Assign(file.Resources[i].Root, sources[j])
	}
	data, changed, err := file.Doc.Bytes()
	if err == nil && file.Doc.Edited() {
		err = file.Replace(data, changed)
	}
	if err != nil || len(file.Resources) != len(fates) {
		return cmp.Or(err, fmt.Errorf("write %s: a function changed what is a resource in it", file.Path))
	}
	var targets []*document.Node
	for _, i := range at {
		targets = append(targets, file.Resources[i].Root)
	}
	if data := file.Doc.AdoptComments(targets, sources); !bytes.HasSuffix(data, file.Doc.Source()) {
		return file.Replace(data, true)
	}
	return nil
}

// sortOut returns the documents that stay in a file, and adds those that leave it to incoming.
// With no fates, all stay.
func sortOut(file *tree.File, fates []*arrival, incoming map[string][]piece) []piece {
	if file.Doc == nil {
		return nil
	}
	_, documents := file.Doc.Split()
	var staying []piece
	next := 0
	for i, root := range file.Doc.Roots {
		inside := file.Doc.AppendResources(nil, root, file.Path)
		// A `kind: List` stays whole unless its objects part ways. Then each becomes a document.
		together := !slices.ContainsFunc(fates[min(next, len(fates)):min(next+len(inside), len(fates))], func(a *arrival) bool { return a == nil || a.file != file.Path })
		if (len(inside) != 1 || fates == nil || inside[0].Root != root) && together {
			if documents[i] != "" {
				staying = append(staying, piece{documents[i], next})
			}
			next += len(inside)
			continue
		}
		for _, r := range inside {
			text := documents[i]
			if r.Root != root || bytes.IndexByte(file.Doc.Source(), '*') >= 0 && leansOnOthers(text) {
				text = string(document.Encode(document.Detach(r.Root)))
			}
			if a := fates[next]; a != nil && a.file == file.Path {
				staying = append(staying, piece{text, a.index})
			} else if a != nil {
				incoming[a.file] = append(incoming[a.file], piece{text, a.index})
			}
			next++
		}
	}
	return staying
}

// leansOnOthers reports a document with an alias of an anchor in another.
func leansOnOthers(text string) bool {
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
	if line := document.EncodeJSON(list); json.Indent(&out, line, "", "  ") != nil {
		out.Write(line) // a number in one of YAML's own spellings, which Kubernetes reads here too
	}
	return append(out.Bytes(), '\n')
}

package appset

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/krmpipe/krmpipe/internal/units/argocd/template"
	"github.com/krmpipe/krmpipe/pkg/document"
)

func (e expander) git(settings *document.Node) []parameters {
	search := Search{URL: document.Text(settings, "repoURL"), Revision: document.Text(settings, "revision")}
	entries := document.Items(settings, "directories")
	if len(entries) == 0 {
		search.Files, entries = true, document.Items(settings, "files")
	}
	checkout := e.checkout(search.URL)
	names := e.search(checkout, search, entries)
	if checkout == nil {
		return unknown(template.Unknown)
	}
	var all []parameters
	for _, name := range names {
		contents, dir, file := []*document.Node{nil}, name, ""
		if search.Files {
			contents, dir, file = e.contents(checkout, name), path.Dir(name), path.Base(name)
		}
		place := e.pathParameters(document.Text(settings, "pathParamPrefix"), dir, file)
		for _, content := range contents {
			all = append(all, parameters{e.Merge(e.shaped(content), place), !template.Known(document.NewList(entries...))})
		}
	}
	return all
}

// search returns the folders or files that some entries choose, and records what came of each entry.
func (e expander) search(checkout Checkout, search Search, entries []*document.Node) []string {
	var names []string
	fits := fitsFolder
	if search.Files {
		fits = fitsFile
	}
	if checkout != nil && search.Files {
		names = checkout.Files()
	} else if checkout != nil {
		names = checkout.Folders()
	}
	included, excluded := map[string]bool{}, map[string]bool{}
	for _, entry := range entries {
		search.Pattern, search.Found = document.Get(entry, "path"), false
		pattern, chosen := strings.ReplaceAll(document.Text(search.Pattern), template.Unknown, "*"), included
		if IsSet(entry, "exclude") {
			chosen = excluded
		}
		for _, name := range names {
			if fits(pattern, name) {
				chosen[name], search.Found = true, true
			}
		}
		if !IsSet(entry, "exclude") && search.Pattern != nil {
			e.Searches = append(e.Searches, search)
		}
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(included)), func(name string) bool { return excluded[name] })
}

func fitsFolder(pattern, name string) bool {
	fits, _ := path.Match(pattern, name) // a bad pattern fits nothing
	return fits
}

// fitsFile goes by both of Argo CD's ways: git's pathspec, and the newer globbing that is an option.
func fitsFile(pattern, name string) bool {
	pattern = path.Clean(pattern)
	return strings.HasPrefix(name, pattern+"/") || Glob(pattern, name) || doublestar.MatchUnvalidated(pattern, name)
}

// Glob reports whether a name fits a pattern in which * stands for slashes too.
func Glob(pattern, name string) bool {
	const slash = "\x00"
	return doublestar.MatchUnvalidated(strings.ReplaceAll(pattern, "/", slash), strings.ReplaceAll(name, "/", slash))
}

// contents returns the maps of parameters in a file.
func (e expander) contents(checkout Checkout, name string) []*document.Node {
	root, parses := e.Read(checkout.Read(name))
	switch {
	case !parses:
		return []*document.Node{unknown(template.Unknown)[0].values}
	case document.TypeOf(root) == document.List:
		return document.Items(root)
	}
	return []*document.Node{root}
}

// pathParameters describes a folder, and the file in it unless that is "".
func (e expander) pathParameters(prefix, dir, file string) *document.Node {
	fields := document.NewStrings("basename", path.Base(dir), "basenameNormalized", template.Normalize(path.Base(dir)),
		"filename", file, "filenameNormalized", template.Normalize(file))
	values, segments := document.NewMap(), strings.Split(dir, "/")
	if e.goTemplate {
		document.Add(fields, "path", document.NewString(dir))
		document.Add(fields, "segments", template.Strings(segments))
		document.Add(values, "path", fields)
	} else {
		document.Add(values, "path", document.NewString(dir))
		for key, value := range document.Fields(fields) {
			document.Add(values, "path."+key.Value, value)
		}
		for i, segment := range segments {
			document.Add(values, fmt.Sprintf("path[%d]", i), document.NewString(segment))
		}
	}
	if prefix != "" {
		values = document.NewMap(document.NewString(prefix), values)
	}
	return e.shaped(values)
}

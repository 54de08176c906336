package function

import (
	"cmp"
	"path"
	"path/filepath"
	"strconv"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// Findings turns the results of the function called name into findings, each at the file and
// field that its result names. One that names nothing has no place.
func (x *Exchange) Findings(name string, results []*document.Node) []finding.Finding {
	if len(results) == 0 {
		return nil
	}
	byName, byFile := map[string][]*document.Resource{}, map[string][]*document.Resource{}
	for _, r := range x.in.Resources {
		_, inside := x.pathOf(r)
		byName[r.Name()] = append(byName[r.Name()], r)
		byFile[inside] = append(byFile[inside], r)
	}
	var findings []finding.Finding
	for _, result := range results {
		f := findingOf(name, result)
		file := document.Text(result, "file", "path")
		index, _ := strconv.Atoi(document.Text(result, "file", "index"))
		var r *document.Resource
		if f.Resource != nil {
			r = x.named(byName[f.Resource.Name], f.Resource, file)
		}
		if r == nil && file != "" {
			r = atIndex(byFile[path.Clean(file)], index)
		}
		switch {
		case r != nil:
			f = r.Locate(document.Nearest(r.Root, f.Field), f)
		case filepath.IsLocal(file):
			f.Position = finding.Position{File: path.Join(x.in.dir(), file), Line: 1, Column: 1, Index: index}
		}
		findings = append(findings, f)
	}
	return findings
}

func findingOf(name string, result *document.Node) finding.Finding {
	f := Reported.New("%s: %s", name, document.Text(result, "message"))
	f.Rule, f.Hint = cmp.Or(document.Text(result, "tags", "rule"), f.Rule), document.Text(result, "tags", "hint")
	f.Field = document.Text(result, "field", "path")
	// Before version 1 of the specification, this was suggestedValue, and a reference had metadata.
	f.Proposed = cmp.Or(document.Text(result, "field", "proposedValue"), document.Text(result, "field", "suggestedValue"))
	if ref := document.Get(result, "resourceRef"); document.Text(ref, "kind") != "" {
		text := func(key string) string { return cmp.Or(document.Text(ref, key), document.Text(ref, "metadata", key)) }
		f.Resource = &finding.Resource{APIVersion: text("apiVersion"), Kind: text("kind"), Namespace: text("namespace"), Name: text("name")}
	}
	f.Severity = finding.Severity(document.Text(result, "severity"))
	if f.Severity.Rank() < 0 {
		f.Severity = finding.Info // as kpt prints it
	}
	return f
}

// named returns the candidate that a result's reference and file, which may be "", agree on.
func (x *Exchange) named(candidates []*document.Resource, ref *finding.Resource, file string) *document.Resource {
	for _, r := range candidates {
		dir, inside := x.pathOf(r)
		// Our own functions give a subpackage's files from the top, and others from the subpackage.
		inFile := file == "" || inside == "" || r.Path == path.Join(dir, file) || r.Path == path.Join(x.in.dir(), file)
		if inFile && r.Kind() == ref.Kind && cmp.Or(ref.Namespace, r.Namespace()) == r.Namespace() {
			return r
		}
	}
	return nil
}

func atIndex(resources []*document.Resource, index int) *document.Resource {
	for _, r := range resources {
		if r.Index == index {
			return r
		}
	}
	return nil
}

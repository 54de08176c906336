package tree

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

const kustomizationFile = "kustomization.yaml"

// meantName returns the name that kpt or kustomize would read, for one that misses it by letter
// case or by an extension, such as an editor adds. For any other name it returns "".
func meantName(name string) string {
	stem, extension, _ := strings.Cut(name, ".")
	var meant string
	switch {
	case strings.EqualFold(stem, Kptfile) && name != Kptfile:
		meant = Kptfile
	case strings.EqualFold(stem, "kustomization") && !document.IsKustomizationFile(name):
		meant = kustomizationFile
	default:
		return ""
	}
	if !slices.Contains([]string{"", "yaml", "yml", "json", "txt", "yaml.txt", "yml.txt"}, strings.ToLower(extension)) {
		return ""
	}
	return meant
}

// MayBeMisnamed reports whether a file's name is nearly that of a Kptfile or a kustomization.
func MayBeMisnamed(name string) bool { return meantName(path.Base(name)) != "" }

// Misnamed warns of such a file, if its content fits the right name and no sibling has that.
func Misnamed(from FS, name string, siblings []fs.DirEntry) []finding.Finding {
	meant := meantName(path.Base(name))
	if slices.ContainsFunc(siblings, func(e fs.DirEntry) bool {
		return e.Name() == meant || meant == kustomizationFile && document.IsKustomizationFile(e.Name())
	}) {
		return nil
	}
	data, _, err := ReadBytes(from, name)
	if err != nil {
		return nil
	}
	file, err := document.Parse(meant, data)
	if err != nil {
		return nil
	}
	// Flux's Kustomization is a resource like any other, and may have any name.
	tool, fits := "kustomize", (*document.Resource).IsKustomization
	if meant == Kptfile {
		tool, fits = "kpt", (*document.Resource).IsKptfile
	}
	if !slices.ContainsFunc(file.Resources(), fits) {
		return nil
	}
	f := Unreadable.New("the file is not read as this folder's %s, since %s on Linux does not know it as %q", meant, tool, path.Base(name)).
		WithHint("rename it to %s", meant)
	f.Severity = finding.Warning
	return []finding.Finding{f.At(finding.Position{File: name, Line: 1, Column: 1})}
}

// Package secrets says which lines of a set of files may not be shown. A file can tell much
// of that itself; the rest follows from what other files use it for.
package secrets

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/internal/kpt/marker"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// An Index knows the files and setters whose content ends up in a Secret.
type Index struct {
	files map[string]*document.File
	// whole holds the names of the files that are secret throughout.
	whole   map[string]bool
	setters map[string]bool
}

// HoldsSetter reports whether the value of a setter ends up in a Secret.
func (x *Index) HoldsSetter(name string) bool { return x.setters[name] }

// Find goes through files, which may be nil and may repeat a name. The first of a name is the one that findings are about.
func Find(files []*document.File) *Index {
	x := &Index{files: map[string]*document.File{}, whole: map[string]bool{}, setters: map[string]bool{}}
	var marked []*document.File
	for _, file := range files {
		if file == nil {
			continue
		}
		if x.files[file.Name] == nil {
			x.files[file.Name] = file
		}
		x.findFiles(file)
		if len(marker.Offsets(file.Source())) > 0 {
			marked = append(marked, file)
		}
	}
	// One setter's value may be set by another, in a parent package.
	for known := -1; known < len(x.setters); {
		known = len(x.setters)
		for _, file := range marked {
			x.findSetters(file)
		}
	}
	return x
}

// findFiles notes the patches that could reach a Secret, and the files that a Secret is generated from.
func (x *Index) findFiles(file *document.File) {
	note := func(n *document.Node) {
		name := document.Text(n)
		if _, renamed, found := strings.Cut(name, "="); found {
			name = renamed
		}
		if name != "" {
			x.whole[path.Join(path.Dir(file.Name), name)] = true
		}
	}
	notePatch := func(entry *document.Node) {
		if document.MayTargetSecret(document.GetFold(entry, "target")) {
			note(document.GetFold(entry, "path"))
		}
	}
	noteGenerator := func(entry *document.Node) {
		note(document.GetFold(entry, "env"))
		for _, field := range []string{"files", "envs"} {
			for _, name := range document.Items(document.GetFold(entry, field)) {
				note(name)
			}
		}
	}
	for _, root := range file.Roots {
		switch document.Text(root, "kind") {
		case "PatchTransformer", "PatchJson6902Transformer":
			notePatch(root)
		case "SecretGenerator":
			noteGenerator(root)
		}
		for _, field := range []string{"patches", "patchesJson6902"} {
			for _, entry := range document.Items(document.GetFold(root, field)) {
				notePatch(entry)
			}
		}
		for _, entry := range document.Items(document.GetFold(root, "secretGenerator")) {
			noteGenerator(entry)
		}
	}
}

var setterName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{([^}]*)\}`) })

// settersOn returns the setters that the marker on a line names.
func settersOn(file *document.File, line int) []string {
	_, pattern, _ := marker.Cut(file.Line(line))
	var names []string
	for _, match := range setterName().FindAllStringSubmatch(pattern, -1) {
		names = append(names, strings.TrimSpace(match[1]))
	}
	return names
}

// findSetters notes the setters that write a secret line, or the value of a secret setter.
func (x *Index) findSetters(file *document.File) {
	values := map[int]bool{}
	x.markValues(file, values, false)
	for _, line := range marker.Lines(file) {
		// The marker of a list or a map stands on the line above it.
		opensSecret := strings.HasSuffix(strings.TrimSpace(beforeMarker(file, line)), ":") && file.HoldsSecret(line+1)
		if x.whole[file.Name] || file.HoldsSecret(line) || opensSecret || values[line] {
			for _, name := range settersOn(file, line) {
				x.setters[name] = true
			}
		}
	}
}

func beforeMarker(file *document.File, line int) string {
	before, _, _ := marker.Cut(file.Line(line))
	return before
}

// markValues marks the lines on which a secret setter is given its value and, with uses, those that it writes.
func (x *Index) markValues(file *document.File, lines map[int]bool, uses bool) {
	if len(x.setters) == 0 {
		return
	}
	mark := func(key, value *document.Node) {
		for _, n := range []*document.Node{key, value, document.Resolve(value)} {
			if n == nil || n.Line == 0 {
				continue
			}
			for line := n.Line; line <= file.LastLine(n); line++ {
				lines[line] = true
			}
		}
	}
	markUse := func(key, value *document.Node) {
		if !uses {
			return
		}
		if _, line := marker.On(file, key, value); line > 0 && x.namesSecretSetter(file, line) {
			mark(key, value)
		}
	}
	for _, root := range file.Roots {
		document.Walk(root, func(n *document.Node) {
			for _, item := range document.Items(n) {
				markUse(nil, item)
			}
			for key, value := range document.Fields(n) {
				markUse(key, value)
				if !holdsSetters(key.Value) {
					continue
				}
				for name, given := range document.Fields(value) {
					if x.setters[name.Value] {
						mark(name, given)
					}
				}
			}
		})
	}
	for _, line := range marker.Lines(file) {
		// A marker may also stand inside a block of text.
		lines[line] = lines[line] || uses && x.namesSecretSetter(file, line)
	}
}

func (x *Index) namesSecretSetter(file *document.File, line int) bool {
	return slices.ContainsFunc(settersOn(file, line), func(name string) bool { return x.setters[name] })
}

// holdsSetters reports the keys under which a Kptfile or a configuration gives setters their values.
func holdsSetters(key string) bool { return key == "configMap" || key == "data" }

// SetterValues returns the values of the setters that write into Secrets.
func (x *Index) SetterValues() []string {
	var values []string
	for _, name := range slices.Sorted(maps.Keys(x.files)) {
		for n := range document.Nodes(document.NewList(x.files[name].Roots...)) {
			for key, value := range document.Fields(n) {
				for setter, given := range document.Fields(value) {
					if holdsSetters(key.Value) && x.setters[setter.Value] {
						values = append(values, document.Text(given))
					}
				}
			}
		}
	}
	return values
}

// Lines returns the test of whether a line of a file, from 1, must be hidden.
func (x *Index) Lines(file *document.File) func(line int) bool {
	if x.whole[file.Name] {
		return func(int) bool { return true }
	}
	values := map[int]bool{}
	x.markValues(file, values, true)
	return func(line int) bool { return values[line] || file.HoldsSecret(line) }
}

// Conceal takes from the findings the excerpts that stand on secret lines of the files,
// which it asks for only if there is an excerpt.
func Conceal(findings []finding.Finding, files func() []*document.File) {
	if !slices.ContainsFunc(findings, func(f finding.Finding) bool { return f.Excerpt != "" }) {
		return
	}
	x := Find(files())
	hidden := map[string]func(int) bool{}
	for i, f := range findings {
		if file := x.files[f.File]; file != nil && hidden[f.File] == nil {
			hidden[f.File] = x.Lines(file)
		}
		if x.whole[f.File] || hidden[f.File] != nil && hidden[f.File](f.Line) {
			findings[i].Excerpt = ""
		}
	}
}

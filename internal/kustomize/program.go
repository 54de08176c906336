package kustomize

import (
	"fmt"
	"io/fs"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	programs "github.com/krmpipe/krmpipe/internal/program"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// functionAnnotation makes a configuration a KRM function under kustomize.
const functionAnnotation = "config.kubernetes.io/function"

// A plugin is the configuration of a plugin or function that an entry of a kustomization names.
type plugin struct {
	*document.Resource
	owner *Kustomization
	field kustomization.Field
	entry *document.Node
}

func (p plugin) isInline() bool { return p.Path == "" }

// locate places a finding at the first line of the node n that holds a word.
func (g *Graph) locate(p plugin, n *document.Node, word string, f finding.Finding) finding.Finding {
	holder := p.Resource
	if p.isInline() {
		holder, n = p.owner.Resource, p.entry
	}
	return holder.Locate(n, f).At(g.Repository.AtWord(holder, n, word))
}

// checkPlugin reports what would go wrong with a function that is never run here.
func (g *Graph) checkPlugin(p plugin) []finding.Finding {
	var findings []finding.Finding
	n := p.Annotation(functionAnnotation)
	spec, _ := document.ParseValue(document.Text(n))
	if f, ok := g.checkProgram(p, n, document.Text(spec, "exec", "path")); !ok {
		findings = append(findings, g.locate(p, n, "path:", f))
	}
	settings := p.Root
	if p.Kind() == "ConfigMap" {
		settings = document.Get(p.Root, "data")
	}
	value := document.Get(settings, "omitItems")
	omits := document.IsTrue(value)
	call, isCall := p.call()
	switch {
	case omits && n != nil && p.field == kustomization.Transformers:
		f := function.ConfigInvalid.New("omitItems under transformers makes the function return no objects, so the build is empty and a pruning applier deletes everything").
			WithHint("remove omitItems, or list the function under validators")
		if !p.isInline() {
			f = f.WithGuess(p.DeleteEdit(settings, "omitItems"))
		}
		findings = append(findings, g.locate(p, value, "omitItems", f))
	case !omits && p.field == kustomization.Validators && isCall && g.allowed.Steps.BuiltinFor(call) != nil:
		f := function.ConfigInvalid.New("under validators, kustomize fails a function that returns its input, as this one does").
			WithHint(`set omitItems: "true", or list the function last under transformers`)
		findings = append(findings, g.locate(p, n, functionAnnotation, f))
	}
	return findings
}

// checkProgram looks for an exec function's program as kustomize will: from the folder of the
// kustomization that lists it, and not from the file that declares it. n is the function's annotation.
func (g *Graph) checkProgram(p plugin, n *document.Node, program string) (finding.Finding, bool) {
	dir, isBare, isAbsolute := p.owner.Dir, !strings.Contains(program, "/"), filepath.IsAbs(program)
	if _, notOnPath := exec.LookPath(program); program == "" || isBare && notOnPath == nil || program == "krmpipe" {
		return finding.Finding{}, true
	}
	name := program
	if !isAbsolute {
		name = path.Join(dir, program)
	}
	if info, err := g.Repository.FS.Stat(name); err == nil && !isBare {
		f := programs.NotFound.New("%q is not executable, so kustomize cannot run it", program).WithHint("run chmod +x on it")
		return f.About(program), programs.IsExecutable(info)
	}

	f := programs.NotFound.New("kustomize will look for %q from %s, the folder of the kustomization that lists the function, and it is not there", program, dir).
		WithHint("give its path from %s", dir).About(program)
	if isBare {
		f.Message = fmt.Sprintf("kustomize will look for %q on PATH, as it has no slash, and it is not there", program)
	}
	candidates := g.programsFor(p, program)
	if len(candidates) == 0 || isAbsolute {
		// The machine that builds may have it, or may make it first.
		return f, isBare || isAbsolute || g.Repository.Ignored(name, false)
	}
	f = f.WithHint("write `path: %s`", candidates[0])
	edit := p.ReplaceEdit(n, "path: "+program, "path: "+candidates[0])
	if p.isInline() {
		edit = p.owner.Resource.ReplaceEdit(p.entry, "path: "+program, "path: "+candidates[0])
	}
	// The path may be quoted, or in brackets.
	if !strings.Contains(document.Text(n), edit.Old) {
		edit.Old, edit.Value = program, candidates[0]
	}
	f = f.WithFix(edit)
	f.Fix.Safe, f.Proposed = len(candidates) == 1 && !isBare, candidates[0]
	return f, false
}

// programsFor returns the files that a wrong path may have meant, from the kustomization's folder.
func (g *Graph) programsFor(p plugin, program string) []string {
	dir, beside := p.owner.Dir, p.owner.Dir
	if !p.isInline() {
		beside = path.Dir(p.Path)
	}
	guesses := []string{path.Join(beside, program), path.Join(dir, program), path.Clean(program), path.Join(beside, path.Base(program))}
	var found []string
	for _, guess := range slices.Concat(guesses, programs.Find(dir, program)) {
		info, err := g.Repository.FS.Stat(guess)
		if err != nil || info.IsDir() || !g.Repository.MayEnter(path.Dir(guess)) {
			continue
		}
		right, _ := filepath.Rel(g.Repository.Real(dir), filepath.Join(g.Repository.Real(path.Dir(guess)), path.Base(guess)))
		right = filepath.ToSlash(right)
		if !strings.HasPrefix(right, "../") {
			right = "./" + right
		}
		if !slices.Contains(found, right) {
			found = append(found, right)
		}
	}
	return found
}

// programsOf returns the paths in the repository that k runs: the folders of its charts, and its functions' programs.
func (g *Graph) programsOf(k *Kustomization) []string {
	if !g.allowed.Steps.Runner.AllowExec || k.Resource == nil {
		return nil
	}
	paths := g.chartFolders(k)
	for _, o := range g.Outsiders(k) {
		for _, p := range o.plugins {
			if call, ok := p.call(); ok && call.Image == "" && strings.Contains(call.Command[0], "/") && !filepath.IsAbs(call.Command[0]) {
				paths = append(paths, path.Join(k.Dir, call.Command[0]))
			}
		}
	}
	return slices.DeleteFunc(paths, func(name string) bool { return !g.Repository.Readable(k.Dir, name) })
}

func (g *Graph) programFiles(k *Kustomization) []string {
	var files []string
	for _, top := range g.programsOf(k) {
		// What is not here has no files.
		_ = fs.WalkDir(g.Repository.FS, top, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				files = append(files, g.Repository.Name(name))
			}
			return nil
		})
	}
	return files
}

// Runs reports whether some kustomization runs a file, as a part of a chart or as a program.
func (g *Graph) Runs(name string) bool {
	return slices.ContainsFunc(g.All, func(k *Kustomization) bool { return slices.Contains(k.programFiles(), name) })
}

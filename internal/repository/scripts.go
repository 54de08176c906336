package repository

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/internal/tree"
)

// scriptEndings are how the files end that set a cluster up by other means than its manifests.
var scriptEndings = strings.Fields(".tf .hcl .sh .bash .just justfile makefile tiltfile .mk .j2 .tpl .tmpl .gotmpl taskfile.yaml taskfile.yml")

// NamedInScripts reports whether Terraform, a script or a template in the root of a file holds a name as a whole word.
func (r *Repository) NamedInScripts(file, name string) bool {
	return r.inScripts(file, name, `(?:^|[^\w.-])`+regexp.QuoteMeta(name)+`(?:$|[^\w-])`)
}

// WrittenByScript reports whether a script in the root of a file sends output to one of that name.
func (r *Repository) WrittenByScript(file string) bool {
	name := path.Base(file)
	return r.inScripts(file, name, `(?:>|\s-[a-zA-Z]*[oO]|\s--output|\stee)[ =]*["']?(?:\S*/)?`+regexp.QuoteMeta(name)+`(?:$|[^\w.-])`)
}

// inScripts tries a pattern on the lines that hold a name. Installers embed megabytes of manifests, and a pattern is slow.
func (r *Repository) inScripts(file, name, pattern string) bool {
	root := r.RootOf(file)
	if root == nil || name == "" {
		return false
	}
	once, _ := r.scripts.LoadOrStore(root, sync.OnceValue(func() string { return r.scriptLines(root) }))
	text, compiled := once.(func() string)(), sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
	for at := strings.Index(text, name); at >= 0; at = strings.Index(text, name) {
		var line string
		line, text, _ = strings.Cut(text[strings.LastIndexByte(text[:at], '\n')+1:], "\n")
		if compiled().MatchString(line) {
			return true
		}
	}
	return false
}

// scriptLines returns the lines of all scripts, each once.
func (r *Repository) scriptLines(root *Root) string {
	var lines strings.Builder
	seen := map[string]bool{}
	// A folder that cannot be read only makes a warning likelier.
	_ = fs.WalkDir(r.FS, root.Name, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && (entry.Name() == ".git" || r.Ignored(name, true)) {
			return fs.SkipDir
		}
		base := strings.ToLower(entry.Name())
		if !entry.Type().IsRegular() || !slices.ContainsFunc(scriptEndings, func(end string) bool { return strings.HasSuffix(base, end) }) {
			return nil
		}
		data, _, _ := tree.ReadBytes(r.FS, name)
		for line := range strings.SplitSeq(string(data), "\n") {
			if !seen[line] {
				seen[line] = true
				lines.WriteString(line + "\n")
			}
		}
		return nil
	})
	return lines.String()
}

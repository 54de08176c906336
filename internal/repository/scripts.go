package repository

import (
	"io/fs"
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
	root := r.RootOf(file)
	if root == nil {
		return false
	}
	word := regexp.MustCompile(`(?:^|[^\w.-])` + regexp.QuoteMeta(name) + `(?:$|[^\w-])`)
	list, _ := r.scripts.LoadOrStore(root, sync.OnceValue(func() []string { return r.findScripts(root) }))
	return slices.ContainsFunc(list.(func() []string)(), func(script string) bool {
		data, _, _ := tree.ReadBytes(r.FS, script)
		return word.Match(data)
	})
}

func (r *Repository) findScripts(root *Root) []string {
	var scripts []string
	// A folder that cannot be read only makes a warning likelier.
	_ = fs.WalkDir(r.FS, root.Name, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() && (entry.Name() == ".git" || r.Ignored(name, true)) {
			return fs.SkipDir
		}
		base := strings.ToLower(entry.Name())
		if entry.Type().IsRegular() && slices.ContainsFunc(scriptEndings, func(end string) bool { return strings.HasSuffix(base, end) }) {
			scripts = append(scripts, name)
		}
		return nil
	})
	return scripts
}

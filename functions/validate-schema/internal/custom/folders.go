package custom

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/openapi"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// The keys under which a command remembers a folder's list of files, a file's content and its schema.
type (
	listKey struct{ folder fs.FS }
	fileKey struct {
		folder fs.FS
		name   string
	}
	schemaKey fileKey
)

// findJSON returns the schema in the first folder that has one for an object's kind and version, or nil.
func (j *Judge) findJSON(r *document.Resource, versionName string) []*version {
	for _, folder := range j.folders {
		files := function.Remember(j.pass.Known.Memo, listKey{folder}, func() map[string][]string { return listJSON(folder) })
		name := chooseFile(files, kinds.Of(r), versionName)
		if name == "" {
			continue
		}
		file := j.readJSON(folder, name)
		if file.fault != nil {
			j.pass.Report(r, nil, function.ConfigInvalid.New("the JSON schema %s, which is for %s, cannot be read: %v", name, r, file.fault).
				WithHint("make it anew, or remove it"))
			return nil
		}
		return []*version{function.Remember(j.pass.Known.Memo, schemaKey{folder, name}, func() *version {
			schema := openapi.ReadJSON(name, func(name string) *document.Node { return j.readJSON(folder, name).root })
			return &version{schema: schema, hints: kinds.ObjectSchema(file.root)}
		})}
	}
	return nil
}

// listJSON returns the paths of a folder's JSON files, by their names in lower case and without the ending.
func listJSON(folder fs.FS) map[string][]string {
	files := map[string][]string{}
	_ = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if stem, isJSON := strings.CutSuffix(strings.ToLower(path.Base(name)), ".json"); isJSON {
			files[stem] = append(files[stem], name)
		} else if err == nil && entry.IsDir() && entry.Name() == ".git" {
			return fs.SkipDir
		}
		return nil
	})
	return files
}

var groupName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9.-]+\.[a-z]+$`) })

// chooseFile knows the names that kubeconform's users give to schemas. It returns "" if there is none.
func chooseFile(files map[string][]string, gk kinds.GroupKind, version string) string {
	kind := strings.ToLower(gk.Kind)
	groupStart, _, _ := strings.Cut(gk.Group, ".")
	// The best is in the group's own folder, and then in a strict one.
	rank := func(name string) int {
		switch dir := path.Dir(name); {
		case path.Base(dir) == gk.Group:
			return 0
		case strings.Contains(dir, "strict"):
			return 1
		}
		return 2
	}
	for _, stem := range []string{
		gk.Group + "_" + kind + "_" + version, kind + "_" + gk.Group + "_" + version, kind + "-" + gk.Group + "-" + version,
		kind + "-" + groupStart + "-" + version, kind + "_" + groupStart + "_" + version,
		kind + "_" + version, kind + "-" + version,
	} {
		names := slices.DeleteFunc(slices.Clone(files[stem]), func(name string) bool {
			dir := path.Base(path.Dir(name))
			return dir != gk.Group && groupName().MatchString(dir)
		})
		if len(names) > 0 {
			return slices.MinFunc(names, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
		}
	}
	return ""
}

// A jsonFile has either the map that it holds, or a fault.
type jsonFile struct {
	root  *document.Node
	fault error
}

func (j *Judge) readJSON(folder fs.FS, name string) jsonFile {
	return function.Remember(j.pass.Known.Memo, fileKey{folder, name}, func() jsonFile {
		root, err := parseJSON(folder, name)
		return jsonFile{root, err}
	})
}

func parseJSON(folder fs.FS, name string) (*document.Node, error) {
	info, err := fs.Stat(folder, name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is no regular file")
	}
	if err := document.CheckSize(name, info.Size()); err != nil {
		return nil, err
	}
	data, err := fs.ReadFile(folder, name)
	if err != nil {
		return nil, err
	}
	file, err := document.Parse(name, data)
	if err != nil {
		return nil, err
	}
	if len(file.Roots) != 1 || document.TypeOf(file.Roots[0]) != document.Map {
		return nil, errors.New("it holds no JSON object")
	}
	return file.Roots[0], nil
}

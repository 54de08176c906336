package kustomize

import (
	"bytes"
	"fmt"
	"os"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// A guardedFS gives kustomize the graph's files, less those that would make it fetch or explode.
type guardedFS struct {
	filesys.FileSystem
	graph *Graph
	edits Edits
	// abridgeable is nil in a full build. Otherwise it says which files may lose their schemas.
	abridgeable map[*tree.File]bool
	// growth adds up the aliases of all reads, as kustomize holds them all expanded.
	growth int
	// refusal is kept here because kustomize swallows or rewords the errors of reads.
	refusal error
}

func (fs *guardedFS) ReadFile(name string) ([]byte, error) {
	refuse := func(err error) ([]byte, error) {
		fs.refusal = err
		return nil, err
	}
	file := fs.graph.Read(name)
	growth, err := fs.graph.growthOf(file)
	if err != nil {
		return refuse(err)
	}
	if fs.growth += growth; growth > 0 && fs.growth > document.MaxAliasGrowth {
		return refuse(document.OverLimit.New("with this file, the aliases of one build expand past the limit of %d MiB", document.MaxAliasGrowth>>20).
			At(finding.Position{File: file.Path, Line: 1, Column: 1}))
	}
	if file.Info == nil {
		if _, err := os.Stat(name); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("'%s' is not a file", name)
	}
	if lost := lostToUTF16(file); lost != nil {
		return refuse(lost.Locate(nil, tree.Unreadable.New("kustomize reads only the first document of a UTF-16 file, so it would drop %s without a word", lost).
			WithHint("save the file as UTF-8")))
	}
	data := file.Data
	if text, edited := fs.edits[fs.graph.byFile[file]]; edited {
		data = text
	}
	if document.IsKustomizationFile(file.Path) {
		parsed, err := document.Parse(file.Path, data)
		if err != nil {
			return refuse(err)
		} else if namesRemote(document.NewList(parsed.Roots...), false) {
			return refuse(errRemote)
		}
	}
	if fs.abridgeable == nil || !bytes.Contains(data, []byte(schemaKey)) {
		return data, nil
	}
	if fs.abridgeable[file] && fs.graph.abridged(file) != nil {
		return fs.graph.abridged(file), nil
	}
	return refuse(errSchemaNamed)
}

// lostToUTF16 returns the first object that kustomize misses, as it looks for `---` in the raw bytes, or nil.
func lostToUTF16(file *tree.File) *document.Resource {
	isUTF16 := bytes.HasPrefix(file.Data, []byte("\xff\xfe")) || bytes.HasPrefix(file.Data, []byte("\xfe\xff"))
	if !isUTF16 || file.Doc == nil || len(file.Doc.Roots) < 2 {
		return nil
	}
	for _, r := range file.Resources {
		if r.Root.Line >= file.Doc.Roots[1].Line {
			return r
		}
	}
	return nil
}

// namesRemote looks at every string of a kustomization that may be a base. It does not go by
// which of two equal keys counts, as kustomize may blend them.
func namesRemote(n *document.Node, mayBeBase bool) bool {
	if n = document.Resolve(n); mayBeBase && kustomization.Remote(n.Value) {
		return true
	}
	for i, child := range n.Content {
		if document.TypeOf(n) == document.Map {
			mayBeBase = i%2 == 1 && namesBases(document.Resolve(n.Content[i-1]).Value)
		}
		if namesRemote(child, mayBeBase) {
			return true
		}
	}
	return false
}

func namesBases(key string) bool {
	for _, field := range [...]string{"resources", "bases", "components", "transformers", "generators", "validators"} {
		if strings.EqualFold(key, field) {
			return true
		}
	}
	return false
}

package kustomize

import (
	"bytes"
	"errors"
	"sync"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// prepared is what is worked out once for each file that a build reads.
type prepared struct {
	// doc is the file parsed, also if it holds no resource. It is nil if the file is not YAML.
	doc *document.File
	// fault is why kustomize must not be given the file, or nil.
	fault       *finding.Finding
	aliasGrowth int
	// parts cuts a file of objects into its documents.
	parts func() []part
}

func (g *Graph) prepare(file *tree.File) *prepared {
	once, known := g.prepared.Load(file)
	if !known {
		once, _ = g.prepared.LoadOrStore(file, sync.OnceValue(func() *prepared {
			p := &prepared{parts: sync.OnceValue(func() []part { return documentsOf(file) })}
			p.doc, _ = file.Document()
			var err error
			p.aliasGrowth, err = aliasGrowthOf(file, p.doc)
			if fault, ok := errors.AsType[finding.Finding](err); ok {
				p.fault = &fault
			} else if lost := lostToUTF16(file); lost != nil {
				p.fault = new(lost.Locate(nil, tree.Unreadable.New("kustomize reads only the first document of a UTF-16 file, so it would drop %s without a word", lost).
					WithHint("save the file as UTF-8")))
			}
			return p
		}))
	}
	return once.(func() *prepared)()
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

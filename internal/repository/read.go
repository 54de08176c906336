package repository

import (
	"bytes"
	"io/fs"
	"sync"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// A reader reads a file, and parses it, when each is first asked for.
type reader struct {
	content func() content
	parsed  func() *tree.File
}

// content is what came of reading a file.
type content struct {
	data []byte
	info fs.FileInfo
	err  error
}

// readerOf returns the one reader of a name that may be read.
func (r *Repository) readerOf(name string) *reader {
	if known, ok := r.files.Load(name); ok {
		return known.(*reader)
	}
	var read *reader
	if r.under != nil && !r.Differs(name) {
		read = r.under.readerOf(name)
	} else {
		read = r.newReader(name)
	}
	known, _ := r.files.LoadOrStore(name, read)
	return known.(*reader)
}

func (r *Repository) newReader(name string) *reader {
	read := &reader{}
	read.content = sync.OnceValue(func() (c content) {
		c.data, c.info, c.err = tree.ReadBytes(r.FS, name)
		return c
	})
	read.parsed = sync.OnceValue(func() *tree.File {
		file, c := &tree.File{Path: name}, read.content()
		file.Fill(c.data, c.info, c.err)
		return file
	})
	return read
}

// Differs reports whether a name leads to something else than in the repository that r is another state of.
func (r *Repository) Differs(name string) bool {
	_, differs := r.overlay.entries[r.Real(name)]
	return differs || r.Real(name) != r.under.Real(name)
}

// DiffersFromDisk reports whether this state of the repository has anything else at or below a path than the disk does.
func (r *Repository) DiffersFromDisk(name string) bool {
	if r.under == nil {
		return false
	}
	for other := range r.overlay.entries {
		if _, ok := r.Below(r.Real(name), other); ok {
			return true
		}
	}
	return false
}

// Read returns a file, read and parsed once. What goes wrong is among its findings.
func (r *Repository) Read(name string) *tree.File { return r.ReadFor("", name) }

// ReadFor is [Repository.Read] on behalf of the kustomization in dir.
func (r *Repository) ReadFor(dir, name string) *tree.File {
	name = r.Name(name)
	if !r.Readable(dir, name) {
		return &tree.File{Path: name, Findings: []finding.Finding{r.refusal(name)}}
	}
	return r.readerOf(name).parsed()
}

// Fill is [Repository.ReadFor] into a file that is the caller's own to edit.
func (r *Repository) Fill(dir string, file *tree.File) {
	if !r.Readable(dir, file.Path) {
		file.Findings = []finding.Finding{r.refusal(file.Path)}
		return
	}
	c := r.readerOf(file.Path).content()
	file.Fill(c.data, c.info, c.err)
}

// Mentions reports whether a file holds a word, without parsing it. It only spares the parsing of
// files that cannot matter.
func (r *Repository) Mentions(name, word string) bool {
	if _, known := r.files.Load(name); !known && !r.Readable("", name) {
		return false
	}
	text, _ := document.UTF8(r.readerOf(name).content().data)
	return bytes.Contains(text, []byte(word))
}

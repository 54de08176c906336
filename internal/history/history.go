// Package history reads the commits and files of a git repository from its own files. It writes
// nothing, fetches nothing, and never runs git.
package history

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/storage/filesystem"
	"github.com/go-git/go-git/v5/storage/filesystem/dotgit"
)

// ErrMissing is the error of an object that this clone does not have.
var ErrMissing = errors.New("this clone lacks it")

// A History is the objects and references of one repository. It is safe for concurrent use.
type History struct {
	// The library's stores are not safe for concurrent use.
	lock sync.Mutex
	// stores holds the repository's own store, and then those that it borrows objects from.
	stores []*filesystem.Storage
	// shallow holds the commits whose parents were not fetched.
	shallow []plumbing.Hash
}

// Open opens the repository whose HEAD is in dir, and whose objects are in common. The two differ
// only for a further work tree. The caller must close it.
func Open(dir, common string) (*History, error) {
	h := &History{}
	// With no AlternatesFS the library finds no lender, whose index it would read again for each object.
	options := filesystem.Options{KeepDescriptors: true}
	own := filesystem.NewStorageWithOptions(dotgit.NewRepositoryFilesystem(osfs.New(dir), osfs.New(common)), cache.NewObjectLRUDefault(), options)
	h.stores = append(h.stores, own)
	for _, lender := range lenders(common) {
		h.stores = append(h.stores, filesystem.NewStorageWithOptions(osfs.New(lender), cache.NewObjectLRUDefault(), options))
	}
	var err error
	if h.shallow, err = own.Shallow(); err != nil {
		return nil, fmt.Errorf("read which commits are shallow: %w", err)
	}
	return h, nil
}

// lenders returns the git folders that one borrows objects from, as after git clone --shared or --reference.
func lenders(gitDir string) []string {
	const most = 16
	all := []string{gitDir}
	for i := 0; i < len(all); i++ {
		objects := filepath.Join(all[i], "objects")
		list, _ := os.ReadFile(filepath.Join(objects, "info", "alternates")) // most repositories have none
		for line := range strings.Lines(string(list)) {
			name := strings.TrimSpace(line)
			if name == "" || name[0] == '#' {
				continue
			} else if !filepath.IsAbs(name) {
				name = filepath.Join(objects, name)
			}
			if lender := filepath.Dir(filepath.Clean(name)); len(all) <= most && !slices.Contains(all, lender) {
				all = append(all, lender)
			}
		}
	}
	return all[1:]
}

// Close lets go of the repository's files.
func (h *History) Close() {
	for _, store := range h.stores {
		_ = store.Close() // they were only read
	}
}

// read gives use an object, which it must not keep.
func (h *History) read(id plumbing.Hash, use func(plumbing.EncodedObject) error) error {
	h.lock.Lock()
	defer h.lock.Unlock()
	for _, store := range h.stores {
		found, err := store.EncodedObject(plumbing.AnyObject, id)
		if err == nil {
			return use(found)
		} else if !errors.Is(err, plumbing.ErrObjectNotFound) {
			return err
		}
	}
	return ErrMissing
}

func (h *History) commit(id plumbing.Hash) (*object.Commit, error) {
	var commit object.Commit
	if err := h.read(id, commit.Decode); err != nil {
		return nil, fmt.Errorf("read the commit %s: %w", Short(id), err)
	}
	return &commit, nil
}

// TreeOf returns the top folder of a commit.
func (h *History) TreeOf(commit plumbing.Hash) (plumbing.Hash, error) {
	c, err := h.commit(commit)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	return c.TreeHash, nil
}

// Entries returns what a folder holds.
func (h *History) Entries(tree plumbing.Hash) ([]object.TreeEntry, error) {
	var folder object.Tree
	err := h.read(tree, folder.Decode)
	return folder.Entries, err
}

// Size returns the size of a file.
func (h *History) Size(blob plumbing.Hash) (size int64, err error) {
	err = h.read(blob, func(found plumbing.EncodedObject) error {
		size = found.Size()
		return nil
	})
	return size, err
}

// Content returns the bytes of a file.
func (h *History) Content(blob plumbing.Hash) (data []byte, err error) {
	err = h.read(blob, func(found plumbing.EncodedObject) error {
		reader, err := found.Reader()
		if err != nil {
			return err
		}
		data, err = io.ReadAll(reader)
		return errors.Join(err, reader.Close())
	})
	return data, err
}

// Short abbreviates a hash for a message.
func Short(id plumbing.Hash) string { return id.String()[:9] }

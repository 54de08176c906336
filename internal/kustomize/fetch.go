package kustomize

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/pkg/loader"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
)

// A Fetcher fetches remote files and bases with kustomize's own loader, each once, into a
// temporary folder. It is safe for concurrent use.
type Fetcher struct {
	dir       string
	mutex     sync.Mutex
	downloads map[string]*download
}

// A download is the place of one remote thing. Its lock is held while that is fetched.
type download struct {
	sync.Mutex
	path string
	done bool
	err  error
}

// NewFetcher makes the temporary folder, which [Fetcher.Close] removes.
func NewFetcher() (*Fetcher, error) {
	dir, err := os.MkdirTemp("", "krmpipe-")
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("make a folder for what is fetched: %w", err)
	}
	return &Fetcher{dir: dir, downloads: map[string]*download{}}, nil
}

// Close removes all that was fetched.
func (f *Fetcher) Close() error { return os.RemoveAll(f.dir) }

func (f *Fetcher) place(key string) *download {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.downloads[key] == nil {
		f.downloads[key] = &download{path: filepath.Join(f.dir, strconv.Itoa(len(f.downloads)))}
	}
	return f.downloads[key]
}

// fetch returns the absolute path of the file or base at a URL.
func (f *Fetcher) fetch(url string) (string, error) {
	d := f.place(url)
	d.Lock()
	defer d.Unlock()
	if !d.done {
		d.done, d.err = true, d.get(url)
	}
	return d.path, d.err
}

// get tries a URL as a file and then as a git repository, as kustomize does.
func (d *download) get(url string) error {
	root := loader.NewFileLoaderAtRoot(filesys.MakeFsOnDisk())
	if kustomization.OverHTTP(url) {
		// A repository's page is no file of objects.
		if data, err := root.Load(url); err == nil && !isWebPage(data) {
			return os.WriteFile(d.path, data, 0o600)
		}
	}
	clone, err := root.New(url)
	if err != nil {
		return err
	}
	defer func() { _ = clone.Cleanup() }() // it has nothing left to remove, unless the clone was not moved
	top := clone.Root()
	for !isCloneTop(top) {
		if top == filepath.Dir(top) {
			return errors.New("it is no git repository")
		}
		top = filepath.Dir(top)
	}
	if err := os.Rename(top, d.path); err != nil {
		return err
	}
	d.path = filepath.Join(d.path, clone.Root()[len(top):])
	return nil
}

// isCloneTop tells the folder that kustomize clones into from a submodule, whose .git is a file.
func isCloneTop(dir string) bool {
	info, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil && info.IsDir()
}

func isWebPage(data []byte) bool {
	return strings.HasPrefix(http.DetectContentType(data), "text/html")
}

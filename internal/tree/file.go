// Package tree reads YAML files and kpt packages from disk.
package tree

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// The rules that reading from disk can break.
var (
	Unreadable = finding.Rule{ID: "file-unreadable", Severity: finding.Error, Summary: "A file or folder cannot be read."}
	Incomplete = finding.Rule{ID: "resource-incomplete", Severity: finding.Warning, Summary: "A document looks like a resource, but lacks apiVersion or kind."}
)

// A File is a YAML or JSON file on disk.
type File struct {
	// Path opens the file, and names it in findings. It has slashes.
	Path string
	// Data and Info are as they were when the file was read. Info follows a symlink.
	Data []byte
	Info fs.FileInfo
	// Doc is nil if the file could not be read, or is plainly no resource. See [File.Document].
	Doc       *document.File
	Resources []*document.Resource
	Findings  []finding.Finding
	// Removed is set if the file is to go.
	Removed bool

	// replaced is the text that Doc was parsed from, if that is not Data.
	replaced []byte
	// deferred parses a file that was passed over.
	deferred func() (*document.File, error)
}

// IsManifest reports whether a file of that name may hold resources.
func IsManifest(name string) bool {
	switch strings.ToLower(path.Ext(name)) {
	case ".yaml", ".yml", ".json":
		// macOS leaves a binary ._ twin of each file on other file systems and in archives.
		return !strings.HasPrefix(path.Base(name), "._")
	}
	return path.Base(name) == Kptfile || document.IsKustomizationFile(name)
}

// Name returns the name under which a path appears in findings: relative to the working
// directory where it can be, and with slashes.
func Name(file string) string {
	if cwd, err := os.Getwd(); err == nil && filepath.IsAbs(file) {
		if relative, err := filepath.Rel(cwd, file); err == nil && sameFile(relative, file) {
			file = relative
		}
	}
	return filepath.ToSlash(filepath.Clean(file))
}

// sameFile guards against a working directory behind a symlink, from which `..` leads elsewhere.
func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}

// Read fills in the file from disk. What goes wrong is among its findings.
func (f *File) Read() { f.Fill(ReadBytes(Disk(), f.Path)) }

// Fill fills in the file from what [ReadBytes] returned for it.
func (f *File) Fill(data []byte, info fs.FileInfo, err error) {
	if f.Data, f.Info = data, info; err != nil {
		f.Findings = []finding.Finding{Fault(f.Path, err)}
		return
	}
	f.Parse(f.Data)
}

// Parse fills in the file's documents from data.
func (f *File) Parse(data []byte) {
	f.deferred = nil
	if passOver(f.Path, data) {
		f.deferred = sync.OnceValues(func() (*document.File, error) { return document.Parse(f.Path, data) })
		return
	}
	var err error
	if f.Doc, err = document.Parse(f.Path, data); err != nil {
		f.Findings = []finding.Finding{Fault(f.Path, err)}
		return
	}
	f.Resources = f.Doc.Resources()
	if !document.IsKustomizationFile(f.Path) {
		for _, root := range f.Doc.Roots {
			f.checkComplete(root)
		}
	}
}

// passOver reports a file that holds no resource, and is not worth parsing.
func passOver(name string, data []byte) bool {
	// Nodes take about a hundred times the memory of their text.
	const large = 256 << 10
	isJSON := strings.EqualFold(path.Ext(name), ".json")
	if !isJSON && len(data) < large || !IsManifest(name) || path.Base(name) == Kptfile || document.IsKustomizationFile(name) {
		return false
	}
	text, err := document.UTF8(data)
	if err != nil {
		return false
	}
	// Other JSON, such as an editor's settings, often has comments, and is not ours to judge.
	if isJSON && !bytes.Contains(text, []byte(`"apiVersion"`)) {
		return true
	}
	return len(data) >= large && !document.MayHoldResources(text)
}

// Document returns the parsed file, also if reading passed it over as no resource. Use it for a file
// that another names, such as a patch. It is nil with no error if the file's findings tell why.
func (f *File) Document() (*document.File, error) {
	if f.Doc != nil || f.Removed || f.deferred == nil {
		return f.Doc, nil
	}
	return f.deferred()
}

// checkComplete warns of what was meant as a resource, in a document or in its `kind: List`, and is none.
func (f *File) checkComplete(root *document.Node) {
	hasVersion, kind := document.Text(root, "apiVersion") != "", document.Text(root, "kind")
	if hasVersion != (kind != "") && document.Get(root, "metadata", "name") != nil {
		lacks := map[bool]string{true: "kind", false: "apiVersion"}[hasVersion]
		r := document.Resource{File: f.Doc, Root: root, Path: f.Path}
		f.Findings = append(f.Findings, r.Locate(nil, Incomplete.New("%s has no %s, so it is passed over here, and no cluster will take it", &r, lacks).
			WithHint("add %s, in exactly this spelling", lacks)))
	}
	if !hasVersion || kind != "List" {
		return
	}
	list := document.Resource{File: f.Doc, Root: root, Path: f.Path}
	items := document.Get(root, "items")
	if shape := document.TypeOf(items); shape != document.List && shape != document.Null {
		f.Findings = append(f.Findings, list.Locate(items, Incomplete.New("the List has %s as its items, so it is passed over here, and no cluster will take it", shape).
			WithHint("start each object with a dash")))
	}
	for _, item := range document.Items(items) {
		if shape := document.TypeOf(item); shape != document.Map {
			f.Findings = append(f.Findings, list.Locate(item, Incomplete.New("the List has %s among its items, where an object belongs", shape).WithHint("remove it")))
		} else {
			f.checkComplete(item)
		}
	}
}

// ReadBytes reads a regular file of a size within the limit.
func ReadBytes(from FS, name string) ([]byte, fs.FileInfo, error) {
	// Opening a named pipe would block, so look first.
	info, err := from.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		if target, linkErr := from.ReadLink(name); linkErr == nil {
			return nil, nil, danglingLink{target}
		}
	}
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, nil, errors.New("it is not a regular file")
	}
	if err := document.CheckSize(name, info.Size()); err != nil {
		return nil, nil, err
	}
	data, err := from.ReadFile(name)
	return data, info, err
}

// A danglingLink is the error of a symlink whose target is not there.
type danglingLink struct{ target string }

func (l danglingLink) Error() string {
	return fmt.Sprintf("the file is a symlink to %q, which does not exist", l.target)
}

func (danglingLink) Unwrap() error { return fs.ErrNotExist }

// Fault turns an error from reading or parsing the file called name into a finding.
func Fault(name string, err error) finding.Finding {
	if fault, ok := errors.AsType[finding.Finding](err); ok {
		return fault
	}
	at := finding.Position{File: name, Line: 1, Column: 1}
	if link, ok := errors.AsType[danglingLink](err); ok {
		return Unreadable.New("%v", link).WithHint("repair or remove the link").At(at)
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return Unreadable.New("the file cannot be read: %v", err).At(at)
}

// Each calls do for every element, on all cores.
func Each[T any](elements []T, do func(T)) { EachOn(runtime.GOMAXPROCS(0), elements, do) }

// EachOn is [Each] with a number of workers, for work that mostly waits.
func EachOn[T any](workers int, elements []T, do func(T)) {
	var next atomic.Int64
	work := func() {
		for i := next.Add(1) - 1; i < int64(len(elements)); i = next.Add(1) - 1 {
			do(elements[i])
		}
	}
	var group sync.WaitGroup
	for range min(workers, len(elements)) - 1 {
		group.Go(work)
	}
	work()
	group.Wait()
}

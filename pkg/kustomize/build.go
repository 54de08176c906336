package kustomize

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kustomization"
	"github.com/krmpipe/krmpipe/pkg/tree"
)

// MaxBases bounds how often one build may enter a base, which can double with each level of overlays.
const MaxBases = 20_000

// An Unbuildable is the error of a build that may be sound, but needs what is never done here.
type Unbuildable struct{ Needs string }

func (u Unbuildable) Error() string { return "it needs " + u.Needs }

var (
	errRemote = Unbuildable{"something remote"}
	errHelm   = Unbuildable{"Helm"}
	errPlugin = Unbuildable{"a plugin or function"}
)

// Confine keeps kustomize's library, which uses the process's own streams and HTTP client,
// from printing and from fetching. It returns the real stderr. Call it once, first thing in main.
func Confine() *os.File {
	stderr := os.Stderr
	if silence, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		os.Stderr = silence
	}
	log.SetOutput(io.Discard)
	http.DefaultTransport = offline{}
	return stderr
}

type offline struct{}

func (offline) RoundTrip(*http.Request) (*http.Response, error) { return nil, errRemote }

// Edits holds the text to build in place of some kustomization files.
type Edits map[*Kustomization][]byte

// Build runs kustomize on k, with the load restrictor off, and leaves the objects in the
// order of their files. It is safe for concurrent use. A limit's error is a [finding.Finding].
func (g *Graph) Build(k *Kustomization, edits Edits) (resmap.ResMap, error) {
	return g.build(k, &guardedFS{edits: edits})
}

func (g *Graph) build(k *Kustomization, files *guardedFS) (built resmap.ResMap, err error) {
	if entered(k, map[*Kustomization]int{}) > MaxBases {
		return nil, k.Resource.Locate(nil, document.OverLimit.New("the build enters bases more often than the limit of %d times", MaxBases))
	}
	defer holdSchema(k.Closure())()
	files.FileSystem, files.graph = filesys.MakeFsOnDisk(), g
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("kustomize panics: %v", cause)
		}
		if files.refusal != nil {
			built, err = nil, files.refusal
		}
	}()
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	built, err = krusty.MakeKustomizer(options).Run(files, g.realPath(k.Dir))
	if err == nil {
		return built, nil
	}
	for sign, needs := range map[string]Unbuildable{
		errRemote.Error(): errRemote, "--enable-helm": errHelm, "external plugins disabled": errPlugin,
	} {
		if strings.Contains(err.Error(), sign) {
			return nil, needs
		}
	}
	return nil, err
}

func entered(k *Kustomization, counts map[*Kustomization]int) int {
	if count, ok := counts[k]; ok {
		return count
	}
	counts[k] = 0 // a cycle is kustomize's to report
	count := 1
	for _, link := range k.Links {
		if link.Base != nil {
			count = min(count+entered(link.Base, counts), MaxBases+1)
		}
	}
	counts[k] = count
	return count
}

// kyaml keeps its OpenAPI schema in a global, fills that on first use, and reads it with no lock.
var schema struct {
	sync.RWMutex
	filled bool
}

// holdSchema makes the global safe for one build, and returns what ends that.
func holdSchema(closure []*Kustomization) (release func()) {
	has := func(keys ...string) bool {
		for _, k := range closure {
			for _, key := range keys {
				if k.Resource != nil && document.GetFold(k.Resource.Root, key) != nil {
					return true
				}
			}
		}
		return false
	}
	if has("openapi") {
		schema.Lock()
		openapi.ResetOpenAPI()
		return func() {
			openapi.ResetOpenAPI()
			schema.filled = false
			schema.Unlock()
		}
	}
	// Only a strategic merge reads the schema, and filling it takes longer than most builds.
	merges := has("patches", "patchesStrategicMerge", "transformers", "generators", "validators")
	for schema.RLock(); merges && !schema.filled; schema.RLock() {
		schema.RUnlock()
		schema.Lock()
		openapi.Schema()
		schema.filled = true
		schema.Unlock()
	}
	return schema.RUnlock
}

// A guardedFS gives kustomize the graph's files, less those that would make it fetch or explode.
type guardedFS struct {
	filesys.FileSystem
	graph *Graph
	edits Edits
	// abridgeable is nil in a full build. Otherwise it says which files may lose their schemas.
	abridgeable map[*tree.File]bool
	// refusal is kept here because kustomize swallows or rewords the errors of reads.
	refusal error
}

func (fs *guardedFS) ReadFile(name string) ([]byte, error) {
	file := fs.graph.Read(name)
	for _, f := range file.Findings {
		if f.Rule == document.OverLimit.ID {
			fs.refusal = f
			return nil, f
		}
	}
	if file.Info == nil {
		if _, err := os.Stat(name); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("'%s' is not a file", name)
	}
	data := file.Data
	if text, edited := fs.edits[fs.graph.byFile[file]]; edited {
		data = text
	}
	if document.IsKustomizationFile(file.Path) {
		if err := vet(file.Path, data); err != nil {
			fs.refusal = err
			return nil, err
		}
	}
	if fs.abridgeable == nil || !bytes.Contains(data, []byte(schemaKey)) {
		return data, nil
	}
	if fs.abridgeable[file] && fs.graph.abridged(file) != nil {
		return fs.graph.abridged(file), nil
	}
	fs.refusal = errSchemaNamed
	return nil, errSchemaNamed
}

// vet looks at every string of a kustomization that may be a base or inline YAML. It does
// not go by which of two equal keys counts, as kustomize may blend them.
func vet(name string, data []byte) error {
	file, err := document.Parse(name, data)
	if err != nil {
		return err
	}
	var inspect func(n *document.Node, mayBeBase bool) error
	inspect = func(n *document.Node, mayBeBase bool) error {
		n = document.Resolve(n)
		if mayBeBase && kustomization.Remote(n.Value) {
			return errRemote
		}
		if strings.ContainsAny(n.Value, "&[{") {
			_, err := document.Parse("", []byte(n.Value))
			if fault, ok := errors.AsType[finding.Finding](err); ok && fault.Rule == document.OverLimit.ID {
				return fault.At(finding.Position{File: name, Line: n.Line, Column: n.Column})
			}
		}
		for i, child := range n.Content {
			if document.TypeOf(n) == document.Map {
				mayBeBase = i%2 == 1 && namesBases(document.Resolve(n.Content[i-1]).Value)
			}
			if err := inspect(child, mayBeBase); err != nil {
				return err
			}
		}
		return nil
	}
	return inspect(document.NewList(file.Roots...), false)
}

func namesBases(key string) bool {
	for _, field := range [...]string{"resources", "bases", "components", "transformers", "generators", "validators"} {
		if strings.EqualFold(key, field) {
			return true
		}
	}
	return false
}

package kustomize

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strings"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// MaxBases bounds how often one build may enter a base, which can double with each level of overlays.
const MaxBases = 20_000

// MaxCopied bounds the bytes that the copy operations of one JSON patch add, as each can double an object.
const MaxCopied = 2 << 20

// An Unbuildable is the error of a build that may be sound, but needs what is never done here.
type Unbuildable struct{ Needs string }

func (u Unbuildable) Error() string { return "it needs " + u.Needs }

var (
	errRemote = Unbuildable{"something remote"}
	errHelm   = Unbuildable{"Helm"}
	errPlugin = Unbuildable{"a plugin or function"}
)

// Confine keeps kustomize's library, which uses the process's own streams and HTTP client,
// from printing, from fetching and from copying without end. It returns the real stderr. Call
// it once, first thing in main.
func Confine() *os.File {
	stderr := os.Stderr
	if silence, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0); err == nil {
		os.Stderr = silence
	}
	log.SetOutput(io.Discard)
	http.DefaultTransport = offline{}
	jsonpatch.AccumulatedCopySizeLimit = MaxCopied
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
	if strings.Contains(err.Error(), "accumulated size increase of copy") {
		return nil, k.Resource.Locate(nil, document.OverLimit.New("a JSON patch of the build copies more than the limit of %d MiB", MaxCopied>>20))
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

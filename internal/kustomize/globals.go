package kustomize

import (
	"io"
	"log"
	"os"
	"slices"
	"sync"

	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	"sigs.k8s.io/kustomize/kyaml/openapi"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
)

// This file looks after the state that kustomize's library shares with the whole process.

// MaxCopied bounds the bytes that the copy operations of one JSON patch add, as each can double an object.
const MaxCopied = 2 << 20

var limitCopies = sync.OnceFunc(func() { jsonpatch.AccumulatedCopySizeLimit = MaxCopied })

// The library prints its warnings to os.Stderr and to the standard logger, and they may quote
// input. Both are set aside while any build runs.
var silence struct {
	sync.Mutex
	builds int
	stderr *os.File
	logger io.Writer
}

var nullDevice = sync.OnceValues(func() (*os.File, error) { return os.OpenFile(os.DevNull, os.O_WRONLY, 0) })

// holdSilence keeps the library quiet for one build, and returns what ends that.
func holdSilence() (release func()) {
	silence.Lock()
	defer silence.Unlock()
	if silence.builds == 0 {
		silence.stderr, silence.logger = os.Stderr, log.Writer()
		log.SetOutput(io.Discard)
		if null, err := nullDevice(); err == nil {
			os.Stderr = null
		}
	}
	silence.builds++
	return func() {
		silence.Lock()
		defer silence.Unlock()
		silence.builds--
		if silence.builds == 0 {
			os.Stderr = silence.stderr
			log.SetOutput(silence.logger)
		}
	}
}

// kyaml keeps its OpenAPI schema in a global, fills that on first use, and reads it with no lock.
var schema struct {
	sync.RWMutex
	filled bool
}

// holdSchema makes the global safe for one build, and returns what ends that.
func holdSchema(closure []*Kustomization) (release func()) {
	has := func(fields ...kustomization.Field) bool {
		return slices.ContainsFunc(closure, func(k *Kustomization) bool { return k.View.Has(fields...) })
	}
	if has(kustomization.OpenAPI) {
		schema.Lock()
		openapi.ResetOpenAPI()
		return func() {
			openapi.ResetOpenAPI()
			schema.filled = false
			schema.Unlock()
		}
	}
	// Only a strategic merge reads the schema, and filling it takes longer than most builds.
	merges := has(kustomization.Patches, kustomization.PatchesStrategicMerge, kustomization.Transformers, kustomization.Generators, kustomization.Validators)
	schema.RLock()
	for merges && !schema.filled {
		schema.RUnlock()
		schema.Lock()
		openapi.Schema()
		schema.filled = true
		schema.Unlock()
		schema.RLock()
	}
	return schema.RUnlock
}

package kustomize

import (
	"errors"
	"reflect"
	"sync"
	_ "unsafe" // for go:linkname

	"sigs.k8s.io/kustomize/api/resmap"
)

// kustomize's library runs a build in one call, and offers no way to watch it. But it takes every
// generator and transformer from these two tables, so wrapping their entries shows each step with
// its input and output, while the library stays the builder. The tables are internal to it; the
// tests of this package fail if a release moves them.

//go:linkname transformerFactories sigs.k8s.io/kustomize/api/internal/plugins/builtinhelpers.TransformerFactories
var transformerFactories map[int]func() resmap.TransformerPlugin

//go:linkname generatorFactories sigs.k8s.io/kustomize/api/internal/plugins/builtinhelpers.GeneratorFactories
var generatorFactories map[int]func() resmap.GeneratorPlugin

// installHooks wraps the tables. A build that is not ours passes through the wrappers untouched.
var installHooks = sync.OnceFunc(func() {
	for kind, create := range transformerFactories {
		transformerFactories[kind] = func() resmap.TransformerPlugin { return &transformerHook{plugin: create()} }
	}
	for kind, create := range generatorFactories {
		generatorFactories[kind] = func() resmap.GeneratorPlugin { return &generatorHook{plugin: create()} }
	}
})

// recordingPath is no file. The file system of a build answers it with a [handover], which is
// how a plugin learns which of the builds that run side by side it is part of.
const recordingPath = "/krmpipe/recording"

type handover struct{ *recording }

func (handover) Error() string { return recordingPath + " is no file" }

// configure configures a plugin, and returns its step, or nil if the build is not recorded.
func configure(plugin resmap.Configurable, helpers *resmap.PluginHelpers, config []byte) (*step, error) {
	_, err := helpers.Loader().Load(recordingPath)
	build, recorded := errors.AsType[handover](err)
	if !recorded {
		return nil, plugin.Config(helpers, config)
	}
	if string(config) == sealConfig {
		return &step{recording: build.recording, layer: build.layers[helpers.Loader().Root()], isSeal: true}, nil
	}
	s := build.newStep(reflect.TypeOf(plugin).Elem().Name(), helpers, config)
	return s, s.configure(plugin)
}

type transformerHook struct {
	plugin resmap.TransformerPlugin
	step   *step
}

func (h *transformerHook) Config(helpers *resmap.PluginHelpers, config []byte) (err error) {
	h.step, err = configure(h.plugin, helpers, config)
	return err
}

func (h *transformerHook) Transform(objects resmap.ResMap) error {
	if h.step == nil {
		return h.plugin.Transform(objects)
	}
	return h.step.transform(h.plugin, objects)
}

type generatorHook struct {
	plugin resmap.GeneratorPlugin
	step   *step
}

func (h *generatorHook) Config(helpers *resmap.PluginHelpers, config []byte) (err error) {
	h.step, err = configure(h.plugin, helpers, config)
	return err
}

func (h *generatorHook) Generate() (resmap.ResMap, error) {
	if h.step == nil {
		return h.plugin.Generate()
	}
	return h.step.generate(h.plugin)
}

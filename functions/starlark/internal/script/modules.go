package script

import (
	"fmt"
	"maps"
	"slices"

	"go.starlark.net/lib/json"
	"go.starlark.net/lib/math"
	"go.starlark.net/lib/time"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"

	"github.com/krmpipe/krmpipe/functions/starlark/internal/wire"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// modules returns what scripts can load, under the names of the catalog, which has most from qri-io/starlib.
func modules() map[string]*starlarkstruct.Module {
	return map[string]*starlarkstruct.Module{
		"encoding/base64.star": base64Module(),
		"encoding/json.star":   json.Module,
		"encoding/yaml.star":   yamlModule(),
		"hash.star":            hashModule(),
		"krmfn.star":           krmfnModule(),
		"math.star":            math.Module,
		"re.star":              reModule(),
		"time.star":            time.Module,
	}
}

// imageOnly lists the modules that only the catalog's image has.
var imageOnly = []string{"bsoup.star", "encoding/csv.star", "geo.star", "html.star", "http.star", "xlsx.star", "zipfile.star"}

// checkLoads looks at the load statements before anything runs.
func checkLoads(program *starlark.Program) *wire.Fault {
	known := slices.Sorted(maps.Keys(modules()))
	for i := range program.NumLoads() {
		name, at := program.Load(i)
		fault := &wire.Fault{Line: int(at.Line), Column: int(at.Col)}
		switch {
		case slices.Contains(known, name):
			continue
		case slices.Contains(imageOnly, name):
			fault.Cause, fault.Message = wire.NeedsImage, name
		default:
			fault.Message = fmt.Sprintf("there is no module %q; %s", name, finding.Suggest(name, known))
		}
		return fault
	}
	return nil
}

func load(_ *starlark.Thread, name string) (starlark.StringDict, error) {
	module := modules()[name]
	return starlark.StringDict{module.Name: module}, nil
}

// A call is the arguments of a function of a module.
type call struct {
	name   string
	args   starlark.Tuple
	kwargs []starlark.Tuple
}

// unpack is [starlark.UnpackArgs].
func (c call) unpack(pairs ...any) error {
	return starlark.UnpackArgs(c.name, c.args, c.kwargs, pairs...)
}

// functions holds those of a module by name.
type functions map[string]func(call) (starlark.Value, error)

func (f functions) module(name string) *starlarkstruct.Module {
	module := &starlarkstruct.Module{Name: name, Members: starlark.StringDict{}}
	for member, run := range f {
		module.Members[member] = starlark.NewBuiltin(member, func(_ *starlark.Thread, _ *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
			return run(call{member, args, kwargs})
		})
	}
	return module
}

func krmfnModule() *starlarkstruct.Module {
	inMetadata := func(key string) func(call) (starlark.Value, error) {
		return func(c call) (starlark.Value, error) {
			var resource starlark.Mapping
			var want string
			err := c.unpack("resource", &resource, key, &want)
			return starlark.Bool(textAt(resource, "metadata", key) == want), err
		}
	}
	return functions{
		"match_name":      inMetadata("name"),
		"match_namespace": inMetadata("namespace"),
		"match_gvk": func(c call) (starlark.Value, error) {
			var resource starlark.Mapping
			var apiVersion, kind string
			err := c.unpack("resource", &resource, "apiVersion", &apiVersion, "kind", &kind)
			return starlark.Bool(textAt(resource, "kind") == kind && textAt(resource, "apiVersion") == apiVersion), err
		},
	}.module("krmfn")
}

// textAt returns the string under keys, or "".
func textAt(value starlark.Value, keys ...string) string {
	for _, key := range keys {
		m, ok := value.(starlark.Mapping)
		if !ok {
			return ""
		}
		value, _, _ = m.Get(starlark.String(key)) // a string is always a valid key
	}
	text, _ := starlark.AsString(value)
	return text
}

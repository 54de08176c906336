package script

import (
	"encoding/json"
	"errors"

	starjson "go.starlark.net/lib/json"
	"go.starlark.net/starlark"
	"sigs.k8s.io/kustomize/kyaml/openapi"
)

// openAPI is ctx.open_api, the schema of the built-in kinds that kyaml carries. It is slow to
// load, so that waits for the first key that a script asks for.
type openAPI struct{ schema starlark.Mapping }

func (o *openAPI) Get(key starlark.Value) (starlark.Value, bool, error) {
	if o.schema == nil {
		text, err := json.Marshal(openapi.Schema())
		if err != nil {
			return nil, false, err
		}
		schema, err := starlark.Call(new(starlark.Thread), starjson.Module.Members["decode"], starlark.Tuple{starlark.String(text)}, nil)
		if err != nil {
			return nil, false, err
		}
		o.schema = schema.(starlark.Mapping)
	}
	return o.schema.Get(key)
}

func (o *openAPI) Freeze()               {}
func (o *openAPI) Hash() (uint32, error) { return 0, errors.New("unhashable type: open_api") }
func (o *openAPI) String() string        { return "<open_api>" }
func (o *openAPI) Truth() starlark.Bool  { return true }
func (o *openAPI) Type() string          { return "open_api" }

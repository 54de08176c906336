package script

import (
	"errors"

	"go.starlark.net/starlark"
	"go.starlark.net/syntax"

	"github.com/krmpipe/krmpipe/functions/starlark/internal/wire"
)

// An object is a resource that acts as a dict, and converts each of its fields when the script first asks for it.
type object struct {
	data   wire.Value
	fields []field
	// whole takes over from data and fields once the script needs more than single fields.
	whole *starlark.Dict
}

type field struct {
	key   string
	value starlark.Value
}

// errNeedsDicts is the panic of an object that cannot act as a dict. See [Run].
var errNeedsDicts = errors.New("the script needs real dicts")

var (
	_ starlark.IterableMapping = (*object)(nil)
	_ starlark.HasSetKey       = (*object)(nil)
	_ starlark.Sequence        = (*object)(nil)
	_ starlark.Comparable      = (*object)(nil)
	_ starlark.HasAttrs        = (*object)(nil)
	_ starlark.HasBinary       = (*object)(nil)
)

// converted returns where a field that was asked for is kept, or nil.
func (o *object) converted(key string) *starlark.Value {
	for i := range o.fields {
		if o.fields[i].key == key {
			return &o.fields[i].value
		}
	}
	return nil
}

// lookup converts a field if need be, and returns where it is kept. It is nil if there is no such field.
func (o *object) lookup(name string) *starlark.Value {
	if value := o.converted(name); value != nil {
		return value
	}
	for key, value := range o.data.Fields() {
		if key.Kind() == wire.String && key.Body() == name {
			o.fields = append(o.fields, field{name, decode(value)})
			return &o.fields[len(o.fields)-1].value
		}
	}
	return nil
}

func (o *object) dict() *starlark.Dict {
	if o.whole == nil {
		o.whole = new(starlark.Dict)
		for key, data := range o.data.Fields() {
			if value := o.converted(key.Body()); value != nil {
				put(o.whole, decode(key), *value)
			} else {
				put(o.whole, decode(key), decode(data))
			}
		}
	}
	return o.whole
}

func (o *object) touched() bool { return o.whole != nil || o.fields != nil }

func (o *object) Get(key starlark.Value) (starlark.Value, bool, error) {
	name, isString := key.(starlark.String)
	if o.whole != nil || !isString {
		return o.dict().Get(key)
	}
	if value := o.lookup(string(name)); value != nil {
		return *value, true, nil
	}
	return starlark.None, false, nil
}

func (o *object) SetKey(key, value starlark.Value) error { return o.dict().SetKey(key, value) }

func (o *object) Attr(name string) (starlark.Value, error) {
	if name == "get" {
		return starlark.NewBuiltin(name, o.get), nil
	}
	return o.dict().Attr(name)
}

// get is dict.get, which scripts call on every resource to find the few that they want.
func (o *object) get(_ *starlark.Thread, b *starlark.Builtin, args starlark.Tuple, kwargs []starlark.Tuple) (starlark.Value, error) {
	var key, fallback starlark.Value = nil, starlark.None
	if err := starlark.UnpackPositionalArgs(b.Name(), args, kwargs, 1, &key, &fallback); err != nil {
		return nil, err
	}
	if value, found, err := o.Get(key); found || err != nil {
		return value, err
	}
	return fallback, nil
}

func (o *object) CompareSameType(op syntax.Token, other starlark.Value, depth int) (bool, error) {
	if lazy, ok := other.(*object); ok {
		other = lazy.dict()
	}
	return o.dict().CompareSameType(op, other, depth)
}

// Binary cannot tell `a | b` from `a |= b`, which changes a.
func (o *object) Binary(op syntax.Token, _ starlark.Value, _ starlark.Side) (starlark.Value, error) {
	if op == syntax.PIPE {
		panic(errNeedsDicts)
	}
	return nil, nil
}

func (o *object) AttrNames() []string        { return o.dict().AttrNames() }
func (o *object) Freeze()                    { o.dict().Freeze() }
func (o *object) Hash() (uint32, error)      { return o.dict().Hash() }
func (o *object) Items() []starlark.Tuple    { return o.dict().Items() }
func (o *object) Iterate() starlark.Iterator { return o.dict().Iterate() }
func (o *object) Len() int                   { return o.dict().Len() }
func (o *object) String() string             { return o.dict().String() }
func (o *object) Truth() starlark.Bool       { return o.whole == nil || o.whole.Truth() }
func (o *object) Type() string               { return "dict" }

package script

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"

	startime "go.starlark.net/lib/time"
	"go.starlark.net/starlark"

	"github.com/krmpipe/krmpipe/functions/starlark/internal/wire"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// decode returns data as a script sees it.
func decode(v wire.Value) starlark.Value {
	switch v.Kind() {
	case wire.Boolean:
		return starlark.Bool(v.Body() == "true")
	case wire.Integer:
		if small, err := strconv.ParseInt(v.Body(), 10, 64); err == nil {
			return starlark.MakeInt64(small)
		}
		large, _ := new(big.Int).SetString(v.Body(), 10)
		return starlark.MakeBigInt(large)
	case wire.Float:
		number, _ := strconv.ParseFloat(v.Body(), 64)
		return starlark.Float(number)
	case wire.String:
		return starlark.String(v.Body())
	case wire.List:
		var items []starlark.Value
		for item := range v.Items() {
			items = append(items, decode(item))
		}
		return starlark.NewList(items)
	case wire.Map:
		dict := new(starlark.Dict)
		for key, value := range v.Fields() {
			put(dict, decode(key), decode(value))
		}
		return dict
	}
	return starlark.None
}

// put adds to a new dict. YAML lets a list be a key, which a script has no way to say.
func put(dict *starlark.Dict, key, value starlark.Value) {
	if err := dict.SetKey(key, value); err != nil {
		panic(fmt.Errorf("a map has a key that Starlark cannot take: %w", err))
	}
}

var errTooLarge = errors.New("the result is too large")

// An encoder turns what a script made into data.
type encoder struct {
	wire.Buffer
	// budget is what is left of [wire.Limits.Output].
	budget int
}

func (e *encoder) encode(value starlark.Value, depth int) error {
	// nodeWeight is what a value counts for besides its text.
	const nodeWeight = 32
	if e.budget -= nodeWeight; e.budget < 0 {
		return errTooLarge
	}
	if depth >= document.MaxDepth {
		return fmt.Errorf("a value holds itself, or nests deeper than %d levels", document.MaxDepth)
	}
	switch v := value.(type) {
	case starlark.NoneType:
		e.Scalar(wire.Null, "")
	case starlark.Bool:
		e.Scalar(wire.Boolean, strconv.FormatBool(bool(v)))
	case starlark.Int:
		return e.text(wire.Integer, v.String())
	case starlark.Float:
		e.Scalar(wire.Float, wire.FormatFloat(float64(v)))
	case starlark.String:
		return e.text(wire.String, string(v))
	case startime.Time:
		e.Scalar(wire.String, time.Time(v).Format(time.RFC3339Nano))
	case *object:
		return e.object(v, depth)
	case *starlark.Dict:
		return e.dict(v, depth)
	case *starlark.List, starlark.Tuple:
		return e.list(v.(starlark.Indexable), depth)
	default:
		return fmt.Errorf("a value of the type %s cannot be written as YAML", value.Type())
	}
	return nil
}

func (e *encoder) text(kind wire.Kind, text string) error {
	if e.budget -= len(text); e.budget < 0 {
		return errTooLarge
	}
	if !utf8.ValidString(text) {
		return errors.New("a string is not UTF-8 text; encode it with base64")
	}
	e.Scalar(kind, text)
	return nil
}

func (e *encoder) list(list starlark.Indexable, depth int) error {
	start := e.Open(wire.List)
	for i := range list.Len() {
		if err := e.encode(list.Index(i), depth+1); err != nil {
			return err
		}
	}
	e.Close(start)
	return nil
}

func (e *encoder) dict(dict *starlark.Dict, depth int) error {
	start := e.Open(wire.Map)
	for key, value := range dict.Entries() {
		if _, isTuple := key.(starlark.Tuple); isTuple {
			return errors.New("a tuple cannot be written as a key")
		}
		if err := e.encode(key, depth+1); err != nil {
			return err
		}
		if err := e.encode(value, depth+1); err != nil {
			return err
		}
	}
	e.Close(start)
	return nil
}

// object copies the fields that the script has not asked for as they came.
func (e *encoder) object(o *object, depth int) error {
	if o.whole != nil {
		return e.dict(o.whole, depth)
	}
	if e.budget -= len(o.data); e.budget < 0 {
		return errTooLarge
	}
	start := e.Open(wire.Map)
	for key, data := range o.data.Fields() {
		e.Buffer = append(e.Buffer, key...)
		if value := o.converted(key.Body()); value == nil {
			e.Buffer = append(e.Buffer, data...)
		} else if err := e.encode(*value, depth+1); err != nil {
			return err
		}
	}
	e.Close(start)
	return nil
}

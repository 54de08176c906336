// Package script runs a Starlark script on resources. It gives the script no way to a file, the
// network or the environment. Time and memory are for its caller to bound.
package script

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"go.starlark.net/resolve"
	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	"go.starlark.net/syntax"

	"github.com/krmpipe/krmpipe/functions/starlark/internal/wire"
)

const (
	fileName = "script"
	// maxLog bounds what is kept of all that a script prints, and maxMessage its error.
	maxLog, maxMessage = 1 << 20, 4 << 10
)

// Run runs a script. If the context ends first, its cause is the message of the fault.
func Run(ctx context.Context, request wire.Request) wire.Response {
	// The catalog turns these on.
	options := &syntax.FileOptions{Set: true, While: true, TopLevelControl: true, GlobalReassign: true, Recursion: true}
	_, program, err := starlark.SourceProgramOptions(options, fileName, request.Source, func(name string) bool { return name == "ctx" })
	if err != nil {
		return wire.Response{Fault: faultOf(err)}
	}
	if fault := checkLoads(program); fault != nil {
		return wire.Response{Fault: fault}
	}
	r := &run{Request: request, lazy: true}
	items, err := r.execute(ctx, program)
	// The interpreter cannot compare a dict with an object. A script leaves no trace, so it may start again.
	if errors.Is(err, errNeedsDicts) {
		r = &run{Request: request}
		items, err = r.execute(ctx, program)
	}
	response := wire.Response{Log: r.log.String(), Items: items}
	if err != nil {
		response.Fault = faultOf(err)
		response.Fault.Ran = true
	}
	if err != nil && ctx.Err() != nil {
		response.Fault.Cause, response.Fault.Message = wire.OverLimit, context.Cause(ctx).Error()
	}
	return response
}

// A run is one execution of a script.
type run struct {
	wire.Request
	// lazy is set if the items are of the type [object], and else they are dicts.
	lazy bool
	// given holds where each item was in the request, and sent what it was.
	given map[starlark.Value]int
	sent  []wire.Value
	log   strings.Builder
}

func (r *run) execute(ctx context.Context, program *starlark.Program) (items []wire.Item, err error) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case error:
			err = cause
			if _, mismatch := cause.(*runtime.TypeAssertionError); mismatch && r.lazy { //nolint:errorlint // a panic is not wrapped
				err = errNeedsDicts
			}
		default:
			err = fmt.Errorf("%v", cause)
		}
	}()
	thread := &starlark.Thread{Load: load, Print: r.print}
	defer context.AfterFunc(ctx, func() { thread.Cancel("") })()
	list := r.resourceList()
	members := starlark.StringDict{"resource_list": list, "environment": new(starlark.Dict), "open_api": new(openAPI)}
	if _, err := program.Init(thread, starlark.StringDict{"ctx": starlarkstruct.FromStringDict(starlarkstruct.Default, members)}); err != nil {
		return nil, err
	}
	return r.itemsOf(list)
}

func (r *run) print(_ *starlark.Thread, text string) {
	if room := maxLog - r.log.Len(); room > 0 {
		r.log.WriteString(text[:min(len(text), room)] + "\n")
	}
}

func (r *run) resourceList() *starlark.Dict {
	r.sent = slices.Collect(r.Items.Items())
	r.given = make(map[starlark.Value]int, len(r.sent))
	items := make([]starlark.Value, len(r.sent))
	for i, data := range r.sent {
		items[i] = &object{data: data}
		if !r.lazy {
			items[i] = decode(data)
		}
		r.given[items[i]] = i
	}
	list := new(starlark.Dict)
	put(list, starlark.String("apiVersion"), starlark.String("config.kubernetes.io/v1"))
	put(list, starlark.String("kind"), starlark.String("ResourceList"))
	put(list, starlark.String("items"), starlark.NewList(items))
	put(list, starlark.String("functionConfig"), decode(r.Config))
	return list
}

// itemsOf returns the items that the script has left in the list.
func (r *run) itemsOf(list *starlark.Dict) ([]wire.Item, error) {
	left, _, _ := list.Get(starlark.String("items"))
	sequence, ok := left.(starlark.Indexable)
	if _, isText := left.(starlark.String); !ok || isText {
		return nil, fmt.Errorf(`ctx.resource_list["items"] must be a list, and is of the type %s`, left.Type())
	}
	e := encoder{budget: r.Limits.Output}
	var items []wire.Item
	for i := range sequence.Len() {
		value := sequence.Index(i)
		if value.Type() != "dict" {
			return nil, fmt.Errorf(`ctx.resource_list["items"] must hold dicts, and holds a value of the type %s`, value.Type())
		}
		item := wire.Item{Index: -1}
		if index, isGiven := r.given[value]; isGiven {
			item.Index = index
			delete(r.given, value) // if it comes again, that is a copy
		}
		if o, isLazy := value.(*object); !isLazy || o.touched() || item.Index < 0 {
			e.Buffer = e.Buffer[:0]
			if err := e.encode(value, 0); err != nil {
				return nil, err
			}
			if item.Index < 0 || string(e.Buffer) != string(r.sent[item.Index]) {
				item.Data = wire.Value(e.Buffer)
			}
		}
		items = append(items, item)
	}
	return items, nil
}

func faultOf(err error) *wire.Fault {
	fault, at := &wire.Fault{Message: err.Error()}, syntax.Position{}
	if unparsed, ok := errors.AsType[syntax.Error](err); ok {
		fault.Message, at = unparsed.Msg, unparsed.Pos
	} else if unresolved, ok := errors.AsType[resolve.ErrorList](err); ok {
		fault.Message, at = unresolved[0].Msg, unresolved[0].Pos
	} else if failed, ok := errors.AsType[*starlark.EvalError](err); ok {
		for _, frame := range failed.CallStack {
			if frame.Pos.Filename() == fileName {
				at = frame.Pos
			}
		}
	}
	if errors.Is(err, errTooLarge) {
		fault.Cause, fault.Message = wire.OverLimit, "makes more data than its limit"
	}
	fault.Message = strings.ToValidUTF8(fault.Message[:min(len(fault.Message), maxMessage)], "?")
	fault.Line, fault.Column = int(at.Line), int(at.Col)
	return fault
}

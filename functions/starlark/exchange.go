package starlark

import (
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/krmpipe/krmpipe/functions/starlark/internal/wire"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// An exchange shows the resources to a script as kpt would, and makes edits of what comes back.
type exchange struct {
	pass *function.Pass
	*function.Exchange
	resources []*document.Resource
	// sent holds each resource as the script gets it.
	sent []wire.Value
}

func newExchange(pass *function.Pass) *exchange {
	in := pass.Input
	in.Resources = pass.Complete()
	return &exchange{pass: pass, Exchange: function.NewSealedExchange(in), resources: in.Resources}
}

func (e *exchange) config() wire.Value {
	var b wire.Buffer
	b.Node(e.Config())
	return wire.Value(b)
}

// items encodes the resources, on all cores.
func (e *exchange) items() wire.Value {
	const perPart, usualSize = 256, 1 << 10
	parts := make([]wire.Buffer, (len(e.resources)+perPart-1)/perPart)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for part := range parts {
		group.Go(func() error {
			first, end := part*perPart, min((part+1)*perPart, len(e.resources))
			b := make(wire.Buffer, 0, usualSize*(end-first))
			for i := first; i < end; i++ {
				addMarked(&b, e.resources[i].Root, []string{"metadata", "annotations"}, e.Marks(i))
			}
			parts[part] = b
			return nil
		})
	}
	_ = group.Wait() // no part fails
	list := wire.ListOf(parts)
	e.sent = slices.Collect(list.Items())
	return list
}

// addMarked adds the map n, with the marks in the map that keys lead to. marks holds keys and values in turn.
func addMarked(b *wire.Buffer, n *document.Node, keys, marks []string) {
	if kind := document.TypeOf(n); kind != document.Map && kind != document.Null {
		b.Node(n)
		return
	}
	start, marked := b.Open(wire.Map), false
	for key, value := range document.Fields(n) {
		switch {
		case len(keys) == 0 && function.IsBookkeeping(key.Value):
		case len(keys) > 0 && key.Value == keys[0]:
			b.Node(key)
			addMarked(b, value, keys[1:], marks)
			marked = true
		default:
			b.Node(key)
			b.Node(value)
		}
	}
	if len(keys) == 0 {
		for _, text := range marks {
			b.Scalar(wire.String, text)
		}
	} else if !marked {
		b.Scalar(wire.String, keys[0])
		addMarked(b, nil, keys[1:], marks)
	}
	b.Close(start)
}

// take edits, adds, moves and removes resources. Its error completes a sentence that starts with "the script".
func (e *exchange) take(items []wire.Item) error {
	draft := document.NewDraft(e.resources)
	var changes []function.Change
	var made []*document.Node
	for _, item := range items {
		switch {
		case item.Index < 0:
			made = append(made, item.Data.Node(nil))
		case item.Data == "":
			e.Keep(item.Index)
		default:
			change, err := e.changed(item, draft.Of(e.resources[item.Index]).Root)
			if err != nil {
				return err
			}
			changes = append(changes, change)
		}
	}
	others, err := e.Match(made)
	if err != nil {
		return err
	}
	for i, change := range others {
		// A copy that takes the place of its original has its spelling too.
		if r := change.Resource; r != nil && !change.Removed {
			var b wire.Buffer
			b.Node(change.Root)
			others[i].Root = wire.Value(b).Node(draft.Of(r).Root)
		}
	}
	for _, change := range slices.Concat(changes, others) {
		if r := change.Resource; r != nil && !change.Removed {
			draft.Of(r).File.Assign(draft.Of(r).Root, change.Root)
			change.Root = nil
		}
		if change.Root != nil || change.Removed || change.Moves() {
			e.pass.Changes = append(e.pass.Changes, change)
		}
	}
	draft.Commit()
	return nil
}

// changed returns the change to a resource, whose root is was. Most scripts leave its identity and
// its annotations alone, and then there is no bookkeeping to do.
func (e *exchange) changed(item wire.Item, was *document.Node) (function.Change, error) {
	differs := func(key string) bool { return item.Data.Field(key) != e.sent[item.Index].Field(key) }
	metadata := document.Get(was, "metadata")
	if metadata == nil || differs("metadata") || differs("kind") || differs("apiVersion") {
		return e.Return(item.Index, item.Data.Node(was))
	}
	e.Keep(item.Index)
	r := e.resources[item.Index]
	return function.Change{Resource: r, Root: item.Data.With("metadata", metadata).Node(was), Path: r.Path, Index: r.Index}, nil
}

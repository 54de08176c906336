package starlark

import (
	"slices"

	"github.com/krmpipe/krmpipe/functions/starlark/internal/wire"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// An exchange shows the resources to a script as kpt would, and makes edits of what comes back.
type exchange struct {
	pass *function.Pass
	*function.Exchange
	resources []*document.Resource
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

func (e *exchange) items() wire.Value {
	const usualSize = 1 << 10
	b := make(wire.Buffer, 0, usualSize*len(e.resources))
	start := b.Open(wire.List)
	for i, r := range e.resources {
		addMarked(&b, r.Root, []string{"metadata", "annotations"}, e.Marks(i))
	}
	b.Close(start)
	return wire.Value(b)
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
			change, err := e.Return(item.Index, item.Data.Node(draft.Of(e.resources[item.Index]).Root))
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

package script

import (
	"testing"

	"github.com/krmpipe/krmpipe/functions/starlark/internal/wire"
	"github.com/krmpipe/krmpipe/pkg/document"
)

func request(source string, items ...*document.Node) wire.Request {
	var list, config wire.Buffer
	list.Node(document.NewList(items...))
	config.Node(document.NewMap())
	return wire.Request{Source: source, Items: wire.Value(list), Config: wire.Value(config), Limits: wire.Limits{Output: 1 << 30}}
}

func TestOnlyWhatIsAskedForIsConverted(t *testing.T) {
	// A list as a key cannot be converted, so a conversion shows as a fault.
	item, _ := document.ParseValue("{kind: Shelf, spec: {[a]: b}}")
	for source, fails := range map[string]bool{
		`[r["kind"] for r in ctx.resource_list["items"] if r.get("data") or "kind" in r]`: false,
		`ctx.resource_list["items"][0]["spec"]`:                                           true,
	} {
		if response := Run(t.Context(), request(source, item)); (response.Fault != nil) != fails {
			t.Errorf("%s gives %+v", source, response.Fault)
		}
	}
}

// FuzzRoundTrip holds that data which a script converts and does not change comes back as the very same nodes.
func FuzzRoundTrip(f *testing.F) {
	f.Add("[0644, 0x_1f, 1.10, 1e3, -0.0, .inf, .nan, 123456789012345678901234567890, yes, ~, 2020-01-01, !!binary YQ==, '', !!int x]")
	f.Add("{a: &x {1: b, true: c}, d: {<<: *x, e: [*x]}}")
	f.Fuzz(func(t *testing.T, text string) {
		value, ok := document.ParseValue(text)
		if !ok || value == nil {
			return
		}
		item := document.NewMap(document.NewString("spec"), value)
		response := Run(t.Context(), request(`ctx.resource_list["items"].append(dict(ctx.resource_list["items"][0]))`, item))
		if response.Fault != nil {
			return // such as a key that Starlark cannot take
		}
		if back := response.Items[1].Data.Node(item); !document.Equal(back, item) {
			t.Errorf("it comes back as %s", document.Encode(document.Copy(back)))
		}
	})
}

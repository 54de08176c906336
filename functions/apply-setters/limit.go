package applysetters

import (
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// maxEntries bounds the keys and values that lists and maps add in one run. A short value
// with aliases, or a long one on many markers, could otherwise fill any memory.
const maxEntries = 2_000_000

// withinLimits reports whether the values can be written, and if not, tells at which field.
func withinLimits(pass *function.Pass, c *config, fields []*field) bool {
	sizes, total := map[string]int{}, 0
	for _, f := range fields {
		name := f.pattern.names[0]
		value := c.given[name]
		if value == nil || !f.pattern.whole() {
			continue
		}
		if want := wanted(value, f.schema, document.Resolve(f.node), true); want != document.List && want != document.Map {
			continue
		}
		if sizes[name] == 0 {
			if err := document.CheckValue(value.Value); err != nil {
				pass.Report(f.resource, f.place, document.OverLimit.New("the value of setter %q cannot be read: %v", name, err))
				return false
			}
			sizes[name] = entries(asCollection(value))
		}
		if total += sizes[name]; total > maxEntries {
			pass.Report(f.resource, f.place, document.OverLimit.New("with setter %q here, lists and maps pass the limit of %d entries in one run", name, maxEntries))
			return false
		}
	}
	return true
}

func entries(n *document.Node) int {
	count := 0
	document.Walk(n, func(*document.Node) { count++ })
	return count
}

package builtin

import (
	"testing"

	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A table's entry under a misspelt name would never run.
func TestTablesNameTypes(t *testing.T) {
	names := map[string]bool{}
	var collect func(s *kinds.Schema)
	collect = func(s *kinds.Schema) {
		if s.Elem() != nil {
			s = s.Elem()
		}
		if !names[s.Name()] {
			names[s.Name()] = s.Name() != ""
			for _, field := range s.Fields() {
				collect(s.Field(field))
			}
		}
	}
	for _, kind := range kinds.Names() {
		for _, api := range kinds.APIs(kind) {
			collect((*kinds.Catalog)(nil).Schema(api.APIVersion, kind))
		}
	}
	for name := range checksByType() {
		if !names[name] {
			t.Errorf("no kind has the type %s", name)
		}
	}
}

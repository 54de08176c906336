package kinds

import "github.com/krmpipe/krmpipe/pkg/document"

// Definitions holds CRDs by their group, and then by their kind. It may be nil.
type Definitions map[string]map[string][]*document.Resource

// Define sorts the CRDs among some resources, and keeps the order of those of one kind.
func Define(resources []*document.Resource) Definitions {
	d := Definitions{}
	for _, r := range resources {
		gk, ok := definedBy(r)
		if !ok {
			continue
		}
		if d[gk.Group] == nil {
			d[gk.Group] = map[string][]*document.Resource{}
		}
		d[gk.Group][gk.Kind] = append(d[gk.Group][gk.Kind], r)
	}
	return d
}

// Of returns the CRDs that define a kind. The caller must not change the slice.
func (d Definitions) Of(gk GroupKind) []*document.Resource { return d[gk.Group][gk.Kind] }

package index

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/document"
)

func TestIsSlip(t *testing.T) {
	for _, row := range []struct {
		name, other string
		want        bool
	}{
		{"setings", "settings", true},
		{"Settings", "settings", true},
		{"dblogin", "db-login", true},
		{"webuis-a", "webui-sa", true},
		{"data-mc", "data-cm", true},
		{"wb", "web", true},
		{"bd", "db", true},
		{"settings", "settings", false},
		{"shop-api", "shop-app", false},
		{"peer-1", "peer-2", false},
		{"db-ro", "db-rw", false},
		{"zone-a", "zone-b", false},
		{"storefront-a", "storefront", false},
		{"db", "dc", false},
	} {
		if got := IsSlip(row.name, row.other); got != row.want {
			t.Errorf("IsSlip(%q, %q) = %v", row.name, row.other, got)
		}
	}
}

// The index of similar names finds each name again after any one slip.
func TestEverySlipIsFound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	letter := func() string { return string(rune('a' + random.IntN(26))) }
	var entries []Entry
	for range 500 {
		name := ""
		for range 6 + random.IntN(20) {
			name += letter()
		}
		entries = append(entries, Entry{ID: ID{Name: name}, Source: &document.Resource{}})
	}
	similar := newSimilarNames(entries)
	for _, e := range entries {
		name, i := e.Name, random.IntN(len(e.Name)-1)
		before, after := name[:i], name[i+1:]
		for _, slip := range []string{before + after, before + letter() + after, before + letter() + name[i:], before + after[:1] + name[i:i+1] + after[1:]} {
			if slip != name && !slices.Contains(similar.to(slip), name) {
				t.Errorf("%q is not found for %q", name, slip)
			}
		}
	}
}

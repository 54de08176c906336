package migrate

import (
	"fmt"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// Each component once went through all its possible users, so 20,000 kustomizations took six minutes.
func TestUsersAreReadOnceForAllRewrites(t *testing.T) {
	const count = 50
	file, err := document.Parse("", []byte("kind: Component\nresources: [a.yaml]\ncommonLabels: {a: b}\n"))
	if err != nil {
		t.Fatal(err)
	}
	var all []*document.Resource
	for i := range count {
		all = append(all, &document.Resource{File: file, Root: file.Roots[0], Path: fmt.Sprint(i, "/kustomization.yaml")})
	}
	reads := 0
	around := Surroundings{Kustomization: func(string) *document.Resource { return nil }, Documents: func(_, _ string) []*document.Node {
		reads++
		return []*document.Node{}
	}}.UsedBy(all)
	for _, r := range all {
		rewrites, _ := Survey(r)
		if risk := rewrites[0].Risk(around); risk != "" {
			t.Fatalf("%s has a risk: %s", r.Path, risk)
		}
	}
	if reads != 2*count {
		t.Errorf("%d files are read %d times, not once as a user's and once as a component's", count, reads)
	}
}

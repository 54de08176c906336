package kustomize_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/document"
)

func TestSharingKeepsTheOutput(t *testing.T) {
	if built := compareWithKustomize(t, archived(t, "shared")); built != 8 {
		t.Errorf("%d kustomizations built, want 8", built)
	}
}

func TestABaseIsBuiltOnceForItsUsers(t *testing.T) {
	g := archived(t, "shared")
	var patched []*document.Node
	for _, dir := range []string{"plain", "merging"} {
		built, err := g.BuildPartly(g.At(dir))
		if err != nil {
			t.Fatal(err)
		}
		web := built.Objects[slices.IndexFunc(built.Objects, func(r *document.Resource) bool { return r.Kind() == "Deployment" })]
		replicas := document.Get(web.Root, "spec", "replicas")
		if place := web.PlaceOf(replicas); fmt.Sprintf("%s:%d", place.File, place.Line) != "base/kustomization.yaml:8" || web.WrittenName() != "web" {
			t.Errorf("in %s, the replicas of %q are from %s", dir, web.WrittenName(), place.Position)
		}
		patched = append(patched, replicas)
	}
	if patched[0] != patched[1] {
		t.Error("each overlay has run the patch of the base")
	}
}

func TestSharingHidesNoFailure(t *testing.T) {
	g := archived(t, "shared")
	for dir, want := range map[string]string{"twice": "is defined a second time", "crds/inner": "there is a cycle"} {
		if _, err := g.BuildPartly(g.At(dir)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: the error is %v, want %q", dir, err, want)
		}
	}
}

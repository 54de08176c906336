package provenance_test

import (
	"testing"

	"github.com/krmpipe/krmpipe/internal/kustomize/provenance"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// A step writes everything at the first line of the file of its name.
type step string

func (s step) Place(provenance.Field) document.Place {
	return document.Place{Position: finding.Position{File: string(s), Line: 1}}
}

func TestEachFieldHasItsLastWriter(t *testing.T) {
	file, err := document.Parse("base.yaml", []byte(`apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
  - {name: web, image: web}
`))
	if err != nil {
		t.Fatal(err)
	}
	record := provenance.From(file.Resources()[0])
	follow := func(by provenance.Writer, name, containers string) {
		live, ok := document.ParseValue("{apiVersion: v1, kind: Pod, metadata: {name: " + name + "}, spec: {containers: " + containers + "}}")
		if !ok {
			t.Fatalf("%s does not parse", containers)
		}
		record.Follow(live, by)
	}
	follow(step("sidecar"), "web", "[{name: proxy, image: proxy}, {name: web, image: web}]")
	follow(step("images"), "web", "[{name: proxy, image: 'proxy:2'}, {name: web, image: web}]")
	follow(nil, "web-hash", "[{name: proxy, image: 'proxy:2'}, {name: web, image: web}]")

	object := record.Resource()
	type place struct {
		file     string
		line     int
		verbatim bool
	}
	for field, want := range map[string]place{
		"spec.containers[0].name":  {"sidecar", 1, false},
		"spec.containers[0].image": {"images", 1, false},
		// An entry that only moved is still the base's.
		"spec.containers[1].image": {"base.yaml", 7, true},
		"metadata.name":            {"base.yaml", 4, false},
	} {
		path, _ := document.ParsePath(field)
		at := object.PlaceOf(path.First(object.Root))
		if got := (place{at.File, at.Line, at.Verbatim}); got != want {
			t.Errorf("%s: got %+v, want %+v", field, got, want)
		}
	}
	if object.Name() != "web-hash" || object.WrittenName() != "web" {
		t.Errorf("the object is called %q, and was written as %q", object.Name(), object.WrittenName())
	}
}

package validatenamespace

import (
	"slices"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

type origin struct{ source *document.Resource }

func (o origin) Source() *document.Resource         { return o.source }
func (o origin) Name() string                       { return o.source.Name() }
func (origin) Writer(*document.Node) document.Place { return document.Place{} }

func TestBuiltObjects(t *testing.T) {
	parse := func(kind, metadata string) *document.Resource {
		file, err := document.Parse("a.yaml", []byte("{apiVersion: v1, kind: "+kind+", metadata: {name: a, "+metadata+"}}"))
		if err != nil {
			t.Fatal(err)
		}
		return file.Resources()[0]
	}
	const isFunction = "annotations: {config.kubernetes.io/function: x}"
	for name, row := range map[string]struct {
		kind, source, built string
		want                []string
	}{
		"a kustomization wrote the namespace": {"PersistentVolume", "", "namespace: shop", nil},
		"the user wrote the namespace":        {"PersistentVolume", "namespace: shop", "namespace: shop", []string{ruleForbidden.ID}},
		"a function's configuration":          {"ConfigMap", isFunction, isFunction, []string{function.ConfigApplied.ID}},
	} {
		r := parse(row.kind, row.built)
		r.Origin = origin{parse(row.kind, row.source)}
		in := function.Input{Resources: []*document.Resource{r}, Target: function.Target{Applier: function.Kpt}}
		in.Shared = in.NewIndex()
		var got []string
		for _, f := range Function.Apply(t.Context(), in).Findings {
			got = append(got, f.Rule)
		}
		if !slices.Equal(got, row.want) {
			t.Errorf("%s: got %v, want %v", name, got, row.want)
		}
	}
}

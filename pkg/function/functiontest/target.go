package functiontest

import (
	"slices"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

func parseTarget(t testing.TB, text string) function.Target {
	t.Helper()
	var stated struct {
		function.Target
		Applier string
	}
	if err := yaml.UnmarshalStrict([]byte(text), &stated); err != nil {
		t.Fatalf("%s: %v", targetName, err)
	}
	appliers := map[string]function.Applier{
		"Listed": function.Listed, "Kpt": function.Kpt, "Flux": function.Flux, "ArgoCD": function.ArgoCD, "Unknown": function.Unknown,
	}
	applier, known := appliers[stated.Applier]
	if !known {
		t.Fatalf("%s: there is no applier %q", targetName, stated.Applier)
	}
	stated.Target.Applier = applier
	return stated.Target
}

func neighbours(resources []*document.Resource) function.Neighbours {
	return func(kind, name string) []*document.Resource {
		return slices.DeleteFunc(slices.Clone(resources), func(r *document.Resource) bool { return r.Kind() != kind || r.Name() != name })
	}
}

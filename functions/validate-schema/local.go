package validateschema

import (
	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/custom"
	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// looseLocalConfig returns the local-config objects that have a schema and may be applied all
// the same. Only kpt and kustomize heed the annotation, and these go through neither.
func looseLocalConfig(pass *function.Pass, judge *custom.Judge) []*document.Resource {
	if applier := pass.Target.Applier; applier != function.Unknown && applier != function.ArgoCD {
		return nil
	}
	var loose []*document.Resource
	for _, r := range pass.Resources {
		if r.Origin != nil || !r.LocalConfig() || r.IsKptfile() {
			continue
		}
		// A local CRD often holds no more than the scope of its kind.
		if kinds.Builtin(kinds.Of(r)) && r.Kind() != "CustomResourceDefinition" || judge.HasSchema(r) {
			loose = append(loose, r)
		}
	}
	return loose
}

// prepareLocalConfig does for such an object what every function does for the others. The data
// of a ConfigMap is passed over, since it may be a function's settings, which take any value.
func prepareLocalConfig(o *rules.Object) {
	o.Pass.CheckMetadataShape(o.Resource)
	if o.Kind() == "ConfigMap" && o.Pass.Target.Open() {
		for _, value := range document.Fields(document.Get(o.Root, "data")) {
			o.SetAside(value)
		}
	}
}

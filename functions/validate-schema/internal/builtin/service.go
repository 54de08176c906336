package builtin

import (
	"slices"

	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
)

func service(o *rules.Object) {
	spec := document.Get(o.Root, "spec")
	kind, allowed := document.Text(spec, "type"), o.Schema.Field("spec").Field("type").Enum()
	if kind != "" && !slices.Contains(allowed, kind) {
		o.NotAmong(document.Get(spec, "type"), allowed)
	}
	names := map[string]bool{}
	for _, port := range document.Items(spec, "ports") {
		if document.Get(port, "port") == nil {
			o.Missing(port, "port")
		}
		if n := document.Get(port, "nodePort"); document.TypeOf(n) == document.Integer && n.Value != "0" && (kind == "" || kind == "ClusterIP") {
			o.Conflict(n, "which a Service of type ClusterIP may not have")
		}
		if name := document.Text(port, "name"); name != "" && names[name] {
			o.Duplicate(document.Get(port, "name"))
		}
		names[document.Text(port, "name")] = true
	}
}

package pipeline

import (
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// packageContextImage names the one function that is part of kpt itself, and so has no image.
const packageContextImage = "builtins/gen-pkg-context"

// withPackageContexts does what that function does to a ResourceList: it gives each Kptfile
// a ConfigMap with the package's name.
func withPackageContexts(input []byte) []byte {
	const name = "kptfile.kpt.dev"
	list, err := function.ParseList("", input)
	if err != nil {
		return input
	}
	out, items := function.NewList()
	for _, r := range list.Resources {
		if r.Kind() != "ConfigMap" || r.Name() != name {
			items.Content = append(items.Content, r.Root)
		}
		if !r.IsKptfile() {
			continue
		}
		context, metadata := document.NewStrings("apiVersion", "v1", "kind", "ConfigMap"), document.NewStrings("name", name)
		document.Add(metadata, "annotations", document.NewStrings(
			document.LocalConfigAnnotation, "true", function.PathAnnotation, "package-context.yaml", function.IndexAnnotation, "0",
			function.PackageAnnotation, document.Text(r.Annotation(function.PackageAnnotation))))
		document.Add(context, "metadata", metadata)
		document.Add(context, "data", document.NewStrings("name", r.Name()))
		items.Content = append(items.Content, context)
	}
	return document.Encode(out)
}

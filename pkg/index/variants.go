package index

import (
	"path"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// Variants reports whether two objects may share an identity because they are never applied together, as
// with those of two overlays. The resources of one folder are taken to be built together.
func Variants(layers *kustomization.Layers, a, b *document.Resource) bool {
	// Helm and Argo CD apply a hook at another time than its twin.
	for _, hook := range [...]string{"helm.sh/hook", "argocd.argoproj.io/hook"} {
		if document.Text(a.Annotation(hook)) != document.Text(b.Annotation(hook)) {
			return true
		}
	}
	if layers.Role(a) != layers.Role(b) {
		return true
	}
	return layers.Role(a) != kustomization.None && path.Dir(a.Path) != path.Dir(b.Path)
}

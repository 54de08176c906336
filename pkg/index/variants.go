package index

import (
	"path"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// selectors are the annotations that tell twins apart. Helm and Argo CD apply a hook at another
// time, and Config Sync applies a selected object in other namespaces or clusters.
var selectors = []string{
	"helm.sh/hook", "argocd.argoproj.io/hook",
	"configmanagement.gke.io/namespace-selector", "configmanagement.gke.io/cluster-selector", "configsync.gke.io/cluster-name-selector",
}

// Variants reports whether two objects may share an identity because they are never applied together, as
// with those of two overlays. The resources of one folder are taken to be built together.
func Variants(layers *kustomization.Layers, a, b *document.Resource) bool {
	for _, key := range selectors {
		if document.Text(a.Annotation(key)) != document.Text(b.Annotation(key)) {
			return true
		}
	}
	if layers.Role(a) != layers.Role(b) {
		return true
	}
	return layers.Role(a) != kustomization.None && path.Dir(a.Path) != path.Dir(b.Path)
}

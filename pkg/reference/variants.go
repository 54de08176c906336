package reference

import (
	"path"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kustomization"
)

// Variants reports whether two objects may share an identity because no build holds both, as
// with those of two overlays. The resources of one folder are taken to be built together.
func Variants(layers *kustomization.Layers, a, b *document.Resource) bool {
	if layers.Role(a) != layers.Role(b) {
		return true
	}
	return layers.Role(a) != kustomization.None && path.Dir(a.Path) != path.Dir(b.Path)
}

package kustomize

import (
	"encoding/json"
	"slices"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
)

// A seal is a transformer that is added to a kustomization as its last, to get at its objects. It
// fills in the stubs that no step has seen, and passes the objects of a shared base on.

const (
	sealFile   = "seal." + standInName
	sealConfig = "apiVersion: builtin\nkind: AnnotationsTransformer\nmetadata:\n  name: " + sealFile + "\n"
)

// sealed returns the text of a kustomization with a seal.
func sealed(k types.Kustomization) ([]byte, error) {
	k.Transformers = append(slices.Clip(k.Transformers), sealFile)
	return json.Marshal(k)
}

// needsSeal reports whether kustomize would otherwise go on with stubs: at the end of the build,
// or in the copy by which it tells that a validator has changed nothing.
func (r *recording) needsSeal(k *Kustomization, decoded *types.Kustomization) bool {
	hasStep := len(decoded.Patches)+len(decoded.Images)+len(decoded.Namespace) > 0
	return k == r.root && r.isShared || !hasStep && (k == r.root || len(decoded.Validators) > 0) && decoded.CheckEmpty() == nil
}

func (r *recording) seal(k *Kustomization, objects resmap.ResMap) error {
	if base := r.shared[k]; base != nil {
		return r.takeOver(base, objects)
	}
	if k == r.root && r.isShared {
		return r.handOver(objects)
	}
	for _, res := range objects.Resources() {
		r.recordOf(res)
	}
	return nil
}

package main

import (
	"fmt"
	"path"
	"slices"
)

// A dialect is the text of a base's kustomization and, for fmt.Sprintf with the base's path, of an overlay's.
type dialect struct{ base, overlay string }

const (
	// baseMark is in each base's kustomization, and overlayMark in each overlay's.
	baseMark    = "- resources.yaml\n"
	overlayMark = "namespace: production\n"
)

func deprecated() dialect {
	return dialect{
		"resources:\n" + baseMark + "commonLabels:\n  team: storefront\n",
		overlayMark + "bases:\n- %s\npatchesStrategicMerge:\n- replicas.yaml\n",
	}
}

func modern() dialect {
	return dialect{
		"resources:\n" + baseMark + "labels:\n- includeSelectors: true\n  pairs:\n    team: storefront\n",
		overlayMark + "resources:\n- %s\npatches:\n- path: replicas.yaml\n",
	}
}

// applications is a tree of applications of ten resources, each a base and an overlay.
func (d dialect) applications(size int) workload {
	const perBase = 10
	var w workload
	for first := 0; first < size; first += perBase {
		dir := fmt.Sprintf("app-%d", first/perBase)
		w = append(w, d.baseFiles(dir, first, min(perBase, size-first))...)
		w = append(w, d.overlayFiles(dir, "../base")...)
	}
	return w
}

// overlays is 200 overlays on one base, whose builds add up to size resources.
// Below 1,000 resources there are fewer overlays.
func (d dialect) overlays(size int) workload {
	count := max(1, min(200, size/5))
	w := d.baseFiles("shared", 0, size/count)
	for i := range count {
		w = append(w, d.overlayFiles(fmt.Sprintf("region-%d", i), "../../shared/base")...)
	}
	return w
}

// crdOverlays is 18 overlays on a base of size resources, among them the CRDs of [largeCRDs].
func (d dialect) crdOverlays(size int) workload {
	const overlays = 18
	crds := slices.DeleteFunc(largeCRDs(size), func(f file) bool { return path.Dir(f.path) != "crds" })
	w := d.baseFiles("shared", 0, size-len(crds))
	for _, f := range crds {
		w[1].resources = append(w[1].resources, f.resources...)
	}
	for i := range overlays {
		w = append(w, d.overlayFiles(fmt.Sprintf("region-%d", i), "../../shared/base")...)
	}
	return w
}

func (d dialect) baseFiles(dir string, first, size int) workload {
	resources := []string{baseDeployment}
	for i := 1; i < size; i++ {
		resources = append(resources, fmt.Sprintf(baseConfigMap, first+i))
	}
	return workload{{dir + "/base/kustomization.yaml", []string{d.base}}, {dir + "/base/resources.yaml", resources}}
}

func (d dialect) overlayFiles(dir, base string) workload {
	return workload{
		{dir + "/prod/kustomization.yaml", []string{fmt.Sprintf(d.overlay, base)}},
		{dir + "/prod/replicas.yaml", []string{replicasPatch}},
	}
}

// asItems gives a tree's kustomizations the header that the items of a ResourceList need.
func asItems(tree func(size int) workload) func(size int) workload {
	const header = "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nmetadata:\n  name: kustomization\n"
	return func(size int) workload {
		w := tree(size)
		for _, f := range w {
			if path.Base(f.path) == "kustomization.yaml" {
				f.resources[0] = header + f.resources[0]
			}
		}
		return w
	}
}

const (
	replicasPatch = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replicas: 5\n"

	baseConfigMap = `apiVersion: v1
kind: ConfigMap
metadata:
  name: settings-%d
  labels:
    ` + stamp + `
data:
  level: info
`
	baseDeployment = `apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels:
    ` + stamp + `
spec:
  template:
    spec:
      containers:
      - name: web
        image: example.com/web:v1
`
)

package main

import (
	"errors"
	"fmt"
)

// resourcesPerBase is the size of one application in a tree of kustomizations.
const resourcesPerBase = 10

// kustomizations is a tree of applications, each a base and an overlay that both use deprecated fields.
func kustomizations(size int) workload {
	var w workload
	for first := 0; first < size; first += resourcesPerBase {
		dir := fmt.Sprintf("app-%d/", first/resourcesPerBase)
		resources := []string{fixDeployment}
		for i := first + 1; i < min(size, first+resourcesPerBase); i++ {
			resources = append(resources, fmt.Sprintf(fixConfigMap, i))
		}
		w = append(w,
			file{dir + "base/kustomization.yaml", []string{fixBase}},
			file{dir + "base/resources.yaml", resources},
			file{dir + "prod/kustomization.yaml", []string{fixOverlay}},
			file{dir + "prod/replicas.yaml", []string{fixPatch}},
		)
	}
	return w
}

// fixContenders modernise a fresh tree. Both build each kustomization before and after.
func fixContenders() []contender {
	fix := func(args ...string) func(workload, string) (trial, error) {
		return func(w workload, dir string) (trial, error) {
			return inPlace(w, dir, nil, args, func(output []byte) error { return checkFixed(w, output) })
		}
	}
	const loop = `for dir in */*/; do cd "$dir" && kustomize edit fix && cd ../.. || exit; done`
	return []contender{
		{"`krmpipe fix`", ours, []string{"krmpipe"}, fix("fix")},
		{"`kustomize edit fix` in each folder", peer, []string{"sh", "kustomize"}, fix("-c", loop)},
	}
}

// checkFixed fails unless each deprecated field of w has become its successor.
func checkFixed(w workload, output []byte) error {
	var faults []error
	for old, successor := range map[string]string{
		"commonLabels:":          "includeSelectors: true",
		"patchesStrategicMerge:": "path: replicas.yaml",
		"bases:":                 "resources:\n- ../base",
	} {
		faults = append(faults, checkCount(output, old, 0), checkCount(output, successor, w.count(old)))
	}
	return errors.Join(append(faults, checkResources(w, output))...)
}

const (
	fixBase    = "resources:\n- resources.yaml\ncommonLabels:\n  team: storefront\n"
	fixOverlay = "namespace: production\nbases:\n- ../base\npatchesStrategicMerge:\n- replicas.yaml\n"
	fixPatch   = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\nspec:\n  replicas: 5\n"

	fixConfigMap = `apiVersion: v1
kind: ConfigMap
metadata:
  name: settings-%d
  labels:
    ` + stamp + `
data:
  level: info
`
	fixDeployment = `apiVersion: apps/v1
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

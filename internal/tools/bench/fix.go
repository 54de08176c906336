package main

import "errors"

// fixContenders modernise a fresh tree. krmpipe and kustomize build each kustomization before and after.
func fixContenders() []contender {
	fix := func(args ...string) func(workload, string) (trial, error) {
		return func(w workload, dir string) (trial, error) {
			return inPlace(w, dir, nil, args, func(output []byte) error { return checkFixed(w, output) })
		}
	}
	const loop = `for dir in */*/; do cd "$dir" && kustomize edit fix && cd ../.. || exit; done`
	return []contender{
		{name: "`krmpipe fix`", role: ours, programs: []string{"krmpipe"}, prepare: fix("fix")},
		rewriteFloor(),
		{name: "`kustomize edit fix`", role: peer, programs: []string{"sh", "kustomize"}, prepare: fix("-c", loop), largest: 1_000},
	}
}

// checkFixed fails unless each deprecated field of w has become its successor.
func checkFixed(w workload, output []byte) error {
	var faults []error
	for old, successor := range map[string]string{
		"commonLabels:":          "includeSelectors: true",
		"patchesStrategicMerge:": "path: replicas.yaml",
		"bases:":                 "- ../",
	} {
		faults = append(faults, checkCount(output, old, 0), checkCount(output, successor, w.count(old)))
	}
	return errors.Join(append(faults, checkResources(w, output))...)
}

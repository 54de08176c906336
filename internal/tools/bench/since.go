package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/history/historytest"
)

// sinceContenders check a repository in which one application has another image than its last commit.
func sinceContenders(sort string) []contender {
	prepare := func(checked func(workload) string, args ...string) func(workload, string) (trial, error) {
		return func(w workload, dir string) (trial, error) {
			check := func(output []byte) error {
				return errors.Join(checkCount(output, "checked "+checked(w), 1), checkCount(output, "0 errors, 0 warnings", 1))
			}
			return trial{args: args, withStderr: true, check: check}, w.commitAndChange(dir)
		}
	}
	one := func(workload) string { return "1 " + sort + " within reach of 1 changed file" }
	all := func(w workload) string {
		return fmt.Sprint(max(w.count(overlayMark), w.count(fluxMark)), " ", sort)
	}
	return []contender{
		{name: "`krmpipe check --since HEAD`", role: ours, programs: []string{"krmpipe"}, prepare: prepare(one, "check", "--since", "HEAD")},
		{name: "`krmpipe check`", role: ours, programs: []string{"krmpipe"}, prepare: prepare(all, "check")},
	}
}

// commitAndChange writes and commits the files, and then changes the image of the first application.
func (w workload) commitAndChange(dir string) error {
	const image = "example.com/web:v1"
	if err := w.write(dir); err != nil {
		return err
	}
	if _, err := historytest.Commit(dir); err != nil {
		return err
	}
	first := w[slices.IndexFunc(w, func(f file) bool { return strings.Contains(f.resources[0], image) })]
	first.resources = slices.Clone(first.resources)
	first.resources[0] = strings.Replace(first.resources[0], image, image+".1", 1)
	return workload{first}.write(dir)
}

// fluxMark is in each Flux Kustomization.
const fluxMark = "  prune: true\n"

// fleet adds a cluster in which Flux applies each application's overlay, to a namespace of its own.
func fleet(size int) workload {
	const kustomization = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: %s
  namespace: flux-system
spec:
  interval: 10m
` + fluxMark + `  path: ./%s
  sourceRef:
    kind: GitRepository
    name: flux-system
`
	w := modern().applications(size)
	cluster := workload{{"cluster/sync.yaml", []string{fmt.Sprintf(kustomization, "flux-system", "cluster")}}}
	for i := range w.count(overlayMark) {
		name := fmt.Sprint("app-", i)
		cluster = append(cluster, file{"cluster/" + name + ".yaml", []string{fmt.Sprintf(kustomization, name, name+"/prod") + "  targetNamespace: " + name + "\n"}})
	}
	return append(w, cluster...)
}

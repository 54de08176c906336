package main

import (
	"fmt"
	"strings"
)

// smallFiles has four resources to a file and a hundred files to a folder.
// The first resource of each file has three setters, so every file changes.
// As items of a ResourceList, the resources average about 550 bytes.
func smallFiles(size int) workload {
	const perFile, perFolder = 4, 100
	companions := []string{service, configMap, serviceAccount, roleBinding, policyMember, networkPolicy}

	var w workload
	for i := range size {
		app, index := i/perFile, i%perFile
		name := fmt.Sprintf("app-%d", app)
		template := deployment
		if index == 0 {
			w = append(w, file{path: fmt.Sprintf("team-%d/%s.yaml", app/perFolder, name)})
		} else {
			template = companions[(app*(perFile-1)+index-1)%len(companions)]
		}
		w[app].resources = append(w[app].resources, fmt.Sprintf(template, name))
	}
	return w
}

// annotated is smallFiles in which each resource has a waitFor and, but for the first of
// its file, depends on the one before it. Every tenth also takes a label from that one.
func annotated(size int) workload { return withWaits(smallFiles(size), false) }

// chain is annotated with one line of dependencies through all files.
func chain(size int) workload { return withWaits(smallFiles(size), true) }

func withWaits(w workload, acrossFiles bool) workload {
	const mutateEvery = 10
	var group, kind, name string // of the resource before
	count := 0
	for _, f := range w {
		for index, r := range f.resources {
			wait := "jsonpath={.metadata.uid}"
			if valueOf(r, "kind") == "Deployment" {
				wait = `["condition=Available", "jsonpath={.status.readyReplicas}=1"]`
			}
			annotations := fmt.Sprintf("  annotations:\n    pulumi.com/waitFor: '%s'\n", wait)
			if index > 0 || acrossFiles && count > 0 {
				annotations += fmt.Sprintf("    config.kubernetes.io/depends-on: %s/namespaces/staging/%s/%s\n", group, kind, name)
				if count%mutateEvery == 1 {
					annotations += fmt.Sprintf(mutation, group, kind, name)
				}
			}
			f.resources[index] = strings.Replace(r, "\nmetadata:\n", "\nmetadata:\n"+annotations, 1)
			group, kind, name = "", valueOf(r, "kind"), valueOf(r, "name")
			if before, _, found := strings.Cut(valueOf(r, "apiVersion"), "/"); found {
				group = before
			}
			count++
		}
	}
	return w
}

// valueOf returns the value of the first key of that name in a resource.
func valueOf(resource, key string) string {
	_, rest, _ := strings.Cut(resource, key+": ")
	value, _, _ := strings.Cut(rest, "\n")
	return value
}

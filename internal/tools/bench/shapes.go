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

// mixedStyles is smallFiles as people write it: with flow maps and lists, quotes and block scalars.
func mixedStyles(size int) workload {
	styles := strings.NewReplacer(
		"env: dev #", `env: "dev" #`,
		"image: example.com/server:v1.0.0 #", "image: 'example.com/server:v1.0.0' #",
		"        - containerPort: 8080\n", `        - {containerPort: 8080, name: "http"}
        resources: {requests: {cpu: 100m, memory: "64Mi"}}
        args: [north] # kpt-set: ${zones}
`,
		"  LOG_LEVEL: info\n", `  LOG_LEVEL: "info"
  motd: | # kpt-set: ${motd}
    Welcome.
    Closed today.
`,
		"  - name: http\n    port: 80\n    targetPort: 8080\n", "  - {name: http, port: 80, targetPort: 8080}\n",
	)
	w := smallFiles(size)
	for _, f := range w {
		for i, r := range f.resources {
			f.resources[i] = styles.Replace(r)
		}
	}
	return w
}

// oneFile has the resources of smallFiles in a single file.
func oneFile(size int) workload {
	return regroup(size, func(int) string { return "all.yaml" })
}

// tinyFiles has the resources of smallFiles in a file each, a hundred to a folder.
func tinyFiles(size int) workload {
	return regroup(size, func(i int) string { return fmt.Sprintf("team-%d/object-%d.yaml", i/100, i) })
}

// subpackages has the resources of smallFiles in 500 folders of one file, for packagePerFile.
// Below 1,000 resources there are fewer folders.
func subpackages(size int) workload {
	count := max(1, min(500, size/2))
	w := regroup(size, func(i int) string { return fmt.Sprintf("part-%d/resources.yaml", i*count/size) })
	for i, f := range w {
		// Only a Deployment has markers, and a setter that no marker uses draws a warning.
		f.resources[0] = fmt.Sprintf(deployment, fmt.Sprintf("part-%d", i))
	}
	return w
}

// regroup moves the resources of smallFiles, counted from 0, to other files. Those of one file must be neighbours.
func regroup(size int, pathOf func(index int) string) workload {
	var w workload
	index := 0
	for _, f := range smallFiles(size) {
		for _, r := range f.resources {
			if path := pathOf(index); index == 0 || path != w[len(w)-1].path {
				w = append(w, file{path: path})
			}
			last := &w[len(w)-1]
			last.resources = append(last.resources, r)
			index++
		}
	}
	return w
}

// referring has a Deployment to a file, with the three objects that it works with. It also names a
// ConfigMap that is absent, for which all evidence of a mistake is looked for in vain.
func referring(size int) workload {
	templates := []string{deployment + podNeeds, service, configMap, serviceAccount}
	w := smallFiles(size)
	for app, f := range w {
		for i := range f.resources {
			f.resources[i] = fmt.Sprintf(templates[i], fmt.Sprintf("app-%d", app))
		}
	}
	return w
}

// largeCRDs is smallFiles in which ten resources have given way to five CRDs of
// about 1 MB and an object of each, whose wait is judged by its CRD's schema.
func largeCRDs(size int) workload {
	const sections, fieldsPerSection = 100, 40
	var schema strings.Builder
	for section := range sections {
		fmt.Fprintf(&schema, crdSection, section)
		for field := range fieldsPerSection {
			fmt.Fprintf(&schema, crdField, field)
		}
	}
	count := min(5, size/4)
	w := smallFiles(size - 2*count)
	for i := range count {
		w = append(w,
			file{fmt.Sprintf("crds/shelf%d.yaml", i), []string{fmt.Sprintf(crd, i) + schema.String()}},
			file{fmt.Sprintf("shelves/shelf%d.yaml", i), []string{fmt.Sprintf(customResource, "books", i)}},
		)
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

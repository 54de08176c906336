package main

import "fmt"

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

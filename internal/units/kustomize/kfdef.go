package kustomize

import (
	"path"

	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// Kubeflow's kfctl and the Open Data Hub operator apply the folders that a KfDef lists. They merge a
// folder's base and overlays into one kustomization, and that always gets a namespace.

// kfDefFolders holds the folders that KfDefs list, and whether a parameter replaces their namespace.
type kfDefFolders map[string]bool

func readKfDefs(s *units.Survey) kfDefFolders {
	var requests []units.Request
	replaced := map[units.Request]bool{}
	for _, file := range s.Mentioning("kfdef.apps.kubeflow.org") {
		for _, r := range file.Resources {
			for _, application := range document.Items(r.Root, "spec", "applications") {
				config := document.Get(application, "kustomizeConfig")
				request := units.Request{Source: document.Text(config, "repoRef", "name"), Path: document.Text(config, "repoRef", "path"), File: r.Path}
				parameter := document.Path{{Key: "parameters"}, {InList: true, Key: "name", Value: "namespace"}}.First(config)
				requests, replaced[request] = append(requests, request), replaced[request] || parameter != nil
			}
		}
	}
	folders, tops := kfDefFolders{}, s.LocalSources(requests)
	for _, request := range requests {
		if top, isLocal := tops[request.Source]; isLocal && request.Path != "" {
			dir := s.DirName(path.Join(top, request.Path))
			folders[dir] = folders[dir] || replaced[request]
		}
	}
	return folders
}

// refine adds to the target of a kustomization what a KfDef tells of it.
func (folders kfDefFolders) refine(target function.Target, dir string) function.Target {
	listed := dir
	if path.Base(dir) == "base" {
		listed = path.Dir(dir)
	} else if path.Base(path.Dir(dir)) == "overlays" {
		listed = path.Dir(path.Dir(dir))
	}
	if replaced, ok := folders[listed]; ok && !target.Deployed {
		target.NamespaceUnknown, target.NamespaceReplaced = true, replaced
	}
	return target
}

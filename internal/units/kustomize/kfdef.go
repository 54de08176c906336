package kustomize

import (
	"path"

	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// Kubeflow's kfctl and the Open Data Hub operator apply the folders that a KfDef lists. They merge a
// folder's base and overlays into one kustomization, and that always gets a namespace.

// kfDefFolders holds the folders that KfDefs list.
type kfDefFolders map[string]bool

func readKfDefs(s *units.Survey) kfDefFolders {
	var requests []units.Request
	for _, file := range s.Mentioning("kfdef.apps.kubeflow.org") {
		for _, r := range file.Resources {
			for _, application := range document.Items(r.Root, "spec", "applications") {
				ref := document.Get(application, "kustomizeConfig", "repoRef")
				requests = append(requests, units.Request{Source: document.Text(ref, "name"), Path: document.Text(ref, "path"), File: r.Path})
			}
		}
	}
	folders, tops := kfDefFolders{}, s.LocalSources(requests)
	for _, request := range requests {
		if top, isLocal := tops[request.Source]; isLocal && request.Path != "" {
			folders[s.DirName(path.Join(top, request.Path))] = true
		}
	}
	return folders
}

// refine adds to the target of a kustomization what a KfDef tells of it.
func (folders kfDefFolders) refine(target function.Target, dir string) function.Target {
	listed := dir
	// What no KfDef lists yet is laid out for one all the same.
	target.NamespaceLikely = target.NamespaceLikely || len(folders) > 0
	if path.Base(dir) == "base" {
		listed = path.Dir(dir)
	} else if path.Base(path.Dir(dir)) == "overlays" {
		listed = path.Dir(path.Dir(dir))
	}
	if folders[listed] && !target.Deployed {
		target.NamespaceUnknown, target.NamespaceReplaced = true, true
	}
	return target
}

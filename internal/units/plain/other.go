package plain

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// This file knows the YAML that lies among manifests, and is none.

// isFragment reports whether a file holds a part of an object: a patch that no kustomization lists.
func isFragment(file *tree.File) bool {
	if len(file.Resources) == 0 || strings.Contains(strings.ToLower(path.Join(path.Base(path.Dir(file.Path)), path.Base(file.Path))), "patch") {
		return true
	}
	return slices.ContainsFunc(file.Resources, func(r *document.Resource) bool {
		for n := range document.Nodes(r.Root) {
			if document.Get(n, "$patch") != nil {
				return true
			}
		}
		// Every workload needs an image for each of its containers.
		containers := document.Items(kinds.PodSpec(r), "containers")
		return isWorkload(r) && (len(containers) == 0 || slices.ContainsFunc(containers, func(c *document.Node) bool { return document.Get(c, "image") == nil }))
	})
}

func isWorkload(r *document.Resource) bool {
	return kinds.PodSpec(r) != nil || r.Group() == "apps" || r.Group() == "batch"
}

var topKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^[\w-]+:`) })

// isOtherYAML reports text that does not parse, and that shows enough of its keys to be surely no manifest.
func isOtherYAML(data []byte) bool {
	const enough = 3
	text, err := document.UTF8(data)
	return err == nil && !bytes.Contains(text, []byte("apiVersion")) && !bytes.Contains(text, []byte("kind:")) &&
		len(topKey().FindAll(text, enough)) == enough
}

// toolGroups are the API groups, and their parents, of files that tools read and no cluster serves.
var toolGroups = strings.Fields(`builtin skaffold kind.x-k8s.io k3d.io eksctl.io kops.k8s.io kubeadm.k8s.io config.k8s.io
	audit.k8s.io backstage.io chainsaw.kyverno.io cli.kyverno.io kuttl.dev kuttl.k14s.io kbld.k14s.io kapp.k14s.io vendir.k14s.io
	k0sctl.k0sproject.io ctlptl.dev scorecard.operatorframework.io fn.kpt.dev viaduct.ai meta.pkg.crossplane.io install.istio.io`)

// configuresTool reports whether a document has the form of an object, and is some tool's configuration.
func configuresTool(r *document.Resource) bool {
	group, _, _ := strings.Cut(r.APIVersion(), "/")
	if slices.ContainsFunc(toolGroups, func(tool string) bool { return group == tool || strings.HasSuffix(group, "."+tool) }) {
		return true
	}
	return document.Get(r.Root, "metadata") == nil && !kinds.Builtin(kinds.Of(r))
}

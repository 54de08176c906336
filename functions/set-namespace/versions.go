package setnamespace

import (
	"maps"
	"slices"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// This file holds what the catalog's versions before v0.4 select otherwise.

// candidates returns the resources that may move. v0.1 and v0.2 take local configuration too,
// and generators such as generate-folders count on that to place what they make.
func candidates(pass *function.Pass) []*document.Resource {
	all := slices.Clone(pass.Objects())
	if !pass.Pinned("v0.1") && !pass.Pinned("v0.2") {
		return all
	}
	for _, r := range pass.Resources {
		if r.LocalConfig() && !r.IsKptfile() && !r.IsKustomization() && pass.Index().Layers().Role(r) != kustomization.Patch {
			all = append(all, r)
		}
	}
	return all
}

// replaceOne narrows the run to the one namespace that v0.3 would replace, or fails as that does.
func (c *config) replaceOne(pass *function.Pass) {
	declared, used := map[string]bool{}, map[string]bool{}
	for _, r := range pass.Objects() {
		if kinds.Of(r) == index.Namespace {
			declared[r.Name()] = true
		}
		used[r.Namespace()] = true
		if r.Kind() == "RoleBinding" || r.Kind() == "ClusterRoleBinding" {
			for _, subject := range document.Items(r.Root, "subjects") {
				used[document.Text(subject, "namespace")] = true
			}
		}
	}
	delete(used, "")
	if len(declared) > 0 {
		used = declared
	}
	names := slices.Sorted(maps.Keys(used))
	fail := func(why string) {
		pass.Report(nil, nil, function.ConfigInvalid.New("the catalog's set-namespace v0.3 replaces one namespace, and fails where %s", why).WithHint("pin v0.4"))
	}
	c.exact = true
	switch {
	case c.matcher != "" && len(declared) > 0:
		fail("namespaceMatcher is given and there is a Namespace object")
	case c.matcher != "":
	case len(names) == 0:
		fail("no object has one")
	case len(names) > 1:
		fail("there are several: " + finding.Quoted(names, "and"))
	default:
		c.matcher = names[0]
	}
}

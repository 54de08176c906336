package kustomize

import (
	"path"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// passOver claims the kustomizations that are the input of another tool, and returns them. Their bases count without them.
func passOver(s *units.Survey) map[*kustomize.Kustomization]bool {
	passedOver := map[*kustomize.Kustomization]bool{}
	for _, k := range s.Kustomizations {
		switch {
		case s.Claimed(k.Path), len(k.Users) > 0, slices.Contains(s.Named, k.Path), s.Config.At(k.Dir).Deployed:
			continue
		case isTemplate(k):
			s.PassOverTemplate(k.Path)
		case isPlaceholder(s, k):
			gap := function.Unchecked("empty kustomization", k.Dir, "this kustomization lists nothing and nothing uses it, so it is not built")
			s.Findings = append(s.Findings, k.Resource.Locate(nil, gap))
		case isBundle(s, k):
			gap := function.Unchecked("operator bundle", k.Dir, "operator-sdk makes a bundle of this build, so only its bases are checked")
			s.Findings = append(s.Findings, k.Resource.Locate(nil, gap))
		default:
			continue
		}
		passedOver[k] = true
		s.Claim(ownFiles(k))
	}
	return passedOver
}

// isTemplate reports whether a kustomization means nothing until some tool has filled it in.
func isTemplate(k *kustomize.Kustomization) bool {
	return units.IsTemplate(k.File) || slices.ContainsFunc(k.Links, func(link kustomize.Link) bool {
		return link.Leads == kustomize.ToNothing && units.HasDirective(link.Path)
	})
}

// isPlaceholder reports a kustomization that says nothing on purpose: its lists are emptied, or no manifest lies beside it yet.
func isPlaceholder(s *units.Survey, k *kustomize.Kustomization) bool {
	emptied := false
	for key, value := range document.Fields(k.View.Root) {
		switch {
		case key.Value == "apiVersion", key.Value == "kind":
		case document.TypeOf(value) == document.Null:
			emptied = true
		default:
			return false
		}
	}
	isBeside := func(name string) bool { return name != k.Path && path.Dir(name) == k.Dir }
	return k.Resource != nil && (emptied || !slices.ContainsFunc(s.Files, isBeside))
}

// isBundle reports whether a kustomization lists the skeleton of a ClusterServiceVersion, into which operator-sdk puts the rest.
func isBundle(s *units.Survey, k *kustomize.Kustomization) bool {
	isSkeleton := func(r *document.Resource) bool {
		return r.Kind() == "ClusterServiceVersion" && len(document.Items(r.Root, "spec", "install", "spec", "deployments")) == 0
	}
	return slices.ContainsFunc(k.Links, func(link kustomize.Link) bool {
		if link.Leads == kustomize.ToNothing {
			return strings.HasSuffix(link.Path, ".clusterserviceversion.yaml") // operator-sdk writes it on the first run
		}
		return link.Role == kustomization.Resource && link.Leads == kustomize.ToFile && s.Mentions(link.File, "ClusterServiceVersion") &&
			slices.ContainsFunc(s.Graph.Read(k, link).Resources, isSkeleton)
	})
}

// ownFiles returns a kustomization's file, and those that it names itself.
func ownFiles(k *kustomize.Kustomization) []string {
	names := []string{k.Path}
	for _, link := range k.Links {
		if link.Leads == kustomize.ToFile {
			names = append(names, link.File)
		}
	}
	return names
}

package kpt

import (
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// The packages of a repository that Porch manages are not applied by kpt live apply. They reach a
// cluster through a tool such as Config Sync, which has a namespace for objects that name none.

const porchGroup = "porch.kpt.dev"

// usesPorch reports whether the repository has any of Porch's objects.
func usesPorch(s *units.Survey) bool {
	isPorchs := func(r *document.Resource) bool { return strings.HasSuffix(r.Group(), porchGroup) }
	return slices.ContainsFunc(s.Mentioning(porchGroup+"/"), func(file *tree.File) bool { return slices.ContainsFunc(file.Resources, isPorchs) })
}

// leavesNamespaceOpen reports a package that is written for any namespace. Config Connector works only in some.
func leavesNamespaceOpen(objects []*document.Resource) bool {
	return !slices.ContainsFunc(objects, func(r *document.Resource) bool {
		return !r.LocalConfig() && (r.Namespace() != "" || index.IsConfigConnector(kinds.Of(r)))
	})
}

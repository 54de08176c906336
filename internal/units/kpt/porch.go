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
	return slices.ContainsFunc(s.Mentioning(porchGroup+"/"), func(file *tree.File) bool { return slices.ContainsFunc(file.Resources, isPorchs) })
}

func isPorchs(r *document.Resource) bool { return strings.HasSuffix(r.Group(), porchGroup) }

// leavesNamespaceOpen reports a package that is written for any namespace, or for that of Porch's
// own objects. Config Connector works only in some.
func leavesNamespaceOpen(objects []*document.Resource) bool {
	objects = slices.DeleteFunc(slices.Clone(objects), (*document.Resource).LocalConfig)
	isPlaced := func(r *document.Resource) bool { return r.Namespace() != "" }
	needsPlace := func(r *document.Resource) bool { return !isPlaced(r) && index.IsConfigConnector(kinds.Of(r)) }
	return !slices.ContainsFunc(objects, needsPlace) && (!slices.ContainsFunc(objects, isPlaced) || slices.ContainsFunc(objects, isPorchs))
}

package function

import (
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// An Applier is the tool that applies a set of objects to a cluster.
type Applier uint8

// The appliers.
const (
	// Listed says that the user listed the function in a Kptfile or a kustomization. It was
	// asked for, and so keeps its errors whoever applies the objects.
	Listed Applier = iota
	Kpt
	Flux
	ArgoCD
	// Unknown says that nothing shows how the objects are applied: kubectl -n would do.
	Unknown
)

// String names the applier for a message.
func (a Applier) String() string {
	return [...]string{"the pipeline", "kpt", "Flux", "Argo CD", "kubectl"}[a]
}

// A Target says how the objects of a function's input are applied. A rule chooses its
// severity and its words from it.
type Target struct {
	Applier Applier
	// Namespace is what the applier gives to an object that has none, or "".
	Namespace string
	// NamespaceUnknown is set if the applier supplies a namespace that only the cluster knows.
	NamespaceUnknown bool
	// NamespaceLikely is set if the applier is unknown, and is likely one that supplies a namespace.
	NamespaceLikely bool
	// NamespaceReplaced is set if the applier may write a `namespace:` of its own into the kustomization.
	NamespaceReplaced bool
	// Deployed is set if the user has said that the objects are applied as they are, with
	// no other namespace than Namespace.
	Deployed bool
	// Partial is set if further objects may be applied together with these, as a parent package's are.
	Partial bool
	// Unfinished is set if a step that might change the objects was not run.
	Unfinished bool
	// Variables is set if placeholders such as ${NAME} get values that are not known until the apply.
	Variables bool
	// Defaulted holds the kinds to which a patch that is no part of this set may add fields on the way.
	Defaulted map[string]bool
	// Earlier finds the version of an object that the apply changes.
	Earlier Earlier
	// Beside holds the objects of other sets that may reach the same cluster.
	Beside Neighbours
	// Rest tells what else the cluster may hold.
	Rest Rest
	// Closed is set if the user has said that the cluster holds nothing else that the objects refer to.
	Closed bool
}

// Open reports whether nothing tells how the objects are applied, so that what they lack may yet be supplied.
func (t Target) Open() bool { return t.Applier == Unknown && !t.Deployed }

// SuppliesNamespace reports whether the applier gives a namespace to an object that has none.
func (t Target) SuppliesNamespace() bool { return t.Namespace != "" || t.NamespaceUnknown }

// FillsPlaceholders reports whether a placeholder may get its value on the way to the cluster.
func (t Target) FillsPlaceholders() bool { return t.Variables || t.Open() }

// Excuses reports whether n is a placeholder that may get its value on the way to the cluster.
func (t Target) Excuses(n *document.Node) bool {
	return t.FillsPlaceholders() && kinds.PlaceholderNode(n)
}

// UnlessUnfinished returns an error as a warning if a step that was not run might have set it right.
func (t Target) UnlessUnfinished(f finding.Finding) finding.Finding {
	if t.Unfinished && f.Severity == finding.Error {
		f.Severity = finding.Warning
	}
	return f
}

// Neighbours finds the objects of a kind and name, in any namespace. It may be nil.
type Neighbours func(kind, name string) []*document.Resource

// Find returns the objects of a kind and name.
func (n Neighbours) Find(kind, name string) []*document.Resource {
	if n == nil {
		return nil
	}
	return n(kind, name)
}

// Earlier finds the version of an object that the cluster has, if that differs and is to be updated. It may be nil.
type Earlier func(*document.Resource) *document.Resource

// Of returns nil for an object that is taken to be new.
func (e Earlier) Of(r *document.Resource) *document.Resource {
	if e == nil {
		return nil
	}
	return e(r)
}

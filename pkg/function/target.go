package function

import "github.com/krmpipe/krmpipe/pkg/document"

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
	// Deployed is set if the user has said that the objects are applied as they are, with
	// no other namespace than Namespace.
	Deployed bool
	// Partial is set if further objects may be applied together with these, as a parent package's are.
	Partial bool
	// Unfinished is set if a step that might change the objects was not run.
	Unfinished bool
	// Variables is set if placeholders such as ${NAME} get values that are not known until the apply.
	Variables bool
	// Beside holds the objects of other sets that may reach the same cluster.
	Beside Neighbours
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

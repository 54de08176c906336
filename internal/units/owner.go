package units

import "github.com/krmpipe/krmpipe/pkg/document"

// An Owner applies objects again and again, and remembers which: a Flux Kustomization, an Argo CD
// Application or a kpt package. An ApplicationSet is the owner of its Applications.
type Owner struct {
	// Key is the same for one owner at two commits. Several may share one where the files cannot tell them apart.
	Key string
	// Name names it in a message.
	Name string
	// Cluster tells apart the clusters that owners apply to.
	Cluster string
	// Object declares it. It is nil for a package, and for a bootstrap that is not in the repository.
	Object *document.Resource
	// Parent applies or generates Object. It is nil if that is not known.
	Parent *Owner
	// Inputs holds the objects that decide, besides the files of its unit, what it applies.
	Inputs []*document.Node

	// Prunes is set if it deletes what it no longer applies, and Cascades if it deletes all that
	// it applied when it is itself deleted.
	Prunes, Cascades bool
	// Update says what it does with a change to a field that cannot be changed.
	Update Update
	// Generates is set for an ApplicationSet whose Applications are all known.
	Generates bool
}

// An Update is a way to bring an object that exists into a new state.
type Update uint8

// The ways to update, from the plainest.
const (
	// Patch sends the change, and fails if the server refuses it.
	Patch Update = iota
	// Uncertain may leave fields out, or may be set up to delete the object.
	Uncertain
	// Recreate deletes the object and makes it anew if the server refuses the change.
	Recreate
)

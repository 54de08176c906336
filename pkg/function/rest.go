package function

import "github.com/krmpipe/krmpipe/pkg/index"

// Rest tells what a cluster may hold besides a function's input. Any field may be nil. Each stock
// is taken when it is first asked for, is shared with other sets, and may hold the input too.
type Rest struct {
	// Cluster holds all that Flux applies to the same cluster.
	Cluster func() *index.Stock
	// Folder holds the files around a plain file. They are likely applied with it, but may be alternatives.
	Folder func() *index.Stock
	// Repository holds the objects of all files as they are written, whatever they are applied to.
	Repository func() *index.Stock
	// InScripts reports whether a script or a template, which may make objects, holds a name.
	InScripts func(name string) bool
}

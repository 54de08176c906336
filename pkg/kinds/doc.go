// Package kinds knows the scope and the field types of Kubernetes kinds: the built-in ones,
// those that a CustomResourceDefinition in the input describes, and (scope only) those of
// well-known operators.
//
// The knowledge is kept as text under tables/, and each table says where it came from and how to
// refresh it. Nothing is decoded until it is asked for. Everything here is safe for concurrent use.
//
// The built-in tables describe the [Newest] release of Kubernetes, so a field or an enum value that
// they lack may just be newer than they are. A [Lifetime] tells which older releases have a kind or a field.
package kinds

//go:generate go run ./internal/generate

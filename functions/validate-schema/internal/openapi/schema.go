// Package openapi judges values by the schema of a CRD, or by a JSON schema that was made of one.
// The API server's own libraries prune, default and test each value. This package walks the
// object for them, so that each fault has its node and only the rules that it meets are compiled.
package openapi

import (
	"hash/maphash"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A Schema describes one value and all below it. It is safe for concurrent use.
type Schema struct {
	// node is the schema as it is written.
	node *document.Node
	// structural is the form that the server's libraries take. It holds no CEL rules, since they
	// compile every rule that they find.
	structural structuralschema.Structural
	// types is empty if the value may have any.
	types []kinds.Type
	rules apiextensionsv1.ValidationRules

	fields        map[string]*Schema
	items, values *Schema
	// size counts this schema and those below it, and each $ref as often as it is followed.
	size int

	// alternatives tests oneOf, anyOf, allOf and not. It is nil if there is none of them.
	alternatives func() *validate.SchemaValidator
	// fingerprint is set if there are rules.
	fingerprint func() Fingerprint
}

// A Fingerprint is equal for schemas that are written alike, within one process.
type Fingerprint uint64

var fingerprintSeed = sync.OnceValue(maphash.MakeSeed)

// FingerprintOf takes a small part of the time that reading the schema does.
func FingerprintOf(n *document.Node) Fingerprint {
	const prime = 1099511628211
	n = document.Resolve(n)
	if n == nil {
		return 0
	}
	sum := Fingerprint(maphash.String(fingerprintSeed(), n.Value)) + Fingerprint(document.TypeOf(n))
	for _, child := range n.Content {
		sum = (sum ^ sum>>29 ^ FingerprintOf(child)) * prime
	}
	return sum
}

package kinds

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// A Catalog answers for the kinds of one set of resources. A nil or zero Catalog knows the
// built-in kinds and the well-known operators.
type Catalog struct {
	declared map[GroupKind]Scope
	// crds holds the CRDs of the resources, and others those that yield to them.
	crds, others Definitions
	// seenInNamespace holds the kinds that have an applied object with a namespace of its own.
	seenInNamespace map[GroupKind]bool
	// schemas maps each versionKind asked for so far to its *Schema.
	schemas sync.Map
}

type versionKind struct{ apiVersion, kind string }

// New returns the catalog for resources. The scopes in declared, which may be nil, override all others.
//
// Namespaces are read now, so setting one later changes no answer. CRDs are read on demand, so
// their specs must not be edited while another goroutine uses the catalog.
func New(resources []*document.Resource, declared map[GroupKind]Scope) *Catalog {
	c := &Catalog{
		declared:        maps.Clone(declared),
		crds:            Define(resources),
		seenInNamespace: map[GroupKind]bool{},
	}
	for _, r := range resources {
		if gk := Of(r); !c.seenInNamespace[gk] && r.Namespace() != "" && !r.NamespaceGiven() && !r.LocalConfig() {
			c.seenInNamespace[gk] = true
		}
	}
	return c
}

// With gives a new catalog further CRDs, which yield to those among its resources, and returns it.
func (c *Catalog) With(others Definitions) *Catalog {
	c.others = others
	return c
}

// Of returns the group and kind of a resource.
func Of(r *document.Resource) GroupKind { return GroupKind{r.Group(), r.Kind()} }

// Scope returns the scope of a kind from the first source that knows it: the declared scopes,
// a CRD in the input, the built-in kinds, the well-known operators. Failing those, the kind is
// Namespaced if an object of it in the input was written with a namespace and is not local configuration.
func (c *Catalog) Scope(gk GroupKind) Scope {
	if scope := c.statedScope(gk); scope != Unknown {
		return scope
	}
	if c != nil && c.seenInNamespace[gk] {
		return Namespaced
	}
	return Unknown
}

// Inferred reports whether the kind's scope rests only on an object of it having a namespace.
func (c *Catalog) Inferred(gk GroupKind) bool {
	return c != nil && c.seenInNamespace[gk] && c.statedScope(gk) == Unknown
}

func (c *Catalog) statedScope(gk GroupKind) Scope {
	if c != nil && c.declared[gk] != Unknown {
		return c.declared[gk]
	}
	for _, crd := range c.definitions(gk) {
		if scope := crdScope(crd); scope != Unknown {
			return scope
		}
	}
	if scope := builtinKinds()[gk].scope; scope != Unknown {
		return scope
	}
	return operatorKinds().match(gk)
}

// CRD returns the first CustomResourceDefinition in the input that defines the kind, or nil.
func (c *Catalog) CRD(gk GroupKind) *document.Resource {
	if crds := c.definitions(gk); len(crds) > 0 {
		return crds[0]
	}
	return nil
}

func (c *Catalog) definitions(gk GroupKind) []*document.Resource {
	if c == nil {
		return nil
	}
	return slices.Concat(c.crds.Of(gk), c.others.Of(gk))
}

// Schema returns the schema of a whole object, or nil if it is unknown. It comes from the first
// CRD in the input that has one for that version, or else from the built-in kinds. The fields
// apiVersion, kind and metadata always exist.
func (c *Catalog) Schema(apiVersion, kind string) *Schema {
	if c == nil {
		return c.findSchema(apiVersion, kind)
	}
	key := versionKind{apiVersion, kind}
	s, ok := c.schemas.Load(key)
	if !ok {
		s, _ = c.schemas.LoadOrStore(key, c.findSchema(apiVersion, kind))
	}
	return s.(*Schema)
}

func (c *Catalog) findSchema(apiVersion, kind string) *Schema {
	group, version, ok := strings.Cut(apiVersion, "/")
	if !ok {
		group, version = "", apiVersion
	}
	gk := GroupKind{group, kind}
	for _, crd := range c.definitions(gk) {
		if s := crdSchema(crd, version); s != nil {
			return s
		}
	}
	if builtinKinds()[gk].hasSchema(version) {
		return namedType(apiVersion + "." + kind)
	}
	return nil
}

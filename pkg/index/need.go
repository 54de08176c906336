package index

import (
	"cmp"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A Need is a reference to an object without which the referring one does not work. It always has
// a NameNode. Its Target has no namespace if the kind has none, or if that is not known.
type Need struct {
	Reference
	// Parts holds what the target must have.
	Parts []Part
	// Local is set if the field has no way to name another namespace.
	Local bool
	// Soft is set if the referring object becomes ready without the target.
	Soft bool
	// Guessed is set if the field may be no reference, as when only its name suggests one.
	Guessed bool
}

// A Part is something in a target that a reference asks for.
type Part struct {
	Sort PartSort
	Name string
	// Node is where the reference names it, or nil if Name is the field's default.
	Node *document.Node
}

// A PartSort is what a [Part] is, as a noun for messages.
type PartSort string

// The sorts of parts. A port is named by its name or its number.
const (
	Key      PartSort = "key"
	Port     PartSort = "port"
	Listener PartSort = "listener"
)

// A partReader returns the parts that the map of a reference asks for.
type partReader func(m *document.Node) []Part

// needed marks what a reader finds as needs.
func needed(read reader, parts ...partReader) reader { return needing(Need{}, read, parts) }

// wanted is [needed] for what does not keep the referring object from becoming ready.
func wanted(read reader) reader { return needing(Need{Soft: true}, read, nil) }

// guessed is [needed] for a field that may as well name something else than an object.
func guessed(read reader, parts ...partReader) reader {
	return needing(Need{Soft: true, Guessed: true}, read, parts)
}

func needing(model Need, read reader, parts []partReader) reader {
	return func(f *finder, n *document.Node, kind kinds.GroupKind) {
		before := len(f.found)
		read(f, n, kind)
		if f.needs == nil {
			return
		}
		for _, ref := range f.found[before:] {
			need := model
			need.Reference = ref
			for _, readParts := range parts {
				need.Parts = append(need.Parts, readParts(ref.Holder)...)
			}
			if ref.NameNode != nil && ref.Target.Name != "" {
				f.needs = append(f.needs, need)
			}
		}
	}
}

func (x *Index) findNeeds(r *document.Resource, namespace string) []Need {
	f := finder{Resource: r, kind: x.ID(r).GroupKind, namespace: namespace, needs: []Need{}}
	f.fromTable()
	qualifiable := len(f.needs)
	f.fromRows(r.Root, localTable[f.kind.Group])
	f.fromRows(kinds.PodSpec(r), podTable)
	f.fromIssuerAnnotations()
	for i := qualifiable; i < len(f.needs); i++ {
		f.needs[i].Local = !f.needs[i].Guessed
	}
	if !kinds.Builtin(f.kind) {
		f.fromConventions()
	}
	for i := range f.needs {
		target := &f.needs[i].Target
		placedLater := f.needs[i].Node == nil && x.Layers().Placed(r)
		if placedLater || isClusterVariant(target.Kind) || x.Kinds().Scope(target.GroupKind) == kinds.Cluster {
			target.Namespace = ""
		}
	}
	return f.needs
}

// isClusterVariant reports a kind such as ClusterIssuer, which by convention has no namespace.
func isClusterVariant(kind string) bool {
	return strings.HasPrefix(kind, "Cluster") && kind != "Cluster"
}

func (f *finder) fromIssuerAnnotations() {
	annotations := document.Get(f.Root, "metadata", "annotations")
	if annotations == nil || !asksForCertificates(f.kind) || document.Get(annotations, certManager+"/issuer-group") != nil {
		return
	}
	issuer := kinds.GroupKind{Group: certManager, Kind: cmp.Or(document.Text(annotations, certManager+"/issuer-kind"), "Issuer")}
	wanted(local(certManager+"/issuer"))(f, annotations, issuer)
	wanted(local(certManager+"/cluster-issuer"))(f, annotations, kinds.GroupKind{Group: certManager, Kind: "ClusterIssuer"})
}

func asksForCertificates(kind kinds.GroupKind) bool { return kind.Kind == "Ingress" || kind == Gateway }

func container(f *finder, m *document.Node, _ kinds.GroupKind) { f.fromRows(m, containerTable) }

func account(f *finder, pod *document.Node, kind kinds.GroupKind) {
	key := "serviceAccountName"
	if document.Text(pod, key) == "" {
		key = "serviceAccount"
	}
	// Every namespace gets a default account by itself.
	if document.Text(pod, key) != "default" {
		local(key)(f, pod, kind)
	}
}

// typed reads a local reference that may name its kind. Its group is then taken to be the
// default's, or any if that has none, since controllers differ in how strictly they read it.
func typed(f *finder, m *document.Node, kind kinds.GroupKind) {
	kind.Kind = cmp.Or(document.Text(m, "kind"), kind.Kind)
	kind.Group = cmp.Or(document.Text(m, "group"), kind.Group, "*")
	if kind.Kind == Secret.Kind || kind.Kind == ConfigMap.Kind {
		kind.Group = ""
	}
	local("name")(f, m, kind)
}

// backend reads the Service of an Ingress. AWS's controller takes the port use-annotation for the name of an action.
func backend(nameKey string) reader {
	return func(f *finder, m *document.Node, kind kinds.GroupKind) {
		if !slices.ContainsFunc(port(m), func(p Part) bool { return p.Name == "use-annotation" }) {
			local(nameKey)(f, m, kind)
		}
	}
}

// partUnder returns the part that a key of m names, or the default, or none if that is "".
func partUnder(m *document.Node, key string, sort PartSort, fallback string) []Part {
	_, n := document.Entry(m, key)
	switch {
	case document.Text(n) != "":
		return []Part{{sort, document.Text(n), n}}
	case fallback != "" && n == nil:
		return []Part{{sort, fallback, nil}}
	}
	return nil
}

func keys(m *document.Node) []Part {
	parts := partUnder(m, "key", Key, "")
	for _, item := range document.Items(m, "items") {
		parts = append(parts, partUnder(item, "key", Key, "")...)
	}
	return parts
}

func valuesKey(m *document.Node) []Part { return partUnder(m, "valuesKey", Key, "values.yaml") }

func port(m *document.Node) []Part {
	inner := document.Get(m, "port")
	return slices.Concat(partUnder(m, "port", Port, ""), partUnder(m, "servicePort", Port, ""), partUnder(inner, "number", Port, ""), partUnder(inner, "name", Port, ""))
}

func securePort(m *document.Node) []Part { return partUnder(m, "port", Port, "443") }

func listener(m *document.Node) []Part {
	return append(partUnder(m, "sectionName", Listener, ""), partUnder(m, "port", Port, "")...)
}

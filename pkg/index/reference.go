// Package index finds the places where one object names the namespace of another.
// set-namespace moves them, and validate-namespace checks them.
package index

import (
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// An ID identifies an object.
type ID struct {
	kinds.GroupKind
	Namespace, Name string
}

// IDOf returns the identity of r as it is written.
func IDOf(r *document.Resource) ID { return ID{kinds.Of(r), r.Namespace(), r.Name()} }

// The kinds that references most often name.
var (
	Namespace      = kinds.GroupKind{Kind: "Namespace"}
	ServiceAccount = kinds.GroupKind{Kind: "ServiceAccount"}
	service        = kinds.GroupKind{Kind: "Service"}
	configMap      = kinds.GroupKind{Kind: "ConfigMap"}
	secret         = kinds.GroupKind{Kind: "Secret"}
)

// A Reference names an object, or all of a namespace.
type Reference struct {
	// Target is what is named. With no Name it is everything in Namespace, or everything of its
	// kind there. Its Group and Kind may start with "*" where only their end is known.
	Target ID
	// Node is the string that holds the namespace at [Start:End]. It may be an alias. If it
	// is nil the namespace is left out, and Target has that of the referring object.
	Node       *document.Node
	Start, End int
	// Holder is the map that makes up the reference, or nil for one within text.
	Holder *document.Node
}

// Find returns the references in r.
func Find(r *document.Resource) []Reference {
	f := finder{Resource: r, kind: kinds.Of(r)}
	f.fromTable()
	f.fromAnnotations()
	for key, value := range document.Fields(r.Root) {
		// A CRD's spec is a schema, whose examples name nothing.
		if key.Value != "spec" || f.kind.Kind != "CustomResourceDefinition" {
			f.search(key.Value, value)
		}
	}
	return f.found
}

type finder struct {
	*document.Resource
	kind  kinds.GroupKind
	found []Reference
}

// inText records a reference whose namespace starts at an offset in the string n.
func (f *finder) inText(n *document.Node, start int, target ID) {
	f.found = append(f.found, Reference{Target: target, Node: n, Start: start, End: start + len(target.Namespace)})
}

// toNamespace records that n, if it is a string, is the name of a namespace.
func (f *finder) toNamespace(n *document.Node, kind kinds.GroupKind) {
	if name := document.Text(n); name != "" {
		f.inText(n, 0, ID{GroupKind: kind, Namespace: name})
	}
}

// inMap records a reference made of the keys name and namespace. Its own kind and group, if
// it has them, override those given.
func (f *finder) inMap(m *document.Node, kind kinds.GroupKind) {
	if document.TypeOf(m) != document.Map {
		return
	}
	if named := document.Text(m, "kind"); named != "" && named != kind.Kind {
		kind = kinds.GroupKind{Group: "*", Kind: named}
	}
	if group := document.Get(m, "group"); group != nil {
		kind.Group = group.Value
	} else if version := document.Text(m, "apiVersion"); version != "" {
		kind.Group = document.GroupOf(version)
	}
	ref := Reference{Target: ID{kind, f.Namespace(), document.Text(m, "name")}, Holder: m}
	if _, n := document.Entry(m, "namespace"); document.TypeOf(n) == document.String {
		ref.Node, ref.End, ref.Target.Namespace = n, len(document.Text(n)), document.Text(n)
	}
	f.found = append(f.found, ref)
}

// search looks below a key for the references that may stand anywhere.
func (f *finder) search(key string, n *document.Node) {
	switch document.TypeOf(n) {
	case document.String:
		f.fromText(n)
	case document.List:
		for _, item := range n.Content {
			f.search(key, item)
		}
	case document.Map:
		if key == "namespaceSelector" {
			f.fromSelector(n)
		} else if strings.HasSuffix(f.kind.Group, configConnector) && key != "metadata" && key != "status" {
			f.fromConfigConnector(key, n)
		}
		if key == "podAffinityTerm" || key == "requiredDuringSchedulingIgnoredDuringExecution" {
			for _, name := range document.Items(n, "namespaces") {
				f.toNamespace(name, anyKind)
			}
		}
		// What an alias stands for is searched where it is written, so it has no content here.
		for i := 0; i+1 < len(n.Content); i += 2 {
			f.search(n.Content[i].Value, n.Content[i+1])
		}
	}
}

// NameLabel is the label in which the API server repeats a namespace's name.
const NameLabel = "kubernetes.io/metadata.name"

func (f *finder) fromSelector(selector *document.Node) {
	_, label := document.Entry(document.Get(selector, "matchLabels"), NameLabel)
	f.toNamespace(label, anyKind)
	for _, name := range document.Items(selector, "matchNames") {
		f.toNamespace(name, anyKind)
	}
	for _, expression := range document.Items(selector, "matchExpressions") {
		if document.Text(expression, "key") == NameLabel {
			for _, name := range document.Items(expression, "values") {
				f.toNamespace(name, anyKind)
			}
		}
	}
}

const configConnector = ".cnrm.cloud.google.com"

// fromConfigConnector takes any map with a name and a namespace for a reference, as Config
// Connector does. Most leave the kind to the field's name. Where the kind is known, a field
// named ...Ref needs no namespace.
func (f *finder) fromConfigConnector(key string, m *document.Node) {
	if document.Get(m, "name") == nil {
		return
	}
	kind := kinds.GroupKind{Group: "*" + configConnector, Kind: "*"}
	field := strings.ToLower(strings.TrimRight(strings.TrimSuffix(strings.TrimSuffix(key, "Refs"), "Ref"), "s"))
	// These are often kept in another package, under a name that objects here share.
	for _, end := range [...]string{
		"Project", "Folder", "Subnetwork", "Network", "ServiceAccount", "Instance", "Cluster", "Topic", "Bucket", "Dataset", "Router", "KeyRing",
	} {
		if strings.HasSuffix(field, strings.ToLower(end)) {
			kind.Kind += end
			break
		}
	}
	if strings.Contains(field, "secret") && document.Get(m, "key") != nil {
		kind = secret
	}
	kindKnown := kind.Kind != "*" || document.Get(m, "kind") != nil
	if document.Get(m, "namespace") != nil || kindKnown && strings.HasSuffix(strings.TrimSuffix(key, "s"), "Ref") {
		f.inMap(m, kind)
	}
}

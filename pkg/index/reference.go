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
	Claim          = kinds.GroupKind{Kind: "PersistentVolumeClaim"}
	Service        = kinds.GroupKind{Kind: "Service"}
	ConfigMap      = kinds.GroupKind{Kind: "ConfigMap"}
	Secret         = kinds.GroupKind{Kind: "Secret"}
	Gateway        = kinds.GroupKind{Group: gatewayAPI, Kind: "Gateway"}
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
	// NameNode is the string in Holder that gives the target's name, or nil.
	NameNode *document.Node
	// Optional is set if the referring object works without the target.
	Optional bool
}

// unknownName stands for a name that a variable supplies. No object has it.
const unknownName = "${}"

// Find returns the references in r that name a namespace, or could.
func Find(r *document.Resource) []Reference { return find(r, r.Namespace()) }

func find(r *document.Resource, namespace string) []Reference {
	f := finder{Resource: r, kind: kinds.Of(r), namespace: namespace}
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
	kind kinds.GroupKind
	// namespace is the one that the object is applied to.
	namespace string
	found     []Reference
	// needs holds those of the references without whose target the object does not work. It
	// is nil if they are not asked for.
	needs []Need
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
	if kind.Kind == Namespace.Kind && (kind.Group == "" || kind.Group == "*") {
		_, name := document.Entry(m, "name")
		f.toNamespace(name, Namespace)
		return
	}
	f.underKeys(m, kind, "name", "namespace")
}

// underKeys records a reference whose name and namespace stand under two keys of the map m.
func (f *finder) underKeys(m *document.Node, kind kinds.GroupKind, nameKey, namespaceKey string) {
	ref := Reference{Target: ID{kind, f.namespace, document.Text(m, nameKey)}, Holder: m}
	_, ref.NameNode = document.Entry(m, nameKey)
	if _, n := document.Entry(m, namespaceKey); document.TypeOf(n) == document.String {
		ref.Node, ref.End, ref.Target.Namespace = n, len(document.Text(n)), document.Text(n)
	}
	ref.Optional, _ = document.ParseBool(document.Text(m, "optional"))
	f.found = append(f.found, ref)
}

// search looks at and below a key for the references that may stand anywhere.
func (f *finder) search(key string, value *document.Node) {
	f.fromField(key, value)
	document.Walk(value, func(n *document.Node) {
		if len(n.Content) == 0 || document.TypeOf(n) != document.Map {
			return
		}
		for i := 0; i+1 < len(n.Content); i += 2 {
			f.fromField(n.Content[i].Value, n.Content[i+1])
		}
	})
}

func (f *finder) fromField(key string, value *document.Node) {
	switch document.TypeOf(value) {
	case document.String:
		f.fromText(value)
	case document.Map:
		f.fromMap(key, value)
	case document.List:
		for _, item := range value.Content {
			f.fromField(key, item)
		}
	}
}

// fromMap knows the types that custom resources embed as often as built-in ones do.
func (f *finder) fromMap(key string, m *document.Node) {
	switch key {
	case "namespaceSelector":
		f.fromSelector(m)
	case "podAffinityTerm", "requiredDuringSchedulingIgnoredDuringExecution":
		for _, name := range document.Items(m, "namespaces") {
			f.toNamespace(name, anyKind)
		}
	case "dataSourceRef":
		f.inMap(m, anyKind)
	case "template", "jobTemplate", "volumeClaimTemplate", "volumeClaimTemplates":
		// What a built-in kind makes of a template stays in the namespace of its owner.
		if _, n := document.Entry(document.Get(m, "metadata"), "namespace"); n != nil && kinds.Builtin(f.kind) {
			f.toNamespace(n, f.kind)
		}
	case "metadata", "status":
	default:
		if IsConfigConnector(f.kind) {
			f.fromConfigConnector(key, m)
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
	kind := configConnectorKind(key, m)
	kindKnown := kind.Kind != "*" || document.Get(m, "kind") != nil
	if document.Get(m, "namespace") != nil || kindKnown && strings.HasSuffix(strings.TrimSuffix(key, "s"), "Ref") {
		f.inMap(m, kind)
	}
}

// configConnectorKind returns as much of a target's kind as the name of the field surely tells.
func configConnectorKind(key string, m *document.Node) kinds.GroupKind {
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
		kind = Secret
	}
	return kind
}

// IsConfigConnector reports whether a kind is one of Config Connector's.
func IsConfigConnector(kind kinds.GroupKind) bool {
	return strings.HasSuffix(kind.Group, configConnector)
}

package index

import (
	"slices"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A reader records the references in a node that a row of a table leads to.
type reader func(f *finder, n *document.Node, target kinds.GroupKind)

func (f *finder) fromTable() {
	group := f.kind.Group
	if group == "" && f.IsKustomization() {
		group = kustomize
	}
	f.fromRows(f.Root, table[group])
}

func (f *finder) fromRows(start *document.Node, rows []row) {
	for _, row := range rows {
		if row.kind != "" && row.kind != f.kind.Kind {
			continue
		}
		for n := range parsePath(row.path).Follow(start) {
			row.read(f, n, row.target)
		}
	}
}

// paths caches the [document.Path] of each row's path.
var paths sync.Map

func parsePath(text string) document.Path {
	path, known := paths.Load(text)
	if !known {
		path = document.Through(strings.Fields(strings.ReplaceAll(text, ".", " "))...)
		paths.Store(text, path)
	}
	return path.(document.Path)
}

func object(f *finder, m *document.Node, kind kinds.GroupKind) {
	if kind == ownKind {
		kind = f.kind
	}
	f.inMap(m, kind)
}

// subject passes over users and groups, whose names are searched as text.
func subject(f *finder, m *document.Node, kind kinds.GroupKind) {
	if document.Text(m, "kind") == kind.Kind {
		f.inMap(m, kind)
	}
}

func selector(f *finder, m *document.Node, _ kinds.GroupKind) { f.fromSelector(m) }

func namespace(f *finder, n *document.Node, kind kinds.GroupKind) { f.toNamespace(n, kind) }

// qualified reads a reference only if it spells out a namespace.
func qualified(f *finder, m *document.Node, kind kinds.GroupKind) {
	if document.Text(m, "namespace") != "" {
		f.inMap(m, kind)
	}
}

// under reads a reference with keys of its own.
func under(nameKey, namespaceKey string) reader {
	return func(f *finder, m *document.Node, kind kinds.GroupKind) {
		if document.Text(m, nameKey) != "" {
			f.underKeys(m, kind, nameKey, namespaceKey)
		}
	}
}

// local reads a reference that has no key for a namespace.
func local(nameKey string) reader { return under(nameKey, "") }

func volume(f *finder, spec *document.Node, _ kinds.GroupKind) { f.fromRows(spec, volumeTable) }

// parameters reads the pairs of keys by which storage drivers are told of a Secret, such as
// csi.storage.k8s.io/provisioner-secret-name and -namespace, or adminSecretName and -Namespace.
func parameters(f *finder, m *document.Node, kind kinds.GroupKind) {
	for key, value := range document.Fields(m) {
		lower := strings.ToLower(key.Value)
		if !strings.HasSuffix(lower, "secret-namespace") && !strings.HasSuffix(lower, "secretnamespace") {
			continue
		}
		nameKey := key.Value[:len(key.Value)-len("space")]
		// The provisioner fills in templates such as ${pvc.namespace} for each volume.
		switch name := document.Text(m, nameKey); {
		case kinds.Placeholder(document.Text(value)):
		case name == "" || kinds.Placeholder(name):
			f.toNamespace(value, kind)
		default:
			f.underKeys(m, kind, nameKey, key.Value)
		}
	}
}

// resourceNames reads a rule that is about nothing but certain Namespaces.
func resourceNames(f *finder, rule *document.Node, kind kinds.GroupKind) {
	resources := document.Items(rule, "resources")
	other := func(n *document.Node) bool {
		resource, _, _ := strings.Cut(document.Text(n), "/")
		return resource != "namespaces"
	}
	if len(resources) == 0 || slices.ContainsFunc(resources, other) {
		return
	}
	for _, name := range document.Items(rule, "resourceNames") {
		f.toNamespace(name, kind)
	}
}

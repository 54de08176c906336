package document

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync/atomic"

	"go.yaml.in/yaml/v3"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// LocalConfigAnnotation marks an object that configures tools, and is never applied.
const LocalConfigAnnotation = "config.kubernetes.io/local-config"

// IgnoreAnnotation lists, with commas, the rules that are not to be reported for an object.
const IgnoreAnnotation = "krmpipe.dev/ignore"

// A Resource is one Kubernetes object in a file. Edit it through File.
type Resource struct {
	File *File
	Root *Node
	// Path is the file that the user keeps the object in, with slashes. It differs from
	// File.Name when the object arrived in a stream, and is then empty if unknown.
	Path string
	// Index counts the resources before this one in that file.
	Index int
	// Origin is set if a build made the object of other documents. It must then not be edited.
	Origin Origin

	// parents is built on demand. Findings may be located from several goroutines.
	parents atomic.Pointer[map[*Node]slot]
	// ignored caches the annotation for findings, of which there may be one for each annotation.
	ignored atomic.Pointer[[]string]
}

// slot is where a node stands: at Content[index] of parent.
type slot struct {
	parent *Node
	index  int
}

// Resources returns the file's objects in order. A document with no apiVersion or kind is
// no resource, unless the file is a kustomization.
func (f *File) Resources() []*Resource {
	var resources []*Resource
	for _, root := range f.Roots {
		resources = f.AppendResources(resources, root, f.Name)
		if len(resources) == 1 && IsKustomizationFile(f.Name) && resources[0].IsKustomization() {
			break // kustomize ignores what follows
		}
	}
	for i, r := range resources {
		r.Index = i
	}
	return resources
}

// AppendResources appends the object n, which the user keeps in the file at path, or the
// objects in it if it is a `kind: List`.
func (f *File) AppendResources(resources []*Resource, n *Node, path string) []*Resource {
	n = Resolve(n)
	switch kind := Text(n, "kind"); {
	case strings.HasSuffix(kind, "List") && Get(n, "items") != nil && Text(n, "metadata", "name") == "":
		for _, item := range Items(n, "items") {
			resources = f.AppendResources(resources, item, path)
		}
	case kind != "" && Text(n, "apiVersion") != "", IsKustomizationFile(path) && TypeOf(n) == Map:
		resources = append(resources, &Resource{File: f, Root: n, Path: path})
	}
	return resources
}

// IsKustomizationFile reports whether a path ends in one of the three names that kustomize reads.
func IsKustomizationFile(file string) bool {
	name := path.Base(file)
	return name == "kustomization.yaml" || name == "kustomization.yml" || name == "Kustomization"
}

// APIVersion returns the object's apiVersion, or "".
func (r *Resource) APIVersion() string { return Text(r.Root, "apiVersion") }

// Group returns the object's API group, which is "" for the core group.
func (r *Resource) Group() string { return GroupOf(r.APIVersion()) }

// GroupOf returns the group of an apiVersion.
func GroupOf(apiVersion string) string {
	if group, _, ok := strings.Cut(apiVersion, "/"); ok {
		return group
	}
	return ""
}

// Kind returns the object's kind, or "".
func (r *Resource) Kind() string { return Text(r.Root, "kind") }

// Name returns metadata.name, or "".
func (r *Resource) Name() string { return Text(r.Root, "metadata", "name") }

// Namespace returns metadata.namespace, or "".
func (r *Resource) Namespace() string { return Text(r.Root, "metadata", "namespace") }

// Annotation returns the value of an annotation, or nil.
func (r *Resource) Annotation(key string) *Node { return Get(r.Root, "metadata", "annotations", key) }

// LocalConfig reports whether kpt and kustomize leave the object out of an apply, as they do
// for any value of the annotation but "false".
func (r *Resource) LocalConfig() bool {
	n := r.Annotation(LocalConfigAnnotation)
	return n != nil && n.Value != "false"
}

// IgnoredRules returns the rules that the object's annotation lists.
func (r *Resource) IgnoredRules() []string {
	return strings.Fields(strings.ReplaceAll(Text(r.Annotation(IgnoreAnnotation)), ",", " "))
}

// IsKptfile reports whether the object describes a kpt package.
func (r *Resource) IsKptfile() bool { return r.Kind() == "Kptfile" && r.Group() == "kpt.dev" }

// IsKustomization reports whether the object is a kustomization or a component.
func (r *Resource) IsKustomization() bool {
	group := r.Group()
	return group == "kustomize.config.k8s.io" || group == "" && IsKustomizationFile(r.Path)
}

// String names the object for a message, as in `Deployment "cart"`.
func (r *Resource) String() string {
	kind := cmp.Or(r.Kind(), "the document")
	// Overlays give one object many names, and a variable gives it none until it is built.
	name := r.WrittenName()
	if strings.Contains(name, "${") {
		name = r.Name()
	}
	if name := cmp.Or(name, Text(r.Root, "metadata", "generateName")); name != "" {
		return fmt.Sprintf("%s %q", kind, name)
	}
	return kind
}

// RepeatedKeys returns each key that repeats another of its map.
func (r *Resource) RepeatedKeys() []*Node {
	if !r.File.repeats {
		return nil
	}
	var keys []*Node
	Walk(r.Root, func(n *Node) {
		if n.Kind == yaml.MappingNode {
			keys = append(keys, repeatedKeys(n)...)
		}
	})
	return keys
}

// DuplicateKeys reports the [Resource.RepeatedKeys].
func (r *Resource) DuplicateKeys() []finding.Finding {
	var findings []finding.Finding
	for _, key := range r.RepeatedKeys() {
		findings = append(findings, r.Locate(key, DuplicateKey.
			New("%s has the key %q twice in one map, and only the last counts", r, key.Value).
			WithHint("merge the two, or remove one")))
	}
	return findings
}

// Locate returns the finding placed at a node of the resource, or at its start if n is nil.
func (r *Resource) Locate(n *Node, f finding.Finding) finding.Finding {
	if r.Kind() != "" {
		f.Resource = &finding.Resource{APIVersion: r.APIVersion(), Kind: r.Kind(), Namespace: r.Namespace(), Name: r.WrittenName()}
	}
	n = cmp.Or(n, r.Root)
	if r.ignored.Load() == nil {
		r.ignored.Store(new(r.IgnoredRules()))
	}
	f.Ignored = f.Ignored || slices.Contains(*r.ignored.Load(), f.Rule)
	f.Field = cmp.Or(f.Field, r.FieldPath(n))
	f.Subject = cmp.Or(f.Subject, r.subjectOf(n))
	f.Position = r.PlaceOf(n).Position
	return f
}

// FieldPath names the place of a key or value, as in `spec.ports[0].name` or `metadata.labels["a.b/c"]`.
func (r *Resource) FieldPath(n *Node) string {
	at := r.slotOf(n)
	if at.parent == nil {
		return ""
	}
	above := r.FieldPath(at.parent)
	if TypeOf(at.parent) == List {
		return fmt.Sprintf("%s[%d]", above, at.index)
	}
	key := Resolve(at.parent.Content[at.index&^1]).Value
	if key == "" || strings.ContainsAny(key, `.[]" `) {
		return fmt.Sprintf("%s[%q]", above, key)
	}
	return strings.TrimPrefix(above+"."+key, ".")
}

// slotOf finds a node's parent. The index is built on demand, and again if edits have outdated it.
func (r *Resource) slotOf(n *Node) slot {
	if n == r.Root {
		return slot{}
	}
	if known := r.parents.Load(); known != nil {
		if at, ok := (*known)[n]; ok && at.index < len(at.parent.Content) && at.parent.Content[at.index] == n {
			return at
		}
	} else if at := searchSlot(r.Root, n, new(fewNodes)); at.parent != nil {
		return at
	}
	parents := map[*Node]slot{}
	Walk(r.Root, func(parent *Node) {
		for i, child := range parent.Content {
			parents[child] = slot{parent, i}
		}
	})
	r.parents.Store(&parents)
	return parents[n]
}

// fewNodes is how many it is quicker to search through than to index.
const fewNodes = 200

// searchSlot looks for n below parent, for as long as the budget of nodes lasts.
func searchSlot(parent, n *Node, budget *int) slot {
	if *budget -= len(parent.Content); *budget < 0 {
		return slot{}
	}
	if i := slices.Index(parent.Content, n); i >= 0 {
		return slot{parent, i}
	}
	for _, child := range parent.Content {
		if at := searchSlot(child, n, budget); at.parent != nil {
			return at
		}
	}
	return slot{}
}

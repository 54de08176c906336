package function

import (
	"bytes"
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// The annotations by which an orchestrator tells where an item came from.
const (
	PathAnnotation        = "internal.config.kubernetes.io/path"
	IndexAnnotation       = "internal.config.kubernetes.io/index"
	PackageAnnotation     = "internal.config.kubernetes.io/package-path"
	IDAnnotation          = "internal.config.kubernetes.io/id"
	IndentAnnotation      = "internal.config.kubernetes.io/seqindent"
	LegacyPathAnnotation  = "config.kubernetes.io/path"
	LegacyIndexAnnotation = "config.kubernetes.io/index"
	legacyIDAnnotation    = "config.k8s.io/id"
	kustomizeAnnotation   = "kustomize.config.k8s.io/id"
)

// A List is a parsed ResourceList.
type List struct {
	Input
	File *document.File
	Root *document.Node

	// passedOver holds a warning for each item that no function sees.
	passedOver []finding.Finding
	// packagePath is the topmost package's folder as the orchestrator names it, or "".
	packagePath string
}

// NewList returns an empty ResourceList as new nodes, and its list of items.
func NewList() (root, items *document.Node) {
	root, items = document.NewStrings("apiVersion", "config.kubernetes.io/v1", "kind", "ResourceList"), document.NewList()
	document.Add(root, "items", items)
	return root, items
}

// ParseList reads a ResourceList from the stream called name. Its error is a [finding.Finding].
func ParseList(name string, data []byte) (*List, error) {
	file, err := document.Parse(name, data)
	if err != nil {
		return nil, err
	}
	l := &List{File: file}
	for _, root := range file.Roots {
		if document.TypeOf(root) == document.Null {
			continue
		}
		if l.Root != nil || document.Text(root, "kind") != "ResourceList" {
			return nil, l.invalid(root, "is not one ResourceList").
				WithHint("run the function through kpt, kustomize or krmpipe render")
		}
		l.Root = root
	}
	if l.Root == nil {
		return nil, l.invalid(&document.Node{Line: 1, Column: 1}, "is empty, where a ResourceList was expected")
	}
	if err := l.checkShape(); err != nil {
		return nil, err
	}
	l.readItems()
	return l, nil
}

func (l *List) invalid(n *document.Node, fault string) finding.Finding {
	return InputInvalid.New("the input %s", fault).At(finding.Position{File: l.File.Name, Line: n.Line, Column: n.Column})
}

func (l *List) checkShape() error {
	items, config := document.Get(l.Root, "items"), document.Get(l.Root, "functionConfig")
	if kind := document.TypeOf(items); kind != document.List && kind != document.Null {
		return l.invalid(items, "has "+kind.String()+" as its items, where a list belongs")
	}
	if kind := document.TypeOf(config); kind != document.Map && kind != document.Null {
		return l.invalid(config, "has "+kind.String()+" as its functionConfig, where an object belongs")
	}
	for _, item := range document.Items(items) {
		if kind := document.TypeOf(item); kind != document.Map {
			return l.invalid(item, "has "+kind.String()+" among its items, where an object belongs")
		}
	}
	return nil
}

func (l *List) readItems() {
	items := document.Items(l.Root, "items")
	root, stream := "", l.File.Name
	// A file may keep a stray mark of kustomize's, so every item must have one, and none a mark of kpt's.
	l.FromKustomize = len(items) > 0
	hasPackages := bytes.Contains(l.File.Source(), []byte(path.Base(PackageAnnotation)))
	for _, item := range items {
		if !hasPackages && !l.FromKustomize {
			break // a pass over many items is slow, and this one would learn nothing
		}
		dir := annotation(item, PackageAnnotation)
		if dir != "" && (root == "" || len(dir) < len(root)) {
			root = dir
		}
		l.FromKustomize = l.FromKustomize && dir == "" && annotation(item, kustomizeAnnotation) != "" && annotation(item, IndentAnnotation) == ""
	}
	if l.FromKustomize {
		stream = "" // its user never sees this stream
	}
	l.packagePath, l.Subpackages = root, subpackagesOf(items, root)
	hasKptfile := false
	l.Resources = make([]*document.Resource, 0, len(items))
	for _, item := range items {
		first := len(l.Resources)
		l.Resources = l.File.AppendResources(l.Resources, item, cmp.Or(l.pathOf(item, root), stream))
		if len(l.Resources) == first && document.Get(item, "items") == nil {
			f := InputInvalid.New("an item lacks apiVersion or kind, so it is passed over").WithHint("add both, in exactly this spelling")
			f.Severity = finding.Warning
			r := document.Resource{File: l.File, Root: item, Path: cmp.Or(l.pathOf(item, root), stream)}
			l.passedOver = append(l.passedOver, r.Locate(nil, f))
		}
		index, _ := strconv.Atoi(cmp.Or(annotation(item, IndexAnnotation), annotation(item, LegacyIndexAnnotation)))
		for _, r := range l.Resources[first:] {
			r.Index, hasKptfile = index, hasKptfile || r.IsKptfile()
		}
	}
	// Neither kpt nor kustomize tells a function whether it runs in the topmost package or overlay.
	l.Target.Partial = root != "" || l.FromKustomize || hasKptfile
	if config := document.Get(l.Root, "functionConfig"); document.TypeOf(config) == document.Map && len(config.Content) > 0 {
		l.Config = &document.Resource{File: l.File, Root: config, Path: cmp.Or(l.pathOf(config, root), stream)}
		if root != "" && l.Config.Path == stream {
			l.Config.Path = "Kptfile" // a step's configMap
		}
	}
}

// subpackagesOf returns the folders below root of the packages that the items come from.
func subpackagesOf(items []*document.Node, root string) []string {
	if root == "" {
		return nil
	}
	var dirs []string
	for _, item := range items {
		if below, ok := strings.CutPrefix(annotation(item, PackageAnnotation), root); ok && below != "" {
			dirs = append(dirs, strings.TrimLeft(filepath.ToSlash(below), "/"))
		}
	}
	return slices.Compact(dirs)
}

func annotation(item *document.Node, key string) string {
	return document.Text(item, "metadata", "annotations", key)
}

// pathOf returns the file that an item came from, relative to the package at root, or "".
func (l *List) pathOf(item *document.Node, root string) string {
	if l.FromKustomize {
		// kustomize invents path annotations; only the origin, where asked for, is true.
		origin, _ := document.ParseValue(annotation(item, "config.kubernetes.io/origin"))
		return document.Text(origin, "path")
	}
	file := filepath.ToSlash(cmp.Or(annotation(item, PathAnnotation), annotation(item, LegacyPathAnnotation)))
	// In a render, kpt gives paths relative to the item's own subpackage.
	if below, ok := strings.CutPrefix(annotation(item, PackageAnnotation), root); ok && below != "" && file != "" {
		return path.Join(strings.TrimLeft(filepath.ToSlash(below), "/"), file)
	}
	return file
}

// Annotate sets an annotation of r, unless its metadata has the wrong shape for one.
func Annotate(r *document.Resource, key, value string) {
	if annotations := r.File.EnsureMap(r.Root, "metadata", "annotations"); annotations != nil {
		r.File.Put(annotations, key, document.NewString(value))
	}
}

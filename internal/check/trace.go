package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// A tracer follows findings on a build back to where the user has to edit.
type tracer struct {
	*checker
	root    *kustomize.Kustomization
	closure []*kustomize.Kustomization
	// byName holds the root's contents by kind and final name.
	byName map[[2]string]contents
	blamed map[string]bool
}

// trace reports false for a finding that is none of the user's making, or is told already.
func (t *tracer) trace(f finding.Finding, built *document.Resource) (finding.Finding, bool) {
	o, found := t.originOf(built)
	if !found {
		return t.root.Resource.Locate(nil, f), true
	}
	if o.entry != nil {
		generated := f.Resource
		f = o.source.Locate(o.entry, f)
		f.Resource = &finding.Resource{APIVersion: generated.APIVersion, Kind: generated.Kind, Name: o.was.name}
		f.Message = strings.ReplaceAll(f.Message, built.Name(), o.was.name)
		return f, true
	}
	// kustomize gives a namespace to every kind that it does not know, and kubectl drops it again.
	if f.Rule == namespaceForbidden && o.was.namespace == "" {
		return f, false
	}
	f.Message = strings.ReplaceAll(f.Message, built.String(), o.source.String())
	value, written := lookup(built.Root, f.Field), lookup(o.source.Root, f.Field)
	if f.Rule == namespaceMissing {
		written, _ = document.Entry(o.source.Root, "metadata")
	} else if value != nil && len(value.Content) == 0 && (written == nil || written.Value != value.Value) {
		if by, ok := t.writer(f, o, value); ok {
			// One line of a layer may write to many objects, and needs telling once.
			at := by.Rule + by.String()
			first := !t.blamed[at]
			t.blamed[at] = true
			return by, first
		}
	}
	return o.source.Locate(cmp.Or(written, document.Nearest(o.source.Root, f.Field)), f), true
}

func lookup(n *document.Node, path string) *document.Node {
	segments, _ := document.ParsePath(path)
	for _, segment := range segments {
		n = segment.In(n)
	}
	return document.Resolve(n)
}

func (t *tracer) originOf(built *document.Resource) (best origin, found bool) {
	all := t.contentsOf(t.root)
	if t.byName == nil {
		t.byName = map[[2]string]contents{}
		for _, o := range all {
			t.byName[[2]string{o.kind, o.now.name}] = append(t.byName[[2]string{o.kind, o.now.name}], o)
		}
	}
	name, namespace, most := built.Name(), built.Namespace(), 0
	if exact := t.byName[[2]string{built.Kind(), name}]; exact != nil {
		all = exact
	}
	for _, o := range all {
		if score := o.likeness(built, name, namespace); score > most {
			best, most = o, score
		}
	}
	return best, most > 0
}

// writer looks for the layer that gave a field its value, from the outermost in: in each
// kustomization's patch files, and then in its own fields and inline patches.
func (t *tracer) writer(f finding.Finding, o origin, value *document.Node) (finding.Finding, bool) {
	segments, _ := document.ParsePath(f.Field)
	if value.Value == "" || len(segments) == 0 {
		return f, false
	}
	last := segments[len(segments)-1].Key
	place := func(file *document.File, root, n *document.Node) finding.Finding {
		holder := &document.Resource{File: file, Root: root, Path: file.Name}
		at := onLineWith(holder.Locate(n, f), file, n, firstLine(value.Value))
		at.Resource = o.source.Locate(nil, f).Resource
		return at
	}
	// A patch for another object counts only in the second round, as a target overrides its name.
	for i, k := range slices.Concat(t.closure, t.closure) {
		anyName := i >= len(t.closure)
		for _, link := range slices.Backward(k.Links) {
			if link.Role != kustomization.Patch && link.Role != kustomization.Config || link.Base != nil || kustomization.Remote(link.Path) {
				continue
			}
			read := t.graph.Read(link.File)
			file := read.Doc
			if file == nil { // JSON that holds no resource is not parsed on reading
				file, _ = document.Parse(read.Path, read.Data)
			}
			for i := 0; file != nil && i < len(file.Roots); i++ {
				if n := findValue(file.Roots[i], last, value.Value); n != nil && concerns(file.Roots[i], o, anyName) {
					return place(file, file.Roots[i], n), true
				}
			}
		}
		if k.Resource == nil {
			continue
		}
		if n := findValue(k.Resource.Root, last, value.Value); n != nil {
			return place(k.Doc, k.Resource.Root, n), true
		}
	}
	// A patch may only have moved it within a list.
	if n := findValue(o.source.Root, last, value.Value); n != nil {
		return o.source.Locate(n, f), true
	}
	return f, false
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return line
}

// concerns reports false for a merge patch of another kind or, unless anyName is set, another name.
func concerns(patch *document.Node, o origin, anyName bool) bool {
	kind, name := document.Text(patch, "kind"), document.Text(patch, "metadata", "name")
	named := anyName || slices.Contains([]string{o.was.name, o.before.name, o.now.name}, name)
	return kind == "" || kind == o.kind && named || document.Text(patch, "apiVersion") == "builtin"
}

// findValue returns the scalar below n that gives a field called key that value: under the
// same key, as a JSON patch's value, or inside inline text that has both.
func findValue(n *document.Node, key, value string) *document.Node {
	for name, field := range document.Fields(n) {
		if (name.Value == key || name.Value == "value") && document.Text(field) == value {
			return field
		}
	}
	if stem := key[strings.LastIndexByte(key, '/')+1:]; n.Value != value && kustomization.Inline(n.Value) && strings.Contains(n.Value, firstLine(value)) && strings.Contains(n.Value, stem) {
		return n
	}
	for _, child := range n.Content {
		if found := findValue(child, key, value); found != nil {
			return found
		}
	}
	return nil
}

package argocd

import (
	"path"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/units/argocd/appset"
	"github.com/krmpipe/krmpipe/internal/units/argocd/template"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// keyOf returns what equal parts have in common.
func keyOf(name string, options *document.Node) string {
	if isBlank(options) {
		return name
	}
	return name + " " + string(document.EncodeJSON(options))
}

// An editor makes the edits that Argo CD makes with kustomize edit.
type editor struct {
	*kustomize.Draft
	options *document.Node
	// skipped is set once an option is left out that only the cluster knows.
	skipped bool
}

// editedPart returns a kustomization as a source's options change it.
func (w *walk) editedPart(s source, k *kustomize.Kustomization) *part {
	options := document.Get(s.node, "kustomize")
	by := &document.Resource{File: s.Object.File, Root: options, Path: s.Object.Path, Origin: s.Trail}
	e := &editor{Draft: w.Graph.Draft(k.Dir, by, options), options: options}
	for _, field := range []kustomization.Field{kustomization.NamePrefix, kustomization.NameSuffix, kustomization.Namespace} {
		if value := document.Get(options, string(field)); document.Text(value) != "" && e.usable(value) {
			e.Set(field, value)
		}
	}
	e.setImages()
	e.setReplicas()
	e.addLabels()
	if annotations := e.pairs("commonAnnotations"); annotations != nil {
		e.Set(kustomization.CommonAnnotations, overlaid(e.View().Get(kustomization.CommonAnnotations), annotations))
	}
	e.Append(kustomization.Patches, e.items("patches")...)
	complete := w.addComponents(e, s, k.Dir)
	left := e.skipped || !complete
	return w.share(keyOf(k.Path, options), &part{path: k.Dir, kustomization: e.Kustomization(), edited: true, partial: left, unfinished: left})
}

func (e *editor) usable(n *document.Node) bool {
	e.skipped = e.skipped || !template.Known(n)
	return template.Known(n)
}

// items returns the known entries of an option's list.
func (e *editor) items(option string) []*document.Node {
	var items []*document.Node
	for _, item := range document.Items(e.options, option) {
		if e.usable(item) {
			items = append(items, document.Resolve(item))
		}
	}
	return items
}

// pairs returns the known entries of an option's map, or nil. Argo CD fills in variables such as $ARGOCD_APP_NAME.
func (e *editor) pairs(option string) *document.Node {
	pairs := document.NewMap()
	for key, value := range document.Fields(document.Get(e.options, option)) {
		if strings.Contains(document.Text(value), "$") {
			e.skipped = true
		} else if e.usable(key) && e.usable(value) {
			pairs.Content = append(pairs.Content, key, document.Resolve(value))
		}
	}
	if len(pairs.Content) == 0 {
		return nil
	}
	return pairs
}

// overlaid returns the entries of a map, less those that over has, and then those of over.
func overlaid(base, over *document.Node) *document.Node {
	merged := document.NewMap()
	for key, value := range document.Fields(base) {
		if document.Get(over, key.Value) == nil {
			merged.Content = append(merged.Content, key, value)
		}
	}
	merged.Content = append(merged.Content, over.Content...)
	return merged
}

// put adds an entry to a list, in place of any with its name.
func (e *editor) put(field kustomization.Field, entry *document.Node) {
	others := slices.DeleteFunc(slices.Clone(e.View().Items(field)), func(n *document.Node) bool {
		return document.Text(n, "name") == document.Text(entry, "name")
	})
	e.Set(field, document.NewList(append(others, entry)...))
}

// setImages reads entries of the form [name=]image[:tag][@digest].
func (e *editor) setImages() {
	for _, item := range e.items("images") {
		name, image, renames := strings.Cut(document.Text(item), "=")
		if !renames {
			image = name
		}
		image, digest, _ := strings.Cut(image, "@")
		folder, last := path.Split(image)
		last, tag, _ := strings.Cut(last, ":")
		newName := folder + last
		if !renames {
			name, newName = newName, ""
		}
		if strings.ContainsAny(document.Text(item), "$*") {
			e.skipped = true
			continue
		}
		entry := document.NewStrings("name", name, "newName", newName, "newTag", tag, "digest", digest)
		e.put(kustomization.Images, entry)
	}
}

// setReplicas takes a count that is a string too, as a template can make no other.
func (e *editor) setReplicas() {
	for _, item := range e.items("replicas") {
		if name := document.Get(item, "name"); name != nil {
			e.put(kustomization.Replicas, document.NewMap(document.NewString("count"), document.NewPlain(document.Text(item, "count")), document.NewString("name"), name))
		}
	}
}

func (e *editor) addLabels() {
	labels := e.pairs("commonLabels")
	if labels == nil {
		return
	}
	entry := document.NewMap()
	if !appset.IsSet(e.options, "labelWithoutSelector") {
		if own := e.View().Get(kustomization.CommonLabels); own != nil {
			e.Set(kustomization.CommonLabels, overlaid(own, labels))
			return
		}
		document.Add(entry, "includeSelectors", document.NewPlain("true"))
	}
	if appset.IsSet(e.options, "labelIncludeTemplates") {
		document.Add(entry, "includeTemplates", document.NewPlain("true"))
	}
	document.Add(entry, "pairs", labels)
	e.Append(kustomization.Labels, entry)
}

// addComponents reports whether none was missing that the build needs.
func (w *walk) addComponents(e *editor, s source, dir string) bool {
	complete := true
	for _, item := range e.items("components") {
		name := document.Text(item)
		switch {
		case slices.ContainsFunc(e.View().Items(kustomization.Components), func(n *document.Node) bool { return document.Text(n) == name }):
		case w.Exists(path.Join(dir, name)):
			e.Append(kustomization.Components, item)
		case appset.IsSet(e.options, "ignoreMissingComponents"):
		case kustomization.Remote(name):
			e.Append(kustomization.Components, item)
		default:
			w.missingComponent(s, item, dir)
			complete = false
		}
	}
	return complete
}

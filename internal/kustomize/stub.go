package kustomize

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"sigs.k8s.io/kustomize/api/resource"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// kustomize would parse a file again for each build that uses it, and then copy each subtree once for
// every map around it. Until a step sees an object, only its identity counts. So kustomize reads a
// stub with that and a number, and the first step fills the stub in from the nodes that are parsed already.

// stubKey marks the numbers that stand for something else. No file can have it.
var stubKey = "stub" + rand.Text()

// A part is one document of a file, as kustomize cuts it, with the separator after it.
type part struct {
	text, separator []byte
	// source is the object for which a stub may stand, or nil.
	source *document.Resource
}

// documentsOf cuts a file of objects. It returns nil unless each of kustomize's documents is one of ours.
func documentsOf(file *tree.File) []part {
	if len(file.Resources) == 0 || !utf8.Valid(file.Data) {
		return nil
	}
	roots := slices.DeleteFunc(slices.Clone(file.Doc.Roots), func(root *document.Node) bool { return document.TypeOf(root) == document.Null })
	sources := map[*document.Node]*document.Resource{}
	for _, r := range file.Resources {
		if mayStub(r) {
			sources[r.Root] = r
		}
	}
	parts := cutAtSeparators(file.Data)
	for i, p := range parts {
		if isBlank(p.text) {
			continue
		}
		if len(roots) == 0 {
			return nil
		}
		// JSON has escapes that kustomize's parser may refuse.
		if roots[0].Style&yaml.FlowStyle == 0 {
			parts[i].source = sources[roots[0]]
		}
		roots = roots[1:]
	}
	if len(roots) > 0 {
		return nil
	}
	return parts
}

// cutAtSeparators cuts where kustomize does: at each line but the first that starts with ---.
func cutAtSeparators(text []byte) []part {
	var parts []part
	for {
		before, rest, _ := bytes.Cut(text, []byte("\n---"))
		_, after, found := bytes.Cut(rest, []byte("\n"))
		if !found {
			return append(parts, part{text: text})
		}
		parts, text = append(parts, part{text: before, separator: text[len(before) : len(text)-len(after)]}), after
	}
}

func isBlank(text []byte) bool {
	for line := range bytes.Lines(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("---"))); len(line) > 0 && line[0] != '#' {
			return false
		}
	}
	return true
}

// mayStub reports an object that kustomize reads just as we do, and with no error.
func mayStub(r *document.Resource) bool {
	if r.APIVersion() == builtinVersion || strings.HasSuffix(r.Kind(), "List") || r.Name() == "" || len(r.RepeatedKeys()) > 0 {
		return false
	}
	for n := range document.Nodes(r.Root) {
		if n.Alias != nil || n.Tag == "!!merge" || n.Kind == yaml.MappingNode && hasEmptyKey(n) {
			return false
		}
	}
	for _, field := range []string{"labels", "annotations"} {
		if n := document.Get(r.Root, "metadata", field); n != nil && n.Kind != yaml.MappingNode {
			return false
		}
	}
	return true
}

func hasEmptyKey(n *document.Node) bool {
	for i := 0; i < len(n.Content); i += 2 {
		if n.Content[i].Value == "" {
			return true
		}
	}
	return false
}

// mergesData reports whether a generator of k may merge into an object, which it does before any step.
func mergesData(k *Kustomization) bool {
	hasBehavior := func(entry *document.Node) bool { return document.GetFold(entry, "behavior") != nil }
	return slices.ContainsFunc(k.View.Items(kustomization.ConfigMapGenerator, kustomization.SecretGenerator), hasBehavior) ||
		k.View.Has(kustomization.Generators, kustomization.HelmCharts, kustomization.HelmChartInflationGenerator)
}

// stubbed returns the text that kustomize gets for a file of objects, and the records of the stubs in it.
func (r *recording) stubbed(file *tree.File) ([]byte, map[*document.Resource]*object) {
	parts := r.graph.prepare(file).parts()
	if parts == nil {
		return file.Data, nil
	}
	var text bytes.Buffer
	records := map[*document.Resource]*object{}
	for _, p := range parts {
		if p.source == nil || r.mergesData && (p.source.Kind() == "ConfigMap" || p.source.Kind() == "Secret") {
			text.Write(p.text)
			text.Write(p.separator)
			continue
		}
		id := identityOf(p.source.Root)
		fmt.Fprintf(&text, "apiVersion: %q\nkind: %q\nmetadata: {name: %q, namespace: %q}\n%s: %d%s", id.apiVersion, id.kind, id.name, id.namespace, stubKey, len(r.stubs), p.separator)
		records[p.source] = r.newObject(p.source)
		r.stubs = append(r.stubs, records[p.source])
	}
	return text.Bytes(), records
}

// fill gives a stub its content, and returns its record. It returns nil for any other object.
func (r *recording) fill(res *resource.Resource) *object {
	number, err := strconv.Atoi(document.Text(res.YNode(), stubKey))
	if err != nil || number < 0 || number >= len(r.stubs) {
		return nil
	}
	// kustomize may have noted where the object comes from.
	o, added := r.stubs[number], res.GetAnnotations()
	*res.YNode() = *r.liveCopy(o.Root())
	for key, value := range added {
		_ = res.PipeE(kyaml.SetAnnotation(key, value)) // the annotations of a stub's object are a map
	}
	return o
}

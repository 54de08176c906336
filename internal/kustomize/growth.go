package kustomize

import (
	"bytes"
	"errors"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// maxInline is how deep kustomize finds YAML in strings: a patch, in a transformer, in a patch to that, in an inline transformer.
const maxInline = 4

// aliasGrowthOf returns the [document.AliasGrowth] of a file and of the YAML inside its strings, or
// the finding of a limit that either breaks. doc is nil if the file does not parse.
func aliasGrowthOf(file *tree.File, doc *document.File) (int, error) {
	if doc == nil {
		return growthOfText(file.Path, file.Data, 0)
	}
	for n := range document.Nodes(document.NewList(doc.Roots...)) {
		if n.Kind == yaml.MappingNode && len(n.Content) > 2*maxKeys {
			return 0, document.OverLimit.New("this map has more than the limit of %d keys for a kustomize build", maxKeys).
				At(finding.Position{File: file.Path, Line: n.Line, Column: n.Column})
		}
	}
	return growthOfDocuments(file.Path, doc.Roots, len(doc.Source()), 0)
}

// maxKeys bounds one map of a build. kyaml looks each key up among all, which takes seconds here and minutes soon after.
const maxKeys = 50_000

func growthOfText(name string, text []byte, level int) (int, error) {
	file, err := document.Parse(name, text)
	if err == nil {
		return growthOfDocuments(name, file.Roots, len(file.Source()), level)
	}
	if fault, ok := errors.AsType[finding.Finding](err); ok && fault.Rule == document.OverLimit.ID {
		return 0, fault
	}
	// kustomize cuts at each separator and reads only the first document of a part, so it may never meet the fault.
	var roots []*document.Node
	for _, part := range cutAtSeparators(text) {
		var doc document.Node
		if yaml.NewDecoder(bytes.NewReader(part.text)).Decode(&doc) == nil {
			roots = append(roots, doc.Content...)
		}
	}
	return growthOfDocuments(name, roots, len(text), level)
}

func growthOfDocuments(name string, roots []*document.Node, size, level int) (int, error) {
	total, err := document.AliasGrowth(name, roots, size)
	if err != nil {
		return 0, err
	}
	for _, root := range roots {
		if level == maxInline || !mayHoldPatches(name, root) {
			continue
		}
		for n := range document.Nodes(root) {
			text := document.Text(n)
			if !strings.ContainsAny(text, "&[{\\") {
				continue
			}
			growth, err := growthOfText("", []byte(text), level+1)
			if fault, ok := errors.AsType[finding.Finding](err); ok {
				return 0, fault.At(finding.Position{File: name, Line: n.Line, Column: n.Column})
			}
			total += growth
		}
	}
	return total, nil
}

// mayHoldPatches is false for an ordinary object, whose strings kustomize never parses.
func mayHoldPatches(name string, root *document.Node) bool {
	version := document.Text(root, "apiVersion")
	// kustomize takes a kustomization by its file's name, whatever its apiVersion.
	return version == "" || version == "builtin" || document.IsKustomizationFile(name) || document.Get(root, "items") != nil
}

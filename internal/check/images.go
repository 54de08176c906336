package check

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
)

func (c *checker) hasImage(scope *kustomize.Kustomization, t *target) bool {
	pattern, err := regexp.Compile("^(?:" + t.image + `)(:[\w.{}-]*)?(@.*)?$`)
	if err != nil {
		return true
	}
	found := false
	c.eachImage(scope, func(image string) bool {
		found = pattern.MatchString(image) || kustomization.Inline(image) && strings.Contains(image, t.image)
		return !found
	})
	return found
}

// eachImage calls yield, until it returns false, with each string of a build's files that may become an image.
func (c *checker) eachImage(root *kustomize.Kustomization, yield func(string) bool) {
	var visit func(n *document.Node, key string, anyKey bool) bool
	visit = func(n *document.Node, key string, anyKey bool) bool {
		if n.Value != "" && (anyKey && key != "name" || slices.Contains([]string{"image", "reference", "newName", "value", "patch", "patchesStrategicMerge"}, key)) {
			return yield(document.Text(n))
		}
		for i, child := range n.Content {
			if document.TypeOf(n) == document.Map {
				if key = n.Content[i&^1].Value; i%2 == 0 {
					continue
				}
			}
			if !visit(child, key, anyKey) {
				return false
			}
		}
		return true
	}
	closure := root.Closure()
	// A configuration may name any field as an image.
	anyKey := slices.ContainsFunc(closure, func(k *kustomize.Kustomization) bool {
		return slices.ContainsFunc(k.Links, func(link kustomize.Link) bool {
			return link.Field == "configurations" && bytes.Contains(c.graph.Read(link.File).Data, []byte("images:"))
		})
	})
	for _, k := range closure {
		files := []*document.File{k.Doc}
		for _, link := range k.Links {
			if link.Base == nil && link.Role != kustomization.Data {
				files = append(files, c.graph.Read(link.File).Doc)
			}
		}
		for _, file := range files {
			if file != nil && !visit(document.NewList(file.Roots...), "", anyKey) {
				return
			}
		}
	}
}

package flux

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/index"
)

// makings is what controllers make in a cluster, from the objects that are applied there.
type makings struct {
	objects []id
	// patterns holds objects whose kind, namespace or name is known only in part, with * for the rest.
	patterns []id
}

func (m makings) has(target id) bool {
	fits := func(pattern, text string) bool {
		ok, _ := path.Match(pattern, text)
		return ok
	}
	return slices.Contains(m.objects, target) || slices.ContainsFunc(m.patterns, func(p id) bool {
		return p.remote == target.remote && fits(p.kind, target.kind) && fits(p.namespace, target.namespace) && fits(p.name, target.name)
	})
}

func (m *makings) add(remote string, made index.ID) {
	made = made.Pattern()
	i := id{remote, made.Kind, made.Namespace, made.Name}
	if strings.Contains(i.kind+i.namespace+i.name, "*") {
		m.patterns = append(m.patterns, i)
	} else {
		m.objects = append(m.objects, i)
	}
}

func (c *cluster) madeInCluster() makings {
	var m makings
	// The bootstrap makes the first source and the first Kustomization, in the repository or not.
	home := cmp.Or(c.source.namespace, bootstrapName)
	if !c.declaresNearly(c.source) {
		m.objects = append(m.objects, id{kind: c.source.kind, namespace: home, name: c.source.name})
	}
	m.objects = append(m.objects, id{kind: kustomizationKind.Kind, namespace: home, name: c.source.name})
	if c.files != nil {
		m.objects = append(m.objects, id{kind: "GitRepository", namespace: bootstrapName, name: bootstrapName})
	}
	for _, n := range c.nodes {
		for _, object := range n.set.Objects {
			if isUnknown(object.Namespace() + object.Name()) {
				m.add(n.remote, index.IDOf(object))
			}
			for _, made := range index.Made(object, object.Namespace()) {
				m.add(n.remote, made)
			}
		}
	}
	return m
}

// declaresNearly reports whether the cluster's first folder has a source of nearly the name, which was then meant.
func (c *cluster) declaresNearly(source id) bool {
	return source.name != bootstrapName && slices.ContainsFunc(c.nodes[0].set.Objects, func(object *document.Resource) bool {
		name := object.Name()
		return object.Kind() == source.kind && !finding.SameButForDigits(name, source.name) && finding.Nearest(source.name, []string{name}) != ""
	})
}

// stocks returns what the tree applies to its own cluster, under "", and to each remote one.
func (c *cluster) stocks() map[string]func() *index.Stock {
	stocks := map[string]func() *index.Stock{}
	for _, first := range c.nodes {
		if stocks[first.remote] != nil {
			continue
		}
		stocks[first.remote] = units.StockOf(func() (objects []*document.Resource) {
			for _, n := range c.nodes {
				if n.remote == first.remote {
					objects = append(objects, n.set.Objects...)
				}
			}
			return objects
		})
	}
	return stocks
}

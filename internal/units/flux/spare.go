package flux

import (
	"path"
	"slices"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// spare takes out of some fresh nodes those that the survey does not need, and that lead to no further ones.
func (c *cluster) spare(fresh []*node) []*node {
	return slices.DeleteFunc(fresh, func(n *node) bool {
		if n.draft == nil || n.woken || c.Spares == nil {
			return false
		}
		files := c.filesOfNode(n)
		if !c.Spares(n.dir, files) || c.anyMentions(files, kustomizationKind.Group+"/v") {
			return false
		}
		c.spared = append(c.spared, n)
		return true
	})
}

// filesOfNode returns the files that a node's build would take in, with no draft.
func (c *cluster) filesOfNode(n *node) []string {
	files := c.filesOf(n.dir)
	for _, component := range document.Items(spec(n.object, "components")) {
		if dir := c.DirName(path.Join(n.dir, document.Text(component))); c.RootOf(dir) != nil {
			files = append(files, c.filesOf(dir)...)
		}
	}
	return files
}

func (c *cluster) anyMentions(files []string, word string) bool {
	return slices.ContainsFunc(files, func(name string) bool { return c.Mentions(name, word) })
}

// wake returns the spared nodes that may hold the variables that some nodes wait for, and spares them no longer.
func (c *cluster) wake(waiting []*node) []*node {
	names := map[string]bool{}
	for _, n := range waiting {
		for _, target := range sourcesOfVariables(n) {
			names[target.name] = names[target.name] || c.find(target) == nil
		}
	}
	var woken []*node
	c.spared = slices.DeleteFunc(c.spared, func(n *node) bool {
		for name, missing := range names {
			n.woken = n.woken || missing && c.anyMentions(c.filesOfNode(n), name)
		}
		if n.woken {
			woken = append(woken, n)
		}
		return n.woken
	})
	return woken
}

package flux

import "slices"

// spare takes out of some fresh nodes those that the survey does not need, and that lead to no further ones.
func (c *cluster) spare(fresh []*node) []*node {
	return slices.DeleteFunc(fresh, func(n *node) bool {
		if n.k == nil || n.parent == nil || n.woken || !c.Spares(n.dir, n.k.Files()) {
			return false
		}
		if slices.ContainsFunc(n.k.Files(), func(name string) bool { return c.Mentions(name, kustomizationKind.Group+"/v") }) {
			return false
		}
		c.spared = append(c.spared, n)
		return true
	})
}

// wake returns the spared nodes that may hold the variables that some nodes wait for, and spares them no longer.
func (c *cluster) wake(waiting []*node) []*node {
	names := map[string]bool{}
	for _, n := range waiting {
		targets, _ := sourcesOfVariables(n)
		for _, target := range targets {
			names[target.name] = names[target.name] || c.find(target) == nil
		}
	}
	var woken []*node
	c.spared = slices.DeleteFunc(c.spared, func(n *node) bool {
		for name, missing := range names {
			n.woken = n.woken || missing && slices.ContainsFunc(n.k.Files(), func(file string) bool { return c.Mentions(file, name) })
		}
		if n.woken {
			woken = append(woken, n)
		}
		return n.woken
	})
	return woken
}

package document

import (
	"bytes"

	"go.yaml.in/yaml/v3"
)

// A Draft lets resources be edited as if their aliases and merge keys were spelt out, so that an
// edit changes one field and every other use of an anchor keeps its value.
type Draft struct {
	// copies holds nil for a file that has no alias.
	copies map[*File]*expansion
	twins  map[*Resource]*Resource
}

// NewDraft starts a draft of the resources. Their files must not be edited in any other way until [Draft.Commit].
func NewDraft(resources []*Resource) *Draft {
	d := &Draft{copies: map[*File]*expansion{}, twins: map[*Resource]*Resource{}}
	// A list may hold one object twice, the second time as an alias.
	uses := map[*Node]int{}
	for _, r := range resources {
		x, known := d.copies[r.File]
		if !known && r.File.hasAliases() {
			x = expand(r.File)
		}
		d.copies[r.File] = x
		if x == nil || uses[r.Root] >= len(x.copiesOf[r.Root]) {
			continue
		}
		d.twins[r] = &Resource{File: &File{}, Root: x.copiesOf[r.Root][uses[r.Root]], Path: r.Path, Index: r.Index}
		uses[r.Root]++
	}
	return d
}

// Of returns the resource to read and edit in place of r. Where nothing is shared, that is r itself.
func (d *Draft) Of(r *Resource) *Resource {
	if twin := d.twins[r]; twin != nil {
		return twin
	}
	return r
}

// Written returns the node of r that a node of its draft stands for.
func (d *Draft) Written(r *Resource, n *Node) *Node {
	if twin := d.twins[r]; twin != nil {
		return Nearest(r.Root, twin.FieldPath(n))
	}
	return n
}

// Commit gives the edits to the files. An alias or a merge key stays wherever it still says the right thing.
func (d *Draft) Commit() {
	for file, x := range d.copies {
		if x != nil {
			x.assignTo(file)
		}
	}
}

func (f *File) hasAliases() bool {
	if bytes.IndexByte(f.text, '&') < 0 {
		return false
	}
	found := false
	for _, root := range f.Roots {
		Walk(root, func(n *Node) { found = found || n.Kind == yaml.AliasNode })
	}
	return found
}

// An expansion is the data of a file as new nodes, with no alias or merge key.
type expansion struct {
	roots []*Node
	// copiesOf holds the copies of each node of the file. The first is at the place where the node is written.
	copiesOf map[*Node][]*Node
}

func expand(f *File) *expansion {
	x := &expansion{copiesOf: map[*Node][]*Node{}}
	for _, root := range f.Roots {
		x.roots = append(x.roots, Copy(root))
		x.pair(root, x.roots[len(x.roots)-1])
	}
	return x
}

func (x *expansion) pair(n, copied *Node) {
	x.copiesOf[n] = append(x.copiesOf[n], copied)
	if n.Kind == yaml.AliasNode {
		x.pair(n.Alias, copied)
		return
	}
	content := n.Content
	if n.Kind == yaml.MappingNode {
		content = flattened(n)
	}
	for i, child := range content {
		x.pair(child, copied.Content[i])
	}
}

func (x *expansion) assignTo(f *File) {
	for i, root := range f.Roots {
		f.Assign(root, x.roots[i])
	}
}

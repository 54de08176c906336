package document

// Scratch returns twins of the resources that can be edited with no effect on them or their files.
func Scratch(resources []*Resource) []*Resource {
	twins := map[*Node]*Node{}
	var twin func(n *Node) *Node
	twin = func(n *Node) *Node {
		if n == nil || twins[n] != nil {
			return twins[n]
		}
		out := *n
		twins[n] = &out
		out.Alias, out.Content = twin(n.Alias), nil
		for _, child := range n.Content {
			out.Content = append(out.Content, twin(child))
		}
		return &out
	}
	files := map[*File]*File{}
	out := make([]*Resource, len(resources))
	for i, r := range resources {
		if files[r.File] == nil {
			f := &File{Name: r.File.Name, text: r.File.text, source: r.File.source, repeats: r.File.repeats, was: map[*Node]*Node{}}
			f.secrets = r.File.secrets
			for n, was := range r.File.was {
				f.was[twin(n)] = twin(was)
			}
			for _, root := range r.File.Roots {
				f.Roots = append(f.Roots, twin(root))
			}
			files[r.File] = f
		}
		out[i] = &Resource{File: files[r.File], Root: twin(r.Root), Path: r.Path, Index: r.Index}
	}
	return out
}

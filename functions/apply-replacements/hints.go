package applyreplacements

import (
	"fmt"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// nameHint looks for the one name of a selector that keeps it from fitting.
func (r *replacer) nameHint(s selector) string {
	for i, want := range s.identity {
		relaxed := s
		relaxed.identity[i] = word{}
		var candidates []string
		for _, o := range r.objects {
			if want.text != "" && relaxed.selects(o) {
				candidates = append(candidates, o.id[i])
			}
		}
		if near := finding.Nearest(want.text, candidates); near != "" {
			return fmt.Sprintf("did you mean the %s %q?", identityKeys[i], near)
		}
	}
	return "check its kind and name against the resources as they are at this step"
}

// pathHint offers the key that a path most likely misspells, or else the fallback.
func pathHint(root *document.Node, p path, fallback string) string {
	hint := fallback
	for depth, next := range p.parts {
		w := walk{visit: func(n *document.Node, rest []part) {
			if rest != nil || next.wantsList() || document.Get(n, next.key) != nil {
				return
			}
			var keys []string
			for key := range document.Fields(n) {
				keys = append(keys, key.Value)
			}
			if near := finding.Nearest(next.key, keys); near != "" {
				hint = fmt.Sprintf("did you mean %q for %q?", near, next.key)
			}
		}}
		w.follow(root, p.parts[:depth])
	}
	return hint
}

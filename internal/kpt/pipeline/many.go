package pipeline

import (
	"cmp"
	"context"

	"github.com/krmpipe/krmpipe/internal/tree"
)

// RenderAll renders packages in parallel, each by itself. It calls done after each.
func RenderAll(ctx context.Context, roots []*tree.Package, options Options, done func()) ([]*Result, error) {
	results, errs, indexes := make([]*Result, len(roots)), make([]error, len(roots)), make([]int, len(roots))
	for i := range indexes {
		indexes[i] = i
	}
	tree.Each(indexes, func(i int) {
		results[i], errs[i] = Render(ctx, roots[i], options)
		done()
	})
	return results, cmp.Or(errs...)
}

// Join returns one result for those of the packages below dir. It has the files of those that are to be saved.
func Join(dir string, results []*Result) *Result {
	if len(results) == 1 && results[0].root.Dir == dir {
		return results[0]
	}
	all := &Result{root: &tree.Package{Dir: dir}}
	for _, result := range results {
		all.Runs, all.Findings = append(all.Runs, result.reported()...), append(all.Findings, result.Findings...)
		if result.Saved {
			all.Saved, all.Resources = true, append(all.Resources, result.Resources...)
			all.root.Subpackages = append(all.root.Subpackages, result.root)
		}
	}
	return all
}

// Package setannotations gives annotations to objects and to the templates in them.
package setannotations

import (
	_ "embed"
	"fmt"
	"path"
	"slices"

	"github.com/krmpipe/krmpipe/internal/kustomize/fieldspec"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

//go:embed README.md
var readme string

// Function is set-annotations.
var Function = &function.Function{
	Name:        "set-annotations",
	Doc:         readme,
	Repeatable:  true,
	StandsInFor: []function.Image{{Name: "set-annotations", Versions: []string{"v0.1"}}},
	Run:         run,
}

func run(pass *function.Pass) {
	if !pass.Configured("ConfigMap", "SetAnnotations", "SetAnnotationConfig") {
		return
	}
	annotations, specs, _ := fieldspec.ReadEntries(pass, "annotations", "additionalAnnotationFields")
	if len(annotations) == 0 && !pass.Failed() {
		pass.Report(pass.Config, nil, function.ConfigInvalid.New("the configuration gives no annotation"))
	}
	if pass.Failed() {
		return
	}
	count := len(annotations)
	annotations = moveFiles(pass, annotations)
	specs = append(specs, fieldspec.Metadata("annotations", true)...)
	draft := document.NewDraft(pass.Resources)
	resources := pass.Complete()
	for _, r := range resources {
		for spec := range fieldspec.For(specs, r) {
			if !annotations.Put(pass, draft.Of(r), spec) {
				return
			}
		}
	}
	draft.Commit()
	pass.Summary = fmt.Sprintf("%s on %s", finding.Count(count, "annotation"), finding.Count(len(resources), "resource"))
}

// moveFiles does what kpt does for an annotation that names a resource's file, and returns the others.
func moveFiles(pass *function.Pass, annotations fieldspec.Entries) fieldspec.Entries {
	return slices.DeleteFunc(annotations, func(e fieldspec.Entry) bool {
		if e.Key != function.PathAnnotation && e.Key != function.LegacyPathAnnotation {
			return false
		}
		for _, r := range pass.Complete() {
			if dir, _ := pass.PackageOf(r); !r.IsKptfile() {
				pass.Move(r, path.Join(dir, e.Value))
			}
		}
		return true
	})
}

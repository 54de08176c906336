package function_test

import (
	"os"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// A function that gives each object an owner, and warns where it replaces one.
func Example() {
	replaced := finding.Rule{ID: "owner-replaced", Severity: finding.Warning, Summary: "An object had another owner."}
	setOwner := &function.Function{
		Name:       "set-owner",
		Repeatable: true,
		Rules:      []finding.Rule{replaced},
		Run: func(pass *function.Pass) {
			owner := pass.Settings("owner").Text("owner")
			for _, r := range pass.Objects() {
				if old := r.Annotation("owner"); old != nil && old.Value != owner {
					pass.Report(r, old, replaced.New("%s belonged to %q", r, document.Text(old)))
				}
				function.Annotate(r, "owner", owner)
			}
		},
	}

	const input = `kind: ResourceList
functionConfig: {kind: ConfigMap, data: {owner: sales}}
items:
- apiVersion: v1
  kind: Service
  metadata:
    name: cart  # stays as it is
`
	// A program's main is function.Main(setOwner).
	function.Serve(setOwner, nil, strings.NewReader(input), os.Stdout, os.Stderr)
	// Output:
	// kind: ResourceList
	// functionConfig: {kind: ConfigMap, data: {owner: sales}}
	// items:
	// - apiVersion: v1
	//   kind: Service
	//   metadata:
	//     name: cart  # stays as it is
	//     annotations:
	//       owner: sales
}

package pipeline

import (
	"strconv"
	"strings"

	fnresultv1 "github.com/kptdev/kpt/api/fnresult/v1"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// ResultList returns the runs as kpt's FunctionResultList, with paths relative to the package.
func (r *Result) ResultList() []byte {
	runs := r.Runs
	if len(runs) == 0 && len(r.Findings) > 0 {
		runs = []Run{{Step: &Step{}, Outcome: function.Outcome{Findings: r.Findings}}}
	}
	items := document.NewList()
	for _, run := range runs {
		item := document.NewStrings("image", run.Image, "exec", run.Exec, "stderr", run.Stderr)
		document.Add(item, "exitCode", exitCode(run.Findings, run.ExitCode))
		results := run.Results()
		for _, result := range results {
			if result.File != nil {
				result.File.Path = strings.TrimPrefix(result.File.Path, r.root.Dir+"/")
			}
		}
		if len(results) > 0 {
			document.Add(item, "results", function.ResultsNode(results))
		}
		items.Content = append(items.Content, item)
	}
	list := document.NewStrings("apiVersion", fnresultv1.ResultListGVK().GroupVersion().String(), "kind", fnresultv1.ResultListGVK().Kind)
	document.Add(list, "metadata", document.NewStrings("name", fnresultv1.NewResultList().Name))
	document.Add(list, "exitCode", exitCode(r.Findings, 0))
	document.Add(list, "items", items)
	return document.Encode(list)
}

func exitCode(findings []finding.Finding, code int) *document.Node {
	if finding.Failed(findings) {
		code = max(code, 1)
	}
	return document.NewPlain(strconv.Itoa(code))
}

package pipeline

import (
	"slices"
	"strconv"
	"strings"

	fnresultv1 "github.com/kptdev/kpt/api/fnresult/v1"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// ResultList returns the runs as kpt's FunctionResultList, with paths relative to the package.
func (r *Result) ResultList() []byte {
	items := document.NewList()
	for _, run := range r.reported() {
		item := document.NewStrings("image", run.Image, "exec", run.Exec, "stderr", run.Stderr)
		document.Add(item, "exitCode", exitCode(run.Findings, run.ExitCode))
		if run.Unwanted {
			document.Add(item, "skipped", document.NewPlain("true"))
		}
		if results := r.resultsOf(run); len(results.Content) > 0 {
			document.Add(item, "results", results)
		}
		items.Content = append(items.Content, item)
	}
	list := document.NewStrings("apiVersion", fnresultv1.ResultListGVK().GroupVersion().String(), "kind", fnresultv1.ResultListGVK().Kind)
	document.Add(list, "metadata", document.NewStrings("name", fnresultv1.NewResultList().Name))
	document.Add(list, "exitCode", exitCode(r.Findings, 0))
	document.Add(list, "items", items)
	return document.Encode(list)
}

// reported returns the runs or, if none could start, one that holds the reasons.
func (r *Result) reported() []Run {
	if len(r.Runs) == 0 && len(r.Findings) > 0 {
		return []Run{{Step: &Step{}, Outcome: function.Outcome{Findings: r.Findings}}}
	}
	return r.Runs
}

// resultsOf returns another function's results as it gave them, and then krmpipe's own.
func (r *Result) resultsOf(run Run) *document.Node {
	own := run.Outcome
	if len(run.given) > 0 {
		own.Findings = run.Findings[len(run.given):]
	}
	results := own.Results()
	for _, result := range results {
		if result.File != nil {
			result.File.Path = strings.TrimPrefix(result.File.Path, r.root.Dir+"/")
		}
	}
	return document.NewList(slices.Concat(run.given, function.ResultsNode(results).Content)...)
}

func exitCode(findings []finding.Finding, code int) *document.Node {
	if finding.Failed(findings) {
		code = max(code, 1)
	}
	return document.NewPlain(strconv.Itoa(code))
}

package function

import (
	"maps"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// Results returns the outcome in its wire form. Rule, hint and position travel in the tags.
func (o Outcome) Results() framework.Results {
	var results framework.Results
	for _, f := range o.Findings {
		results = append(results, resultOf(f))
	}
	if o.Summary != "" && !finding.Failed(o.Findings) {
		results = append(results, &framework.Result{Message: o.Summary, Severity: framework.Info})
	}
	return results
}

func resultOf(f finding.Finding) *framework.Result {
	result := &framework.Result{Message: f.Message, Severity: framework.Severity(f.Severity), Tags: map[string]string{"rule": f.Rule}}
	if f.Hint != "" {
		result.Tags["hint"] = f.Hint
	}
	if f.Line > 0 {
		result.Tags["line"], result.Tags["column"] = strconv.Itoa(f.Line), strconv.Itoa(f.Column)
	}
	if f.File != "" && f.File != finding.Stdin {
		result.File = &framework.File{Path: f.File, Index: f.Index}
	}
	// The specification allows a reference only with all three names, and a field only with a reference.
	if r := f.Resource; r != nil && r.APIVersion != "" && r.Name != "" {
		result.ResourceRef = &yaml.ResourceIdentifier{
			TypeMeta: yaml.TypeMeta{APIVersion: r.APIVersion, Kind: r.Kind},
			NameMeta: yaml.NameMeta{Name: r.Name, Namespace: r.Namespace},
		}
		if f.Field != "" {
			result.Field = &framework.Field{Path: f.Field}
		}
		if f.Field != "" && f.Proposed != "" {
			result.Field.ProposedValue = f.Proposed
		}
	}
	return result
}

// ResultsNode returns results as nodes for the splicer, which are far cheaper than encoding them.
func ResultsNode(results framework.Results) *document.Node {
	list := document.NewList()
	for _, result := range results {
		n := document.NewStrings("message", result.Message, "severity", string(result.Severity))
		if ref := result.ResourceRef; ref != nil {
			document.Add(n, "resourceRef", document.NewStrings("apiVersion", ref.APIVersion, "kind", ref.Kind, "name", ref.Name, "namespace", ref.Namespace))
		}
		if field := result.Field; field != nil {
			proposed, _ := field.ProposedValue.(string)
			document.Add(n, "field", document.NewStrings("path", field.Path, "proposedValue", proposed))
		}
		if result.File != nil {
			file := document.NewStrings("path", result.File.Path)
			if result.File.Index > 0 {
				document.Add(file, "index", document.NewPlain(strconv.Itoa(result.File.Index)))
			}
			document.Add(n, "file", file)
		}
		if len(result.Tags) > 0 {
			tags := document.NewMap()
			for _, key := range slices.Sorted(maps.Keys(result.Tags)) {
				document.Add(tags, key, document.NewString(result.Tags[key]))
			}
			document.Add(n, "tags", tags)
		}
		list.Content = append(list.Content, n)
	}
	return list
}

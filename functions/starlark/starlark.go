// Package starlark runs a Starlark script on the resources, sealed off from the machine.
package starlark

import (
	_ "embed"
	"fmt"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/krmpipe/krmpipe/functions/starlark/internal/sandbox"
	"github.com/krmpipe/krmpipe/functions/starlark/internal/wire"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

//go:embed README.md
var readme string

var (
	ruleFailed = finding.Rule{ID: "script-failed", Severity: finding.Error, Summary: "A Starlark script has an error, or called fail."}
	ruleLimit  = finding.Rule{ID: "script-over-limit", Severity: finding.Error, Summary: "A Starlark script takes too much time or memory."}
	ruleModule = finding.Rule{ID: "script-needs-image", Severity: finding.Error, Summary: "A Starlark script loads a module that only the catalog's image has."}
)

// Function is starlark.
var Function = &function.Function{
	Name:        "starlark",
	Doc:         readme,
	StandsInFor: []function.Image{{Name: "starlark", Versions: []string{"v0.1", "v0.2", "v0.3", "v0.4", "v0.5"}}},
	Rules:       []finding.Rule{ruleFailed, ruleLimit, ruleModule},
	Run:         run,
}

func run(pass *function.Pass) {
	source := readSource(pass)
	if pass.Failed() {
		return
	}
	e := newExchange(pass)
	response, err := sandbox.Run(pass.Context(), func() wire.Request {
		items := e.items()
		return wire.Request{Source: source.Value, Items: items, Config: e.config(), Limits: limitsFor(pass, items)}
	})
	pass.Log = response.Log
	switch {
	case err != nil:
		pass.Report(nil, nil, function.Failed.New("starlark failed: %v", err))
	case response.Fault != nil:
		report(pass, source, response.Fault)
	default:
		if err := e.take(response.Items); err != nil {
			pass.Report(pass.Config, source, ruleFailed.New("the script %v", err))
		}
	}
}

// readSource returns the node of the script. All other keys are the script's own to read.
func readSource(pass *function.Pass) *document.Node {
	if !pass.Configured("StarlarkRun", "ConfigMap") {
		return nil
	}
	source := document.Get(pass.Config.Root, "source")
	if pass.Config.Kind() == "ConfigMap" {
		source = document.Get(pass.Config.Root, "data", "source")
	}
	if strings.TrimSpace(document.Text(source)) == "" {
		pass.Report(pass.Config, source, function.ConfigInvalid.New("the configuration has no script").WithHint("write it under `source: |`"))
	}
	return source
}

// limitsFor leaves room to convert all of a large input.
func limitsFor(pass *function.Pass, items wire.Value) wire.Limits {
	return wire.Limits{
		Time:   10*time.Second + time.Duration(len(pass.Resources))*time.Millisecond,
		Memory: 512<<20 + 64*len(items),
		Output: pass.MaxGrowth() + 8*len(items),
	}
}

func report(pass *function.Pass, source *document.Node, fault *wire.Fault) {
	var f finding.Finding
	switch fault.Cause {
	case wire.OverLimit:
		f = ruleLimit.New("the script %s", fault.Message).WithHint("look for a loop that does not end, or run the catalog's image with --use-images")
	case wire.NeedsImage:
		pass.Declined = fmt.Sprintf("the script loads %s, which the built-in starlark does not have", fault.Message)
		f = ruleModule.New("the script loads %s, which only the catalog's image has", fault.Message).
			WithHint("name the catalog's starlark image in the Kptfile, and render with a container engine")
	default:
		f = ruleFailed.New("the script failed: %s", strings.TrimPrefix(fault.Message, "fail: "))
		// It may have looked for what a step that was not run would have made.
		if pass.Target.Unfinished && fault.Ran {
			f = function.NotChecked.New("the script fails without the steps before it, so what it would do is not checked")
			f.Gap = finding.Gap{What: "pipeline step", Name: "starlark"}
		}
	}
	pass.Report(nil, nil, locate(pass.Config, source, fault, f))
}

// locate places a finding at its line of the script. Only a literal block has the script's lines.
func locate(config *document.Resource, source *document.Node, fault *wire.Fault, f finding.Finding) finding.Finding {
	f = config.Locate(source, f)
	lines := strings.Split(strings.TrimRight(source.Value, "\n"), "\n")
	switch {
	case fault.Line < 1:
	case f.Line == source.Line && f.Line > 0 && source.Style&yaml.LiteralStyle != 0:
		line := min(fault.Line, len(lines))
		f.Line += line
		indent := max(len(config.File.Line(f.Line))-len(lines[line-1]), 0)
		f.Column, f.Excerpt = indent+fault.Column, config.File.Excerpt(f.Line)
	case len(lines) > 1:
		f.Message += fmt.Sprintf(" (line %d of the script)", fault.Line)
	}
	return f
}

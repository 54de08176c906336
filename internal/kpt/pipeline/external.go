package pipeline

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/krmpipe/krmpipe/internal/kpt/runner"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// runExternal runs a step as a program or in a container.
func (r *renderer) runExternal(ctx context.Context, run *Run, in function.Input) {
	x := function.NewExchange(in)
	out, refusal := r.start(ctx, run.Step, func() []byte { return document.Encode(x.Request()) })
	if refusal != nil {
		r.refuse(run, refusal)
		return
	}
	run.Stderr, run.ExitCode = out.Stderr, out.ExitCode
	err := run.take(x, out)
	if err == nil {
		return
	}
	hint := "run it by hand on a ResourceList to see more"
	if out.Stderr != "" {
		hint = "its stderr ends with: " + lastLines(out.Stderr)
	}
	run.Findings = append(run.Findings, function.Failed.New("%s %v", run.Step, err).WithHint("%s", run.withAdvice(hint)))
}

func (r *renderer) start(ctx context.Context, step *Step, input func() []byte) (*runner.Output, *runner.Refusal) {
	if step.plugin != nil && step.Exec != "" {
		return r.Runner.ExecIn(ctx, step.plugin.Dir, step.plugin.Command, step.plugin.Env, input)
	}
	if step.Exec != "" {
		return r.Runner.Exec(ctx, step.Package, step.Exec, input)
	}
	return r.Runner.Image(ctx, step.Image, step.tag, input)
}

// take reads what a function printed. The error is a failure that none of its results
// tells of, and completes a sentence that starts with the step's name.
func (r *Run) take(x *function.Exchange, out *runner.Output) error {
	printed, err := parseOutput(out.Stdout)
	r.given, r.Findings = printed.results, x.Findings(r.String(), printed.results)
	switch {
	case finding.Failed(r.Findings):
		return nil
	case out.Failure != "":
		return errors.New(out.Failure)
	case err != nil:
		return err
	case r.Validator:
		return nil
	case printed.unusable != nil:
		return printed.unusable
	}
	changes, err := x.Match(printed.items)
	if err != nil {
		return err
	}
	if err := r.admit(changes); err != nil {
		return err
	}
	r.Changes = x.Edit(changes)
	return nil
}

// An output is what a function printed, as detached nodes.
type output struct {
	items, results []*document.Node
	// unusable says why the items are not a mutator's answer, or is nil.
	unusable error
}

// parseOutput reads a ResourceList, a List or plain documents, as kpt does.
func parseOutput(data []byte) (output, error) {
	unusableAt := func(line int, why string) error {
		return fmt.Errorf("printed no usable ResourceList: at line %d, %s", line, why)
	}
	file, err := document.Parse("its output", data)
	if err != nil {
		fault, _ := errors.AsType[finding.Finding](err)
		return output{}, unusableAt(fault.Line, fault.Message)
	}
	var out output
	silent := true
	for _, root := range file.Roots {
		if document.TypeOf(root) == document.Null {
			continue
		}
		silent = false
		items := []*document.Node{root}
		if kind := document.Text(root, "kind"); kind == "ResourceList" || kind == "List" {
			list := document.Get(root, "items")
			if shape := document.TypeOf(list); shape != document.List && shape != document.Null {
				out.unusable = unusableAt(list.Line, "the items are "+shape.String()+", where a list belongs")
			}
			items = document.Items(list)
			out.results = append(out.results, detach(root, resultsIn(root))...)
		}
		for _, item := range items {
			if shape := document.TypeOf(item); shape != document.Map {
				out.unusable = unusableAt(item.Line, "there is "+shape.String()+" where an object belongs")
			}
		}
		out.items = append(out.items, detach(root, items)...)
	}
	if silent {
		out.unusable = errors.New("printed nothing, where a ResourceList was expected")
	}
	return out, nil
}

func resultsIn(list *document.Node) []*document.Node {
	if results := document.Items(list, "results"); results != nil {
		return results
	}
	return document.Items(list, "results", "items") // the form before version 1
}

// detach copies nodes out of the document at root. The quotes and braces of JSON are no choice of style.
func detach(root *document.Node, nodes []*document.Node) []*document.Node {
	detached := make([]*document.Node, len(nodes))
	for i, n := range nodes {
		detached[i] = document.Detach(n)
		if root.Style&yaml.FlowStyle != 0 {
			document.Unstyle(detached[i])
		}
	}
	return detached
}

// lastLines returns the end of a function's stderr on one line.
func lastLines(stderr string) string {
	lines := strings.Split(stderr, "\n")
	return strings.Join(lines[max(len(lines)-3, 0):], " | ")
}

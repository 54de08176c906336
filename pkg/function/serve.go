package function

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// Serve runs the function as a program, with a ResourceList in and out, and returns the exit
// status. Items keep their order and their bytes, apart from what the function edited; after
// an error they are echoed as they came.
func Serve(f *Function, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	if len(args) == 1 && slices.Contains([]string{"--help", "-h", "help"}, args[0]) {
		fmt.Fprint(stdout, f.Doc)
		return 0
	}
	if len(args) > 0 {
		fmt.Fprintf(stderr, "%s takes a ResourceList on stdin, and no argument but --help\n", f.Name)
		return 2
	}
	outcome, err := f.serve(stdin, stdout)
	var fault finding.Finding
	if errors.As(err, &fault) {
		outcome.Findings = []finding.Finding{fault}
	} else if err != nil {
		fmt.Fprintf(stderr, "%s: %v\n", f.Name, err)
		return 2
	}
	// kustomize drops results, so repeat them on stderr.
	log := bufio.NewWriter(stderr)
	fmt.Fprint(log, outcome.Log)
	for _, found := range outcome.Findings {
		fmt.Fprint(log, found.Text())
	}
	if log.Flush() != nil || finding.Failed(outcome.Findings) {
		return 1
	}
	return 0
}

func (f *Function) serve(stdin io.Reader, stdout io.Writer) (Outcome, error) {
	data, err := document.ReadStream(finding.Stdin, stdin)
	if err != nil {
		return Outcome{}, err
	}
	list, err := ParseList(finding.Stdin, data)
	if err != nil {
		return Outcome{}, err
	}
	outcome := f.applyTo(list)
	if outcome.omitItems || document.Get(list.Root, "items") == nil {
		list.File.Put(list.Root, "items", document.NewList())
	}
	// Results that came in are an earlier function's, and its orchestrator has them already.
	list.File.Delete(list.Root, "results")
	if results := outcome.Results(); len(results) > 0 {
		list.File.Put(list.Root, "results", ResultsNode(results))
	}
	if data, _, err = list.bytes(outcome.Changes); err != nil {
		return outcome, err
	}
	if _, err := stdout.Write(data); err != nil {
		return outcome, fmt.Errorf("write the ResourceList: %w", err)
	}
	return outcome, nil
}

func (f *Function) applyTo(list *List) Outcome {
	outcome := f.Apply(context.Background(), list.Input)
	if len(list.passedOver) > 0 {
		outcome.Findings = finding.Sorted(append(outcome.Findings, list.passedOver...))
	}
	if finding.Failed(outcome.Findings) {
		list.File.Revert()
	}
	list.rearrange(outcome.Changes)
	return outcome
}

// Process makes the function a [framework.ResourceListProcessor]. It appends to the list's
// results, and after an error among them it returns them and leaves the items as they were.
func (f *Function) Process(rl *framework.ResourceList) error {
	root, items := NewList()
	for _, item := range rl.Items {
		items.Content = append(items.Content, item.YNode())
	}
	if !rl.FunctionConfig.IsNilOrEmpty() {
		document.Add(root, "functionConfig", rl.FunctionConfig.YNode())
	}
	// Functions read markers from the text, so the nodes go through it.
	list, err := ParseList("", document.Encode(root))
	if err != nil {
		return err
	}
	originals := map[*document.Node]*yaml.RNode{}
	for i, item := range document.Items(list.Root, "items") {
		originals[item] = rl.Items[i]
	}
	outcome := f.applyTo(list)
	results := outcome.Results()
	rl.Results = append(rl.Results, results...)
	if finding.Failed(outcome.Findings) {
		return results
	}
	data, changed, err := list.bytes(outcome.Changes)
	if err != nil || !changed {
		return err
	}
	output, err := ParseList("", data)
	if err != nil {
		return err
	}
	// An item that did not change stays the caller's own node.
	edited := document.Items(list.Root, "items")
	rl.Items = nil
	for i, item := range document.Items(output.Root, "items") {
		node := originals[edited[i]]
		if node == nil || !document.Equal(item, node.YNode()) || !slices.Equal(lineComments(nil, item), lineComments(nil, edited[i])) {
			node = yaml.NewRNode(item)
		}
		rl.Items = append(rl.Items, node)
	}
	return nil
}

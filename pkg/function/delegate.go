package function

import (
	"errors"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// Delegate runs code that was written for kyaml's framework, such as one of kustomize's
// filters, on twins of the resources. Its results become findings. Unless one is an error or
// the function is a validator, what it changed becomes exact edits, and what it added,
// removed or gave another path annotation is added, removed or moved.
func (p *Pass) Delegate(processor framework.ResourceListProcessor) {
	x := NewExchange(p.Input)
	request := x.Request()
	list := &framework.ResourceList{}
	for _, item := range document.Items(request, "items") {
		list.Items = append(list.Items, yaml.NewRNode(item))
	}
	if config := document.Get(request, "functionConfig"); config != nil {
		list.FunctionConfig = yaml.NewRNode(config)
	}

	err := processor.Process(list)
	if returned, ok := errors.AsType[framework.Results](err); ok && len(list.Results) == 0 {
		list.Results = returned
	}
	p.Findings = append(p.Findings, x.Findings(p.function.Name, ResultsNode(list.Results).Content)...)
	if err != nil && !p.Failed() {
		p.Report(nil, nil, Failed.New("%s failed: %v", p.function.Name, err))
	}
	if p.Failed() || p.function.Validator {
		return
	}

	items := make([]*document.Node, len(list.Items))
	for i, item := range list.Items {
		items[i] = item.YNode()
	}
	changes, err := x.Match(items)
	if err != nil {
		p.Report(nil, nil, Failed.New("%s %v", p.function.Name, err))
		return
	}
	p.Changes = append(p.Changes, x.Edit(changes)...)
	p.index, p.configs = nil, nil
}

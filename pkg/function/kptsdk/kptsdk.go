// Package kptsdk runs a function that was written on kpt's functions SDK in-process, among
// krmpipe's own. It is a package of its own so that no other function links the SDK.
package kptsdk

import (
	"errors"

	"github.com/kptdev/krm-functions-sdk/go/fn"
	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/krmpipe/krmpipe/pkg/function"
)

// Adapt returns a [function.Function]'s Run for a processor of the SDK. The processor sees what
// kpt would send it, and what it does to that becomes exact edits, as [function.Pass.Delegate] says.
func Adapt(processor fn.ResourceListProcessor) func(*function.Pass) {
	return func(pass *function.Pass) {
		pass.Delegate(framework.ResourceListProcessorFunc(func(list *framework.ResourceList) error {
			return process(processor, list)
		}))
	}
}

func process(processor fn.ResourceListProcessor, list *framework.ResourceList) error {
	own := &fn.ResourceList{Items: fn.MoveToKubeObjects(list.Items), FunctionConfig: fn.NewEmptyKubeObject()}
	if list.FunctionConfig != nil {
		own.FunctionConfig = fn.MoveToKubeObject(list.FunctionConfig)
	}
	succeeded, err := processor.Process(own)
	if len(own.Results) == 0 {
		own.LogResult(err) // the error may be results
	}
	list.Items = own.Items.CopyToResourceNodes()
	for _, result := range own.Results {
		list.Results = append(list.Results, convert(result))
	}
	if err == nil && !succeeded {
		return errors.New("it reported no success")
	}
	return err
}

func convert(result *fn.Result) *framework.Result {
	converted := &framework.Result{Message: result.Message, Severity: framework.Severity(result.Severity), Tags: result.Tags}
	if ref := result.ResourceRef; ref != nil {
		converted.ResourceRef = &yaml.ResourceIdentifier{
			TypeMeta: yaml.TypeMeta{APIVersion: ref.APIVersion, Kind: ref.Kind},
			NameMeta: yaml.NameMeta{Name: ref.Name, Namespace: ref.Namespace},
		}
	}
	if field := result.Field; field != nil {
		converted.Field = &framework.Field{Path: field.Path, ProposedValue: field.ProposedValue}
	}
	if file := result.File; file != nil {
		converted.File = &framework.File{Path: file.Path, Index: file.Index}
	}
	return converted
}

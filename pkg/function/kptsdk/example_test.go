package kptsdk_test

import (
	"os"
	"strings"

	"github.com/kptdev/krm-functions-sdk/go/fn"

	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/function/kptsdk"
)

func ExampleAdapt() {
	scale := func(list *fn.ResourceList) (bool, error) {
		return true, list.Items[0].SetNestedInt(3, "spec", "replicas")
	}
	f := &function.Function{Name: "scale", Run: kptsdk.Adapt(fn.ResourceListProcessorFunc(scale))}

	const input = `kind: ResourceList
items:
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: cart}
  spec: {replicas: 1}  # one for each zone
`
	function.Serve(f, nil, strings.NewReader(input), os.Stdout, os.Stderr)
	// Output:
	// kind: ResourceList
	// items:
	// - apiVersion: apps/v1
	//   kind: Deployment
	//   metadata: {name: cart}
	//   spec: {replicas: 3}  # one for each zone
}

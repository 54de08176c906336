// Command own-function is krmpipe with one more function built in. That is written on the kpt
// SDK, and labels each object with its namespace.
package main

import (
	"os"

	"github.com/kptdev/krm-functions-sdk/go/fn"

	"github.com/krmpipe/krmpipe/pkg/command"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/function/kptsdk"
)

// label knows nothing of krmpipe: fn.AsMain would run it too.
func label(list *fn.ResourceList) (bool, error) {
	for _, object := range list.Items {
		if object.IsLocalConfig() || object.GetNamespace() == "" {
			continue
		}
		if err := object.SetLabel("example.com/tenant", object.GetNamespace()); err != nil {
			return false, err
		}
	}
	return true, nil
}

var own = []*function.Function{{
	Name:       "label-tenant",
	Doc:        "Labels each object with its namespace.\n",
	Repeatable: true,
	Run:        kptsdk.Adapt(fn.ResourceListProcessorFunc(label)),
}}

func main() {
	os.Exit(command.Run(own, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

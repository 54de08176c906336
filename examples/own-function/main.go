// Command own-function is a KRM function on the kpt SDK. It labels each object with its namespace.
package main

import (
	"os"

	"github.com/kptdev/krm-functions-sdk/go/fn"
)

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

func main() {
	if fn.AsMain(fn.ResourceListProcessorFunc(label)) != nil {
		os.Exit(1)
	}
}

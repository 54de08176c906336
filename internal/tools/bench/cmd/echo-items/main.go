// Echo-items is the baseline for functions: one that does nothing, under
// kyaml's framework.Execute. No function built that way can cost less.
package main

import (
	"fmt"
	"os"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/kio"
)

func main() {
	nothing := framework.ResourceListProcessorFunc(func(*framework.ResourceList) error { return nil })
	streams := &kio.ByteReadWriter{Reader: os.Stdin, Writer: os.Stdout, KeepReaderAnnotations: true}
	if err := framework.Execute(nothing, streams); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// Command embed runs krmpipe's functions inside a Go program. It moves the manifests on stdin
// to the namespace that its argument names, checks them, and prints them.
package main

import (
	"fmt"
	"io"
	"os"

	"sigs.k8s.io/kustomize/kyaml/fn/framework"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	checkwaitfor "github.com/krmpipe/krmpipe/functions/check-wait-for"
	setnamespace "github.com/krmpipe/krmpipe/functions/set-namespace"
)

func move(namespace string, in io.Reader, out io.Writer) error {
	items, err := (&kio.ByteReader{Reader: in, OmitReaderAnnotations: true}).Read()
	if err != nil {
		return fmt.Errorf("read the manifests: %w", err)
	}
	config := yaml.MustParse("{apiVersion: v1, kind: ConfigMap, metadata: {name: namespace}}")
	config.SetDataMap(map[string]string{"namespace": namespace})
	steps := []struct {
		processor framework.ResourceListProcessor
		config    *yaml.RNode
	}{
		{setnamespace.Function, config},
		{checkwaitfor.Function, nil},
	}
	list := &framework.ResourceList{Items: items}
	for _, step := range steps {
		list.FunctionConfig = step.config
		// Only an error result is returned. Warnings gather in list.Results.
		if err := step.processor.Process(list); err != nil {
			return err
		}
	}
	return kio.ByteWriter{Writer: out}.Write(list.Items)
}

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: embed NAMESPACE <manifests.yaml")
		os.Exit(2)
	}
	if err := move(os.Args[1], os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

package index_test

import (
	"fmt"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/index"
)

func Example() {
	file, _ := document.Parse("app.yaml", []byte(`
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  containers:
  - envFrom: [{configMapRef: {name: settings}}, {secretRef: {name: keys}}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: shop}
`))
	x := index.New(file.Resources(), index.Options{Namespace: "shop"})
	for _, ref := range x.Needs(x.Objects()[0]) {
		fmt.Println(ref.Target, x.Get(ref.Target) != nil)
	}
	// Output:
	// /namespaces/shop/ConfigMap/settings true
	// /namespaces/shop/Secret/keys false
}

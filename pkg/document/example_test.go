package document_test

import (
	"fmt"

	"github.com/krmpipe/krmpipe/pkg/document"
)

func Example() {
	file, _ := document.Parse("app.yaml", []byte("image: web:1  # pinned\nport: 80\n"))
	file.Set(document.Get(file.Roots[0], "image"), document.NewString("web:2"))
	data, _, _ := file.Bytes()
	fmt.Print(string(data))
	// Output:
	// image: web:2  # pinned
	// port: 80
}

func ExampleThrough() {
	root, _ := document.ParseValue("containers: [{ports: [80, 443]}, {ports: [53]}]")
	for port := range document.Through("containers", "ports").Follow(root) {
		fmt.Println(document.Text(port))
	}
	// Output:
	// 80
	// 443
	// 53
}

func ExampleDraft() {
	file, _ := document.Parse("app.yaml", []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: &m {name: cart}\ndata: *m\n"))
	resources := file.Resources()
	draft := document.NewDraft(resources)
	r := draft.Of(resources[0])
	r.File.Put(document.Get(r.Root, "metadata"), "namespace", document.NewString("shop"))
	draft.Commit()
	data, _, _ := file.Bytes()
	fmt.Print(string(data))
	// Output:
	// apiVersion: v1
	// kind: ConfigMap
	// metadata: &m {name: cart, namespace: shop}
	// data: {name: cart}
}

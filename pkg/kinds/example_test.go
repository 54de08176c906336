package kinds_test

import (
	"fmt"

	"github.com/krmpipe/krmpipe/pkg/kinds"
)

func Example() {
	catalog := kinds.New(nil, nil)
	fmt.Println(catalog.Scope(kinds.GroupKind{Group: "apps", Kind: "Deployment"}))
	fmt.Println(catalog.Schema("apps/v1", "Deployment").Field("spec").Field("replicas").Type())
	// Output:
	// Namespaced
	// integer
}

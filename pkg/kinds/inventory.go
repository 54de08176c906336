package kinds

import "github.com/krmpipe/krmpipe/pkg/document"

// IsInventory reports whether r is where kpt live, or another user of cli-utils, records what it has applied.
func IsInventory(r *document.Resource) bool {
	switch r.Kind() {
	case "ResourceGroup":
		return r.Group() == "kpt.dev"
	case "ConfigMap":
		return document.Get(r.Root, "metadata", "labels", "cli-utils.sigs.k8s.io/inventory-id") != nil
	}
	return false
}

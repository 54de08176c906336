package document

import (
	"testing"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

func TestSubjectNamesTheFaultButNoSecretOrSetter(t *testing.T) {
	f, err := Parse("a.yaml", []byte(`apiVersion: v1
kind: Secret
metadata: {name: db, namespace: shop}
stringData: {password: hunter}
subjects:
- {kind: ServiceAccount, name: cart}
team: sales # kpt-set: ${team}
step: {image: apply-setters, configMap: {team: sales}}
`))
	if err != nil {
		t.Fatal(err)
	}
	r := f.Resources()[0]
	entry := Items(r.Root, "subjects")[0]
	for n, want := range map[*Node]string{
		r.Root: "", Get(r.Root, "metadata"): "", Get(r.Root, "metadata", "namespace"): "shop",
		entry: "cart", entry.Content[0]: "cart", Get(entry, "kind"): "ServiceAccount",
		Get(r.Root, "stringData", "password"): "", Get(r.Root, "team"): "", Get(r.Root, "step", "configMap", "team"): "",
	} {
		if got := r.Locate(n, finding.Finding{}); got.Subject != want {
			t.Errorf("%s has the subject %q, want %q", got.Field, got.Subject, want)
		}
	}
}

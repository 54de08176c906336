package change

import (
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/krmpipe/krmpipe/internal/explain/manual"
	"github.com/krmpipe/krmpipe/pkg/document"
)

func updates(t testing.TB) []txtar.File {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/updates.txtar")
	if err != nil || len(archive.Files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	return archive.Files
}

// objectIn returns nil unless the text is one object.
func objectIn(text string) *document.Resource {
	file, err := document.Parse("a.yaml", []byte(text))
	if err != nil || len(file.Resources()) != 1 {
		return nil
	}
	return file.Resources()[0]
}

func TestValuesThatAreNotKnownYetAreNotCompared(t *testing.T) {
	for name, change := range map[string]string{
		"variable":  " apiVersion: apps/v1\n kind: Deployment\n-spec: {selector: {matchLabels: {app: a}}}\n+spec: {selector: {matchLabels: {app: '${APP}'}}}\n",
		"encrypted": " apiVersion: v1\n kind: Secret\n immutable: true\n-data: {a: 'ENC[one]'}\n+data: {a: 'ENC[two]'}\n",
	} {
		before, after := manual.Sides(change)
		if refused := refusalsOf(objectIn(before), objectIn(after)); refused != nil {
			t.Errorf("%s: got %+v", name, refused)
		}
	}
}

func FuzzRefusals(f *testing.F) {
	for _, c := range updates(f) {
		before, after := manual.Sides(string(c.Data))
		f.Add(before, after)
	}
	f.Fuzz(func(t *testing.T, before, after string) {
		old, now := objectIn(before), objectIn(after)
		if old == nil || now == nil {
			t.Skip("the input is not two objects")
		}
		for _, each := range refusalsOf(old, now) {
			if each.at == nil {
				t.Errorf("%+v has no place", each)
			}
		}
		if refused := refusalsOf(now, objectIn(after)); refused != nil && len(now.RepeatedKeys()) == 0 {
			t.Errorf("no change is refused: %+v", refused)
		}
	})
}

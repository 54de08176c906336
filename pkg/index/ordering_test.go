package index

import (
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	cliobject "sigs.k8s.io/cli-utils/pkg/object"
	"sigs.k8s.io/cli-utils/pkg/object/dependson"
	"sigs.k8s.io/cli-utils/pkg/object/mutation"
)

func sameID(ours ID, theirs cliobject.ObjMetadata) bool {
	return ours.Group == theirs.GroupKind.Group && ours.Kind == theirs.GroupKind.Kind && ours.Namespace == theirs.Namespace && ours.Name == theirs.Name
}

func FuzzParseDependsOn(f *testing.F) {
	for _, seed := range []string{"", "/Namespace/shop", " apps/namespaces/a/Deployment/b ,\n/Namespace/a\n", "a/b/c,", "apps/v1/namespaces/a/B/c", "a/Namespaces/b/C/d", "\u00a0//\u0085"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, annotation string) {
		ours, entries := ParseDependsOn(annotation), strings.Split(annotation, ",")
		if len(ours) != len(entries) {
			t.Fatalf("got %d entries, want %d", len(ours), len(entries))
		}
		for i, d := range ours {
			theirs, err := dependson.ParseObjMetadata(entries[i])
			if d.Valid != (err == nil) || !sameID(d.ID, theirs) {
				t.Errorf("got %+v; cli-utils has %+v, %v", d, theirs, err)
			}
			if !strings.HasPrefix(annotation[d.Start:], d.Text) || strings.Count(annotation[:d.Start], ",") != i {
				t.Errorf("entry %d, %q, is not at %d", i, d.Text, d.Start)
			}
		}
	})
}

func FuzzParseMutations(f *testing.F) {
	for _, seed := range []string{
		"", "a: b", "- 1", "- null", "- token: [a]", "[]\n---\n{",
		"- sourceRef:\n    kind: A\n    name: b\n    namespace: shop\n    apiVersion: apps/v1\n  sourcePath: $.a\n  targetPath: $.b\n  token: ${c}\n",
		`[{"SOURCEREF": {"group": "g", "apiVersion": "h/v1", "Namespace": "shop"}}]`,
		"- sourceRef: {name: yes, namespace: 010, kind: 1.10}",
		"- sourceRef: {namespace: a, Namespace: b}",
		"- sourceRef: {namespace: a, namespace: b}",
		"- sourceRef: &r {namespace: &shop shop}\n- sourceRef: {<<: *r}",
		"\ufeff- sourceRef:\r\n    namespace: 'shop'\r\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, annotation string) {
		var u unstructured.Unstructured
		u.SetAnnotations(map[string]string{MutationAnnotation: annotation})
		theirs, theirErr := mutation.ReadAnnotation(&u)
		ours, err := ParseMutations(annotation)
		if (err == nil) != (theirErr == nil) || err == nil && len(ours) != len(theirs) {
			t.Fatalf("got %+v, %v; cli-utils has %+v, %v", ours, err, theirs, theirErr)
		}
		for i, m := range ours {
			if want := theirs[i]; !sameID(m.Source, want.SourceRef.ToObjMetadata()) || m.SourcePath != want.SourcePath || m.TargetPath != want.TargetPath || m.Token != want.Token {
				t.Errorf("got %+v; cli-utils has %+v", m, want)
			}
			if m.NamespaceStart >= 0 && !strings.HasPrefix(annotation[m.NamespaceStart:], m.Source.Namespace) {
				t.Errorf("the namespace %q is not at %d", m.Source.Namespace, m.NamespaceStart)
			}
		}
	})
}

func TestNamespaceStartIsTheValue(t *testing.T) {
	for _, before := range []string{"- sourceRef: {name: shop, namespace: ", "- sourceRef:\r\n    namespace: &shop ", "\ufeff- sourceRef:\n    Namespace: "} {
		annotation := before + "shop"
		if strings.Contains(before, "{") {
			annotation += "}"
		}
		if got, err := ParseMutations(annotation); err != nil || len(got) != 1 || got[0].NamespaceStart != len(before) {
			t.Errorf("%q: got %+v, %v; want the offset %d", annotation, got, err, len(before))
		}
	}
}

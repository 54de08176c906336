package index

import (
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// accountForms lists the ways to name a ServiceAccount in text: a prefix, the namespace, a
// separator and the name. A form with no separator names all accounts of the namespace.
var accountForms = [...]struct{ prefix, separator string }{
	{"system:serviceaccount:", ":"},
	{"system:serviceaccounts:", ""},
	{".svc.id.goog[", "/"},        // GKE Workload Identity
	{"cluster.local/ns/", "/sa/"}, // Istio and SPIFFE
}

// fromText finds host names and account names anywhere in a string.
func (f *finder) fromText(n *document.Node) {
	text := document.Text(n)
	if len(text) < len("*.a.svc") {
		return
	}
	for at := range occurrences(text, ".svc") {
		start := labelStart(text, at)
		if end := at + len(".svc"); start == at || start < 2 || text[start-1] != '.' || labelEnd(text, end, "") > end {
			continue
		}
		if name := text[labelStart(text, start-1) : start-1]; name != "" || text[start-2] == '*' {
			f.inText(n, start, ID{service, text[start:at], name})
		}
	}
	for _, form := range accountForms {
		for at := range occurrences(text, form.prefix) {
			start := at + len(form.prefix)
			target := ID{GroupKind: ServiceAccount, Namespace: text[start:labelEnd(text, start, "")]}
			rest, ok := strings.CutPrefix(text[start+len(target.Namespace):], form.separator)
			if form.separator != "" {
				target.Name = strings.TrimRight(rest[:labelEnd(rest, 0, ".")], ".")
			}
			if ok && target.Namespace != "" && (target.Name != "" || form.separator == "" || strings.HasPrefix(rest, "*")) {
				f.inText(n, start, target)
			}
		}
	}
}

func occurrences(text, word string) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for at := 0; ; at += len(word) {
			skip := strings.Index(text[at:], word)
			if at += skip; skip < 0 || !yield(at) {
				return
			}
		}
	}
}

func inLabel(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '-'
}

func labelStart(text string, end int) int {
	for end > 0 && inLabel(text[end-1]) {
		end--
	}
	return end
}

func labelEnd(text string, start int, also string) int {
	for start < len(text) && (inLabel(text[start]) || strings.IndexByte(also, text[start]) >= 0) {
		start++
	}
	return start
}

func (f *finder) fromAnnotations() {
	for key, value := range document.Fields(document.Get(f.Root, "metadata", "annotations")) {
		switch key.Value {
		case DependsOnAnnotation:
			for _, d := range ParseDependsOn(document.Text(value)) {
				if d.Valid && d.Namespace != "" {
					f.inText(value, d.Start+len(d.Group)+len("/namespaces/"), d.ID)
				} else if d.Valid && d.GroupKind == Namespace {
					f.inText(value, d.Start+len("/Namespace/"), ID{GroupKind: Namespace, Namespace: d.Name})
				}
			}
		case MutationAnnotation:
			mutations, _ := ParseMutations(document.Text(value))
			for _, m := range mutations {
				if m.NamespaceStart >= 0 {
					f.inText(value, m.NamespaceStart, m.Source)
				}
			}
		case "cert-manager.io/inject-ca-from":
			f.slashed(value, kinds.GroupKind{Group: "cert-manager.io", Kind: "Certificate"})
		case "cert-manager.io/inject-ca-from-secret":
			f.slashed(value, secret)
		}
	}
}

// slashed records a reference of the form namespace/name.
func (f *finder) slashed(n *document.Node, kind kinds.GroupKind) {
	if namespace, name, ok := strings.Cut(document.Text(n), "/"); ok && name != "" {
		f.inText(n, 0, ID{kind, namespace, name})
	}
}

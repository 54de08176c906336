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
		if start == at || start < 2 || text[start-1] != '.' || !endsHost(text[at+len(".svc"):]) {
			continue
		}
		if name, ok := serviceBefore(text[:start-1]); ok {
			f.inText(n, start, ID{Service, text[start:at], name})
		}
	}
	for _, form := range accountForms {
		for at := range occurrences(text, form.prefix) {
			// Another word or trust domain may end as the prefix does.
			if form.prefix[0] == '.' || at == 0 || !inWord(text[at-1]) && text[at-1] != '.' {
				f.fromAccount(n, at+len(form.prefix), form.separator)
			}
		}
	}
}

// endsHost reports whether what follows ".svc" leaves it the name of a Service of the cluster.
// Any other domain than the default ones may as well be a stranger's.
func endsHost(rest string) bool {
	for _, domain := range [...]string{".cluster.local", ".clusterset.local"} {
		rest = strings.TrimPrefix(rest, domain)
	}
	rest = strings.TrimPrefix(rest, ".")
	return rest == "" || !inWord(rest[0])
}

// serviceBefore returns the name of the Service that text ends in, which is "" for a wildcard.
func serviceBefore(text string) (name string, ok bool) {
	start := labelStart(text, len(text))
	name = text[start:]
	if start == 0 {
		return name, name != ""
	}
	switch text[start-1] {
	case '_':
		return "", false
	case '$', '}', ')':
		return unknownName, true
	case '*':
		return name, true
	}
	return name, name != ""
}

// fromAccount reads the namespace that starts at an offset of the string n, and the name after it.
func (f *finder) fromAccount(n *document.Node, start int, separator string) {
	text := document.Text(n)
	target := ID{GroupKind: ServiceAccount, Namespace: text[start:labelEnd(text, start, "")]}
	rest, ok := strings.CutPrefix(text[start+len(target.Namespace):], separator)
	if separator != "" {
		target.Name = strings.TrimRight(rest[:labelEnd(rest, 0, ".")], ".")
		rest = rest[len(target.Name):]
	}
	named := target.Name != "" || separator == "" || strings.HasPrefix(rest, "*")
	if ok && named && target.Namespace != "" && !strings.HasPrefix(rest, "_") {
		f.inText(n, start, target)
	}
}

func occurrences(text, word string) func(yield func(int) bool) {
	return func(yield func(int) bool) {
		for at := 0; ; at += len(word) {
			skip := strings.Index(text[at:], word)
			at += skip
			if skip < 0 || !yield(at) {
				return
			}
		}
	}
}

func inLabel(c byte) bool {
	return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' || c >= '0' && c <= '9' || c == '-'
}

func inWord(c byte) bool { return inLabel(c) || c == '_' }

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
			f.slashed(value, Secret)
		}
	}
}

// slashed records a reference of the form namespace/name.
func (f *finder) slashed(n *document.Node, kind kinds.GroupKind) {
	if namespace, name, ok := strings.Cut(document.Text(n), "/"); ok && name != "" {
		f.inText(n, 0, ID{kind, namespace, name})
	}
}

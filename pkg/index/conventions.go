package index

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// conventions lists how the names of fields end, in lower case, by which custom resources and the
// values of charts refer to built-in kinds. Such a field holds a name, or a map with one.
var conventions = []struct {
	kind    kinds.GroupKind
	endings []string
}{
	{Secret, []string{"secretref", "secretkeyref", "secretname", "existingsecret", "imagepullsecrets"}},
	{ConfigMap, []string{"configmapref", "configmapkeyref", "configmapname", "configmap"}},
	{ServiceAccount, []string{"serviceaccountname", "serviceaccountref"}},
	{Claim, []string{"claimname", "existingclaim"}},
}

// fromConventions finds the needs of a custom resource that no table has.
func (f *finder) fromConventions() {
	spec := document.Get(f.Root, "spec")
	if spec == nil {
		return
	}
	known := map[*document.Node]bool{}
	for _, need := range f.needs {
		known[need.NameNode] = true
	}
	read := f.byConvention
	if IsConfigConnector(f.kind) {
		read = f.byConfigConnector
	}
	document.Walk(spec, func(m *document.Node) {
		if len(m.Content) == 0 {
			return
		}
		for key, value := range document.Fields(m) {
			for n := range eachEntry.Follow(value) {
				if _, name := document.Entry(n, "name"); !known[n] && !known[name] {
					read(m, key.Value, n)
				}
			}
		}
	})
}

var eachEntry = document.Through()

// byConvention reads the value n, or one of its entries, that stands under a key of the map m.
func (f *finder) byConvention(m *document.Node, key string, n *document.Node) {
	isMap := document.TypeOf(n) == document.Map
	if isMap && document.Get(n, "kind") != nil && strings.HasSuffix(strings.TrimSuffix(key, "s"), "Ref") {
		guessed(object)(f, n, anyKind)
		return
	}
	lower := strings.ToLower(key)
	for _, convention := range conventions {
		for _, ending := range convention.endings {
			switch {
			case !strings.HasSuffix(lower, ending):
			case isMap:
				guessed(under("name", "namespace"), keys)(f, n, convention.kind)
				return
			default:
				guessed(under(key, "namespace"))(f, m, convention.kind)
				return
			}
		}
	}
}

// byConfigConnector reads a field that Config Connector waits on until its target is ready.
func (f *finder) byConfigConnector(_ *document.Node, key string, n *document.Node) {
	field, isRef := strings.CutSuffix(strings.TrimSuffix(key, "s"), "Ref")
	if !isRef || document.Text(n, "name") == "" || document.Get(n, "external") != nil {
		return
	}
	kind := configConnectorKind(key, n)
	// The last word of a field's name is nearly always that of the kind: kmsKeyRef names a KMSCryptoKey.
	if word := field[max(strings.LastIndexFunc(field, unicode.IsUpper), 0):]; kind.Kind == "*" && word != "" {
		kind.Kind += strings.ToUpper(word[:1]) + word[1:]
	}
	if kind != Secret {
		kind.Kind = cmp.Or(document.Text(n, "kind"), kind.Kind)
	}
	needed(under("name", "namespace"), keys)(f, n, kind)
}

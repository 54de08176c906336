package custom

import (
	"net/url"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/openapi"
	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// CheckDefinition judges a CRD of today, once the fields and types outside its schemas are judged.
// It passes over any other object.
func (j *Judge) CheckDefinition(o *rules.Object) {
	if o.Kind() != "CustomResourceDefinition" || o.APIVersion() != "apiextensions.k8s.io/v1" {
		return
	}
	d, spec := definition{o}, document.Get(o.Root, "spec")
	if !d.require(o.Root, "spec") {
		return
	}
	d.require(spec, "group", "names", "scope", "versions")
	d.among(document.Get(spec, "scope"), "Cluster", "Namespaced")
	d.checkNames(spec)
	d.checkGroup(document.Get(spec, "group"))
	d.checkVersions(document.Get(spec, "versions"))
	d.checkConversion(document.Get(spec, "conversion"))
	if n := document.Get(spec, "preserveUnknownFields"); document.IsTrue(n) {
		o.Invalid(n, "be false; set x-kubernetes-preserve-unknown-fields in the schema instead")
	}
	for _, entry := range document.Items(spec, "versions") {
		if schema := schemaIn(entry); schema != nil {
			j.lint(o, schema)
		}
	}
}

// soundKey remembers whether a schema has no fault, so that one under many overlays is judged once.
type soundKey struct {
	schema openapi.Fingerprint
	// lenient is set if placeholders are passed over.
	lenient bool
}

func (j *Judge) lint(o *rules.Object, schema *document.Node) {
	lint := func(o *rules.Object) { openapi.Lint(o, schema) }
	key := soundKey{j.fingerprint(schema, o.Origin == nil), j.pass.Target.FillsPlaceholders()}
	if !function.Remember(j.pass.Known.Memo, key, func() bool { return len(o.Trial(lint)) == 0 }) {
		lint(o)
	}
}

// A definition is a CRD that is being judged.
type definition struct{ *rules.Object }

// require reports each field that a map lacks or has empty, and returns whether it has them all.
func (d definition) require(holder *document.Node, names ...string) (complete bool) {
	complete = document.TypeOf(holder) == document.Map
	for _, name := range names {
		if document.TypeOf(holder) == document.Map && isEmpty(document.Get(holder, name)) {
			d.Missing(holder, name)
			complete = false
		}
	}
	return complete
}

func isEmpty(n *document.Node) bool {
	return document.TypeOf(n) != document.Map && document.Text(n) == "" && len(document.Items(n)) == 0
}

func (d definition) among(n *document.Node, allowed ...string) {
	if text := document.Text(n); text != "" && !slices.Contains(allowed, text) {
		d.NotAmong(n, allowed)
	}
}

func (d definition) checkLabel(n *document.Node) {
	if document.TypeOf(n) == document.String && validation.IsDNS1035Label(document.Text(n)) != nil {
		d.Invalid(n, "be at most 63 lower-case letters, digits and dashes, and start with a letter")
	}
}

func (d definition) checkNames(spec *document.Node) {
	names := document.Get(spec, "names")
	d.require(names, "kind", "plural")
	plural, kind, listKind := document.Get(names, "plural"), document.Get(names, "kind"), document.Get(names, "listKind")
	for _, n := range slices.Concat(document.Items(names, "shortNames"), document.Items(names, "categories"), []*document.Node{plural}) {
		d.checkLabel(n)
	}
	if singular := document.Get(names, "singular"); !isEmpty(singular) {
		d.checkLabel(singular)
	}
	for _, n := range []*document.Node{kind, listKind} {
		if text := document.Text(n); text != "" && validation.IsDNS1035Label(strings.ToLower(text)) != nil {
			d.Invalid(n, "be at most 63 letters, digits and dashes, and start with a letter")
		}
	}
	if document.Text(kind) != "" && document.Text(kind) == document.Text(listKind) {
		d.Invalid(listKind, "differ from kind")
	}
}

func (d definition) checkGroup(n *document.Node) {
	group := document.Text(n)
	if group == "" {
		return
	}
	if !strings.Contains(group, ".") || validation.IsDNS1123Subdomain(group) != nil {
		d.Invalid(n, "be a domain name in lower case, with at least one dot")
	}
	name, plural := document.Get(d.Root, "metadata", "name"), document.Get(d.Root, "spec", "names", "plural")
	if want := document.Text(plural) + "." + group; name != nil && document.Text(plural) != "" && d.Name() != want && d.Sound(n) && d.Sound(plural) {
		f := d.Rejected(rules.ValueInvalid, name).WithHint("it must be spec.names.plural, a dot and spec.group")
		if !d.Hidden(n) && !d.Hidden(plural) {
			f = f.WithGuess(d.SetEdit(name, want))
		}
		d.Report(name, f)
	}
	if strings.HasSuffix("."+group, ".k8s.io") || strings.HasSuffix("."+group, ".kubernetes.io") {
		d.checkApproval(n)
	}
}

// checkApproval judges the annotation that a CRD needs in one of Kubernetes's own groups.
func (d definition) checkApproval(group *document.Node) {
	const key = "api-approved.kubernetes.io"
	text := document.Text(d.Annotation(key))
	address, err := url.ParseRequestURI(text)
	switch {
	case text == "" && !d.Fragment():
		d.Report(group, d.Rejected(rules.ValueInvalid, group).WithHint("this group needs the annotation %s, or else choose another", key))
	case text != "" && !strings.HasPrefix(text, "unapproved") && (err != nil || address.Host == ""):
		d.Invalid(d.Annotation(key), `be a URL, or start with "unapproved"`)
	}
}

func (d definition) checkVersions(list *document.Node) {
	var names []string
	stored := 0
	for _, entry := range document.Items(list) {
		if d.require(entry, "name", "schema") {
			d.require(document.Get(entry, "schema"), "openAPIV3Schema")
		}
		name := document.Get(entry, "name")
		d.checkLabel(name)
		if name != nil && slices.Contains(names, name.Value) {
			d.Duplicate(name)
			continue
		}
		names = append(names, document.Text(name))
		if storage := document.Get(entry, "storage"); document.IsTrue(storage) {
			if stored++; stored > 1 {
				d.Conflict(storage, "which only one version may set")
			}
		}
		if warning := document.Get(entry, "deprecationWarning"); document.TypeOf(warning) == document.String && !document.IsTrue(document.Get(entry, "deprecated")) {
			d.Conflict(warning, "which needs deprecated: true")
		}
		d.checkColumns(document.Items(entry, "additionalPrinterColumns"))
		d.checkScale(document.Get(entry, "subresources", "scale"))
	}
	if entries := document.Items(list); stored == 0 && len(entries) > 0 {
		last := entries[len(entries)-1]
		if storage := document.Get(last, "storage"); storage != nil {
			d.Invalid(storage, "be true in exactly one version")
		} else if document.TypeOf(last) == document.Map {
			d.Missing(last, "storage")
		}
	}
}

func (d definition) checkColumns(columns []*document.Node) {
	for _, column := range columns {
		d.require(column, "name", "type", "jsonPath")
		d.among(document.Get(column, "type"), "boolean", "date", "integer", "number", "string")
		d.among(document.Get(column, "format"), "byte", "date", "date-time", "double", "float", "int32", "int64", "password")
		d.startsWith(document.Get(column, "jsonPath"), ".")
	}
}

func (d definition) checkScale(scale *document.Node) {
	d.require(scale, "specReplicasPath", "statusReplicasPath")
	d.startsWith(document.Get(scale, "specReplicasPath"), ".spec.")
	d.startsWith(document.Get(scale, "statusReplicasPath"), ".status.")
	d.startsWith(document.Get(scale, "labelSelectorPath"), ".spec.", ".status.")
}

func (d definition) startsWith(n *document.Node, prefixes ...string) {
	text := document.Text(n)
	if text != "" && !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) }) {
		d.Invalid(n, "start with %s", finding.Quoted(prefixes, "or"))
	}
}

func (d definition) checkConversion(conversion *document.Node) {
	if !d.require(conversion, "strategy") {
		return
	}
	strategy, webhook := document.Get(conversion, "strategy"), document.Get(conversion, "webhook")
	d.among(strategy, "None", "Webhook")
	if strategy.Value == "None" && (!isEmpty(document.Get(webhook, "conversionReviewVersions")) || !isEmpty(document.Get(webhook, "clientConfig"))) {
		d.Conflict(webhook, "which needs strategy: Webhook")
	}
	if strategy.Value != "Webhook" || !d.require(conversion, "webhook") || !d.require(webhook, "clientConfig", "conversionReviewVersions") {
		return
	}
	versions := document.Get(webhook, "conversionReviewVersions")
	if d.Sound(versions) && !slices.ContainsFunc(document.Items(versions), func(n *document.Node) bool { return document.Text(n) == "v1" || document.Text(n) == "v1beta1" }) {
		d.Invalid(versions, `hold "v1" or "v1beta1"`)
	}
	client := document.Get(webhook, "clientConfig")
	address, service := document.Get(client, "url"), document.Get(client, "service")
	switch hasAddress, hasService := !isEmpty(address), !isEmpty(service); {
	case hasAddress && hasService:
		d.Conflict(address, "which is not allowed together with service")
	case !hasAddress && !hasService && document.TypeOf(client) == document.Map:
		d.Missing(client, "service", "url")
	}
	d.startsWith(address, "https://")
	d.require(service, "name", "namespace")
	d.startsWith(document.Get(service, "path"), "/")
}

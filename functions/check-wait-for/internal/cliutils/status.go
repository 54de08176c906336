package cliutils

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/live"
	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// What kpt does with a status that cli-utils cannot read.
const (
	hangs          = "kpt live apply waits for ever"
	panics         = "kpt live apply --output table panics"
	hangsAndPanics = hangs + ", and panics with --output table"
)

// A shape is a status or a part of one, either as a CRD declares it or as a manifest spells it.
type shape interface {
	// kind is Any where it is unknown or harmless.
	kind() kinds.Type
	// field returns nil if there is none. lacks reports that this is certain.
	field(name string) (inner shape, lacks bool)
	// null reports that the value is, or is declared to be able to be, null.
	null() bool
	members() []shape
	node() *document.Node
}

// checkShape calls report for each part of a status that kstatus or the table printer cannot read.
func checkShape(status shape, report func(at shape, fault, effect, hint string)) {
	wrong := func(at shape, name string, want kinds.Type, effect string) bool {
		if at == nil || at.kind() == want || at.kind() == kinds.Any {
			return false
		}
		report(at, name+" is "+live.Article(at.kind()), effect, "make it "+live.Article(want))
		return true
	}
	if wrong(status, "status", kinds.Object, hangs) || status == nil {
		return
	}
	generation, _ := status.field("observedGeneration")
	switch {
	case generation == nil:
	case generation.kind() == kinds.Number:
		report(generation, "status.observedGeneration is a fraction", hangs, "make it an integer")
	case !wrong(generation, "status.observedGeneration", kinds.Integer, hangs) && generation.null():
		report(generation, "status.observedGeneration is null", hangs, "make it an integer that is never null")
	}
	conditions, _ := status.field("conditions")
	if wrong(conditions, "status.conditions", kinds.Array, hangs) || conditions == nil {
		return
	}
	for _, entry := range conditions.members() {
		if wrong(entry, "a condition", kinds.Object, hangsAndPanics) {
			continue
		}
		for _, name := range []string{"type", "status"} {
			inner, lacks := entry.field(name)
			wrong(inner, "a condition's "+name, kinds.String, hangsAndPanics)
			if lacks {
				report(entry, "a condition has no "+name, panics, "give each condition a type and a status, both strings")
			}
		}
		for _, name := range []string{"reason", "message"} {
			inner, _ := entry.field(name)
			wrong(inner, "a condition's "+name, kinds.String, hangs)
		}
	}
}

// declared is a shape in a CRD.
type declared struct {
	schema *kinds.Schema
	at     *document.Node
}

func (d declared) node() *document.Node { return cmp.Or(document.Get(d.at, "type"), d.at) }

func (d declared) kind() kinds.Type {
	if kind := d.schema.Type(); kind != kinds.IntOrString && kind != kinds.Quantity {
		return kind
	}
	return kinds.Any
}

func (d declared) field(name string) (shape, bool) {
	at, schema := document.Get(d.at, "properties", name), d.schema.Field(name)
	if at == nil {
		return nil, schema == nil && !d.schema.Open()
	}
	return declared{schema, at}, false
}

func (d declared) null() bool { return document.Text(d.at, "nullable") == "true" }

func (d declared) members() []shape {
	return []shape{declared{d.schema.Elem(), document.Get(d.at, "items")}}
}

// literal is a shape in a manifest.
type literal struct{ at *document.Node }

func (l literal) node() *document.Node { return l.at }

func (l literal) null() bool { return document.TypeOf(l.at) == document.Null }

func (l literal) kind() kinds.Type {
	// JSON spells 2.0 as 2.
	if value, err := strconv.ParseFloat(document.Text(l.at), 64); err == nil && document.TypeOf(l.at) == document.Float && value == math.Trunc(value) {
		return kinds.Integer
	}
	return [...]kinds.Type{
		document.Null: kinds.Any, document.String: kinds.String, document.Boolean: kinds.Boolean, document.Integer: kinds.Integer,
		document.Float: kinds.Number, document.List: kinds.Array, document.Map: kinds.Object,
	}[document.TypeOf(l.at)]
}

func (l literal) field(name string) (shape, bool) {
	if n := document.Get(l.at, name); n != nil {
		return literal{n}, document.TypeOf(n) == document.Null
	}
	return nil, true
}

func (l literal) members() []shape {
	var members []shape
	for _, item := range document.Items(l.at) {
		members = append(members, literal{item})
	}
	return members
}

func (c *checker) checkStatus(o *object) {
	if o.id.GroupKind == crdKind {
		c.checkDeclaredStatus(o)
		return
	}
	status := document.Get(o.Root, "status")
	// The API server drops the status of a manifest if the kind has a status subresource, as built-in ones do.
	if status == nil || kinds.Builtin(o.id.GroupKind) {
		return
	}
	if crd := c.catalog.CRD(o.id.GroupKind); crd != nil && c.dropsStatus(crd, o) {
		return
	}
	checkShape(literal{status}, func(at shape, fault, effect, hint string) {
		c.Report(o.Resource, at.node(), rules.Status.New("in %s %s, so %s", o, fault, effect).WithHint("remove the status from the manifest, or %s", hint))
	})
}

// dropsStatus reports whether the version that o is written in ignores or prunes its status.
func (c *checker) dropsStatus(crd *document.Resource, o *object) bool {
	apiVersion := document.Text(o.Root, "apiVersion")
	var written *document.Node
	for _, version := range document.Items(crd.Root, "spec", "versions") {
		if o.id.Group+"/"+document.Text(version, "name") == apiVersion {
			written = version
		}
	}
	schema := c.catalog.Schema(apiVersion, o.id.Kind)
	return hasStatusSubresource(crd, written) || schema != nil && !schema.Open() && schema.Field("status") == nil
}

var crdKind = kinds.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}

// declaredStatus returns the status of the version that the server prefers, through which kpt reads every status.
func declaredStatus(catalog *kinds.Catalog, crd *document.Resource) (status shape, version *document.Node) {
	version = preferredVersion(crd)
	name := cmp.Or(document.Text(version, "name"), document.Text(crd.Root, "spec", "version"))
	schema := catalog.Schema(document.Text(crd.Root, "spec", "group")+"/"+name, document.Text(crd.Root, "spec", "names", "kind"))
	status, _ = declared{schema, kinds.SchemaNode(crd, name)}.field("status")
	return status, version
}

func reportDeclared(pass *function.Pass, crd *document.Resource, at shape, fault, effect, hint string) {
	kind := document.Text(crd.Root, "spec", "names", "kind")
	one := "a " + kind
	if strings.IndexAny(kind, "AEIO") == 0 {
		one = "an " + kind
	}
	pass.Report(crd, at.node(), rules.Status.New("in %s %s, so once %s has one, %s", crd, fault, one, effect).WithHint("%s", hint))
}

// CheckConditionStatuses is the one check for objects that nothing ties to kpt. A condition whose
// status is no string breaks the API's conventions, and so every tool that reads it with kstatus.
func CheckConditionStatuses(pass *function.Pass) {
	effect := hangsAndPanics
	switch pass.Target.Applier {
	case function.ArgoCD:
		return // it has health checks of its own
	case function.Flux:
		effect = "a health check of it by Flux never passes"
	}
	for _, crd := range pass.Objects() {
		if kinds.Of(crd) != crdKind {
			continue
		}
		status, _ := declaredStatus(pass.Index().Kinds(), crd)
		if at := conditionStatus(status); at != nil && at.kind() != kinds.String && at.kind() != kinds.Any {
			reportDeclared(pass, crd, at, "a condition's status is "+live.Article(at.kind()), effect, "make it a string")
		}
	}
}

// conditionStatus returns the declared shape of each condition's status, or nil.
func conditionStatus(status shape) shape {
	if status == nil {
		return nil
	}
	conditions, _ := status.field("conditions")
	if conditions == nil {
		return nil
	}
	at, _ := conditions.members()[0].field("status")
	return at
}

func (c *checker) checkDeclaredStatus(crd *object) {
	status, version := declaredStatus(c.catalog, crd.Resource)
	report := func(at shape, fault, effect, hint string) {
		reportDeclared(c.Pass, crd.Resource, at, fault, effect, hint)
	}
	checkShape(status, report)
	if status == nil || hasStatusSubresource(crd.Resource, version) {
		return
	}
	if generation, _ := status.field("observedGeneration"); generation != nil {
		report(generation, "status.observedGeneration has no status subresource to keep it from raising the generation", hangs, "add `subresources: {status: {}}`")
	}
}

func hasStatusSubresource(crd *document.Resource, version *document.Node) bool {
	return document.Get(version, "subresources", "status") != nil || document.Get(crd.Root, "spec", "subresources", "status") != nil
}

var versionName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^v(\d+)(?:(alpha|beta)(\d+))?$`) })

// preferredVersion returns the served version that Kubernetes ranks first: by stability, then by number.
func preferredVersion(crd *document.Resource) *document.Node {
	var best *document.Node
	var bestRank []int
	for _, version := range document.Items(crd.Root, "spec", "versions") {
		rank := []int{0}
		if match := versionName().FindStringSubmatch(document.Text(version, "name")); match != nil {
			major, _ := strconv.Atoi(match[1])
			minor, _ := strconv.Atoi(match[3])
			rank = []int{1 + slices.Index([]string{"alpha", "beta", ""}, match[2]), major, minor}
		}
		if document.Text(version, "served") != "false" && slices.Compare(rank, bestRank) > 0 {
			best, bestRank = version, rank
		}
	}
	return best
}

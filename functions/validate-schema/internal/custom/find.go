package custom

import (
	"slices"
	"strings"
	"weak"

	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/openapi"
	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// sources holds what is known of one apiVersion and kind.
type sources struct {
	// crds holds the copies of the kind's CRD that count, whichever versions they have.
	crds []*document.Resource
	// stated is set if one of them is in the input or the configuration. Any other may be older than the cluster's.
	stated bool
	// versions holds the schemas that differ.
	versions []*version
}

// A version is what one copy of a CRD, or one JSON schema, says of a version of its kind.
type version struct {
	schema *openapi.Schema
	// hints gives the fields that an unknown one may have been meant as.
	hints *kinds.Schema
	// dropsStatus is set if the server ignores the status of an object that is applied.
	dropsStatus bool
	// replicasPath leads to the field that the scale subresource sets, or is "".
	replicasPath string
}

func (v *version) check(o *rules.Object) {
	o.Schema = v.hints
	v.schema.CheckObject(o, v.dropsStatus)
	if v.replicasPath == "" {
		return
	}
	replicas := document.Get(o.Root, strings.Split(v.replicasPath, ".")[1:]...)
	if count, ok := document.Data(replicas).(int64); ok && count < 0 {
		o.Invalid(replicas, "be at least 0")
	}
}

// find takes the input's own CRD if there is one, or else every other copy, or else a JSON schema.
func (j *Judge) find(r *document.Resource) *sources {
	kind, known := kinds.Of(r), j.pass.Known
	_, name, _ := strings.Cut(r.APIVersion(), "/")
	found := &sources{crds: usable(j.own().Of(kind)), stated: true}
	isOwn := len(found.crds) > 0
	if !isOwn {
		configured := usable(known.Configured.Of(kind))
		found = &sources{crds: slices.Concat(usable(j.near().Of(kind)), configured, usable(known.Repository.Of(kind))), stated: len(configured) > 0}
	}
	for _, crd := range found.crds {
		entry := servedVersion(crd, name)
		if entry == nil {
			continue
		}
		v := j.versionOf(entry, j.fingerprint(schemaIn(entry), isOwn && crd.Origin == nil))
		if !slices.Contains(found.versions, v) {
			found.versions = append(found.versions, v)
		}
	}
	if found.versions == nil && !isOwn {
		found.versions = j.findJSON(r, name)
	}
	return found
}

// usable returns the CRDs that a cluster of today could have. The others are patches, or v1beta1.
func usable(crds []*document.Resource) []*document.Resource {
	return slices.DeleteFunc(slices.Clone(crds), func(crd *document.Resource) bool {
		versions := document.Items(crd.Root, "spec", "versions")
		return crd.APIVersion() != "apiextensions.k8s.io/v1" || len(versions) == 0 ||
			slices.ContainsFunc(versions, func(entry *document.Node) bool { return document.TypeOf(schemaIn(entry)) != document.Map })
	})
}

func schemaIn(entry *document.Node) *document.Node {
	return document.Get(entry, "schema", "openAPIV3Schema")
}

// servedVersion returns an entry of spec.versions, or nil.
func servedVersion(crd *document.Resource, name string) *document.Node {
	for _, entry := range document.Items(crd.Root, "spec", "versions") {
		if document.Text(entry, "name") == name && isServed(entry) {
			return entry
		}
	}
	return nil
}

// isServed leaves a missing `served` to be reported at the CRD.
func isServed(entry *document.Node) bool {
	served, stated := document.ParseBool(document.Text(entry, "served"))
	return served || !stated
}

// fingerprint remembers that of a schema which overlays or units share. It does not where a
// later step of a pipeline may edit the schema, and it keeps no build in memory.
func (j *Judge) fingerprint(schema *document.Node, editable bool) openapi.Fingerprint {
	if editable {
		return openapi.FingerprintOf(schema)
	}
	key := weak.Make(schema)
	return function.Remember(j.pass.Known.Memo, key, func() openapi.Fingerprint { return openapi.FingerprintOf(schema) })
}

// versionKey shares a version among the copies of a CRD that agree on it.
type versionKey struct{ schema, subresources openapi.Fingerprint }

func (j *Judge) versionOf(entry *document.Node, fingerprint openapi.Fingerprint) *version {
	schema, subresources := schemaIn(entry), document.Get(entry, "subresources")
	return function.Remember(j.pass.Known.Memo, versionKey{fingerprint, openapi.FingerprintOf(subresources)}, func() *version {
		return &version{
			schema:       openapi.Read(schema),
			hints:        kinds.ObjectSchema(schema),
			dropsStatus:  document.TypeOf(document.Get(subresources, "status")) == document.Map,
			replicasPath: document.Text(subresources, "scale", "specReplicasPath"),
		}
	})
}

package change

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// This file knows which fields of built-in kinds cannot change. It follows the Validate...Update
// functions of Kubernetes, and `make e2e` holds each case in testdata/updates.txtar to a real API server.

var (
	serviceKind     = kinds.GroupKind{Kind: "Service"}
	configMapKind   = kinds.GroupKind{Kind: "ConfigMap"}
	secretKind      = kinds.GroupKind{Kind: "Secret"}
	claimKind       = kinds.GroupKind{Kind: "PersistentVolumeClaim"}
	statefulSetKind = kinds.GroupKind{Group: "apps", Kind: "StatefulSet"}
	crdKind         = kinds.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	jobKind         = kinds.GroupKind{Group: "batch", Kind: "Job"}
)

// fixedFields holds the fields that can never change. One with a question mark is filled in by the
// server or a controller if it is left out, so only two values that are both written can be compared.
var fixedFields = map[kinds.GroupKind]string{
	{Group: "apps", Kind: "Deployment"}: "spec.selector?",
	{Group: "apps", Kind: "DaemonSet"}:  "spec.selector?",
	{Group: "apps", Kind: "ReplicaSet"}: "spec.selector?",
	statefulSetKind:                     "spec.selector? spec.serviceName spec.podManagementPolicy spec.volumeClaimTemplates",
	jobKind:                             "spec.selector? spec.completionMode spec.podFailurePolicy spec.successPolicy spec.backoffLimitPerIndex spec.managedBy",
	claimKind:                           "spec.accessModes spec.storageClassName? spec.volumeMode spec.volumeName? spec.selector spec.dataSource? spec.dataSourceRef?",
	secretKind:                          "type",
	crdKind:                             "spec.scope spec.names.kind",
	{Kind: "PersistentVolume"}: "spec.volumeMode spec.hostPath spec.local spec.nfs spec.iscsi spec.cephfs " +
		"spec.csi.driver spec.csi.volumeHandle spec.csi.fsType spec.csi.volumeAttributes",
	{Group: "rbac.authorization.k8s.io", Kind: "RoleBinding"}:        "roleRef",
	{Group: "rbac.authorization.k8s.io", Kind: "ClusterRoleBinding"}: "roleRef",
	{Group: "storage.k8s.io", Kind: "StorageClass"}:                  "provisioner parameters reclaimPolicy volumeBindingMode",
	{Group: "storage.k8s.io", Kind: "CSIDriver"}:                     "spec.attachRequired?",
	{Group: "scheduling.k8s.io", Kind: "PriorityClass"}:              "value preemptionPolicy",
	{Group: "networking.k8s.io", Kind: "IngressClass"}:               "spec.controller",
	{Group: "node.k8s.io", Kind: "RuntimeClass"}:                     "handler",
}

// A refusal is one change that the server does not take.
type refusal struct {
	// what completes a sentence that starts with the object.
	what string
	// field is the path of the field, and at the node of the present object that is nearest to the change.
	field string
	at    *document.Node
}

// refusalsOf returns what the server refuses when one version of an object is applied over another.
func refusalsOf(before, after *document.Resource) []refusal {
	u := update{before: before, after: after}
	for field := range strings.FieldsSeq(fixedFields[kinds.Of(after)]) {
		field, onlyIfWritten := strings.CutSuffix(field, "?")
		if old, now := u.get(field); !onlyIfWritten || isWritten(old) && isWritten(now) {
			u.compare(field)
		}
	}
	switch kinds.Of(after) {
	case jobKind:
		u.checkJob()
	case serviceKind:
		u.checkService()
	case claimKind:
		u.checkClaim()
	case configMapKind, secretKind:
		u.checkContent()
	case crdKind:
		u.checkVersions()
	}
	return u.refused
}

type update struct {
	before, after *document.Resource
	refused       []refusal
}

func (u *update) get(field string) (old, now *document.Node) {
	keys := strings.Split(field, ".")
	return document.Get(u.before.Root, keys...), document.Get(u.after.Root, keys...)
}

func (u *update) text(field string) (old, now string) {
	a, b := u.get(field)
	return document.Text(a), document.Text(b)
}

func isWritten(n *document.Node) bool { return document.TypeOf(n) != document.Null }

func (u *update) refuse(field, what string, at *document.Node) {
	if at == nil {
		at = document.Nearest(u.after.Root, field)
	}
	u.refused = append(u.refused, refusal{what: what, field: field, at: at})
}

// compare refuses any change to a field.
func (u *update) compare(field string) {
	old, now := u.get(field)
	d := firstDifference(field, old, now)
	switch {
	case d == nil:
	case d.path == field:
		u.refuse(field, "changes "+field, d.near)
	default:
		u.refuse(field, "changes "+field+" (at "+strings.TrimPrefix(d.path[len(field):], ".")+")", d.near)
	}
}

func (u *update) checkJob() {
	// Which parts of a suspended Job's template may change grows with each release.
	if suspended, _ := u.text("spec.suspend"); suspended != "true" {
		u.compare("spec.template")
	}
	if old, now := u.get("spec.completions"); isWritten(old) && isWritten(now) && document.Text(u.after.Root, "spec", "completionMode") != "Indexed" {
		u.compare("spec.completions")
	}
}

func (u *update) checkService() {
	oldType, newType := u.text("spec.type")
	old, now := u.text("spec.clusterIP")
	// An address that is written for the first time may be the one that the server chose.
	if oldType != "ExternalName" && newType != "ExternalName" && now != "" && (old != "" || now == "None") {
		u.compare("spec.clusterIP")
	}
	if old, now := u.text("spec.loadBalancerClass"); oldType == "LoadBalancer" && newType == oldType && old != "" && now != "" {
		u.compare("spec.loadBalancerClass")
	}
}

func (u *update) checkClaim() {
	const size = "spec.resources.requests.storage"
	old, now := u.text(size)
	was, err := resource.ParseQuantity(old)
	is, otherErr := resource.ParseQuantity(now)
	if err == nil && otherErr == nil && is.Cmp(was) < 0 {
		u.refuse(size, "asks for less in "+size+" than it did", nil)
	}
	if document.Get(u.before.Root, "spec", "dataSource") == nil && document.Get(u.before.Root, "spec", "dataSourceRef") == nil {
		u.compare("spec.dataSource")
		u.compare("spec.dataSourceRef")
	}
}

// checkContent looks after a ConfigMap or a Secret that was made immutable.
func (u *update) checkContent() {
	old, now := u.text("immutable")
	if was, _ := document.ParseBool(old); !was {
		return
	} else if is, _ := document.ParseBool(now); !is {
		u.refuse("immutable", "is immutable, and no longer says so", nil)
		return
	}
	had, has := contentOf(u.before), contentOf(u.after)
	for _, key := range slices.Sorted(maps.Keys(has)) {
		if had[key] == nil || had[key].text != has[key].text && !isUnknown(had[key].text) && !isUnknown(has[key].text) {
			u.refuse("data", "is immutable, and changes its data (at "+key+")", has[key].node)
			return
		}
	}
	if len(had) > len(has) {
		u.refuse("data", "is immutable, and drops a key of its data", nil)
	}
}

// A value is one entry of a ConfigMap or a Secret, decoded.
type value struct {
	node *document.Node
	text string
}

func contentOf(r *document.Resource) map[string]*value {
	content := map[string]*value{}
	for _, field := range []string{"data", "binaryData", "stringData"} {
		for key, n := range document.Fields(document.Get(r.Root, field)) {
			text := document.Text(n)
			isEncoded := field == "binaryData" || field == "data" && r.Kind() == secretKind.Kind
			if decoded, err := base64.StdEncoding.DecodeString(text); isEncoded && err == nil {
				text = string(decoded)
			}
			content[key.Value] = &value{n, text}
		}
	}
	return content
}

// checkVersions refuses to drop the version in which the objects of a CRD are stored.
func (u *update) checkVersions() {
	old, now := u.get("spec.versions")
	for _, version := range document.Items(old) {
		name := document.Text(version, "name")
		stays := slices.ContainsFunc(document.Items(now), func(other *document.Node) bool { return document.Text(other, "name") == name })
		if isStored, _ := document.ParseBool(document.Text(version, "storage")); isStored && !stays && now != nil {
			u.refuse("spec.versions", "drops the version "+name+" from spec.versions, in which its objects are stored", nil)
		}
	}
}

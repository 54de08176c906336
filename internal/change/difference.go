package change

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// defaults holds what the server puts into a field that is left out, by the field's name. Where
// that depends on other fields, each possible value is listed.
var defaults = map[string][]string{
	"apiGroup": {"rbac.authorization.k8s.io"}, "type": {"Opaque"},
	"podManagementPolicy": {"OrderedReady"}, "completionMode": {"NonIndexed"}, "volumeMode": {"Filesystem"},
	"reclaimPolicy": {"Delete"}, "volumeBindingMode": {"Immediate"}, "preemptionPolicy": {"PreemptLowerPriority"},
	"apiVersion": {"v1"}, "kind": {"PersistentVolumeClaim"}, "phase": {"Pending"}, "status": {"True"},
	"dnsPolicy": {"ClusterFirst"}, "schedulerName": {"default-scheduler"}, "terminationGracePeriodSeconds": {"30"},
	"imagePullPolicy": {"Always", "IfNotPresent"}, "terminationMessagePath": {"/dev/termination-log"}, "terminationMessagePolicy": {"File"},
	"protocol": {"TCP"}, "scheme": {"HTTP"}, "path": {"/"}, "defaultMode": {"420"}, "expirationSeconds": {"3600"}, "divisor": {"0"},
	"timeoutSeconds": {"1"}, "periodSeconds": {"10"}, "successThreshold": {"1"}, "failureThreshold": {"3"}, "iscsiInterface": {"default"},
}

// quantityKeys holds the names of the fields whose values are quantities, or maps of them.
var quantityKeys = []string{"requests", "limits", "sizeLimit", "divisor"}

// A difference is the first place where two values differ.
type difference struct {
	path string
	// near is the node of the later value that is nearest to it, or nil.
	near *document.Node
}

// firstDifference compares two values of the field at a path as the server holds them: with
// defaults, and with quantities as numbers. What is not known until the apply is taken to be the same.
func firstDifference(path string, old, now *document.Node) *difference {
	old, now = document.Resolve(old), document.Resolve(now)
	var found *difference
	switch {
	case old == now, isPending(old), isPending(now):
		return nil
	case document.TypeOf(old) == document.Map || document.TypeOf(now) == document.Map:
		found = firstDifferentField(path, old, now)
	case document.TypeOf(old) == document.List || document.TypeOf(now) == document.List:
		found = firstDifferentItem(path, document.Items(old), document.Items(now))
	case !sameScalar(path, old, now):
		found = &difference{path: path}
	}
	if found != nil {
		found.near = cmp.Or(found.near, now)
	}
	return found
}

func firstDifferentField(path string, old, now *document.Node) *difference {
	gone := map[string]*document.Node{}
	for key, n := range document.Fields(old) {
		gone[key.Value] = n
	}
	// The server copies serviceAccountName into this older name for it.
	const alias = "serviceAccount"
	for key, n := range document.Fields(now) {
		if d := firstDifference(path+"."+key.Value, gone[key.Value], n); d != nil && key.Value != alias {
			return d
		}
		delete(gone, key.Value)
	}
	for key, n := range document.Fields(old) {
		if gone[key.Value] == nil || key.Value == alias {
			continue
		}
		if d := firstDifference(path+"."+key.Value, n, nil); d != nil {
			return d
		}
	}
	return nil
}

func firstDifferentItem(path string, old, now []*document.Node) *difference {
	for i := range min(len(old), len(now)) {
		if d := firstDifference(fmt.Sprintf("%s[%d]", path, i), old[i], now[i]); d != nil {
			return d
		}
	}
	switch {
	case len(now) > len(old):
		return &difference{fmt.Sprintf("%s[%d]", path, len(old)), now[len(old)]}
	case len(now) < len(old):
		return &difference{path: path}
	}
	return nil
}

func sameScalar(path string, old, now *document.Node) bool {
	keys := strings.Split(path, ".")
	a, b := scalarText(old), scalarText(now)
	if !isWritten(old) || !isWritten(now) {
		return slices.Contains([]string{"", "false", "0"}, a+b) || slices.Contains(defaults[keys[len(keys)-1]], a+b)
	}
	if slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(quantityKeys, key) }) {
		first, err := resource.ParseQuantity(a)
		second, otherErr := resource.ParseQuantity(b)
		if err == nil && otherErr == nil {
			return first.Equal(second)
		}
	}
	return a == b
}

// scalarText gives one spelling to each number and boolean, and "" to null.
func scalarText(n *document.Node) string {
	if !isWritten(n) {
		return ""
	}
	return fmt.Sprint(document.Data(n))
}

// isPending reports a value that a template, a variable or decryption has yet to fill in.
func isPending(n *document.Node) bool {
	return isUnknown(document.Text(n)) || document.TypeOf(n) == document.Map && kinds.PlaceholderNode(n)
}

// isUnknown reports a text that is encrypted, or is one word with a placeholder in it. A script
// has variables too, and is sent as it is.
func isUnknown(text string) bool {
	hasVariable := strings.Contains(text, "${") && !strings.ContainsAny(text, " \n")
	return strings.HasPrefix(text, "ENC[") || hasVariable || strings.HasPrefix(text, "{{") || strings.HasPrefix(text, "<") && strings.HasSuffix(text, ">")
}

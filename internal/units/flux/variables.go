package flux

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// variables is what a Kustomization substitutes with.
type variables struct {
	values map[string]string
	// unknown holds the names whose values are encrypted, or rest on such.
	unknown map[string]bool
	// open is set if the cluster may define further names.
	open bool
	// secrets holds the values that come from Secrets, and files the files that any come from.
	secrets, files []string
}

// sourcesOfVariables returns the ConfigMaps and Secrets that a node reads.
func sourcesOfVariables(n *node) []id {
	var targets []id
	for _, entry := range document.Items(spec(n.object, "postBuild", "substituteFrom")) {
		targets = append(targets, id{n.id().remote, document.Text(entry, "kind"), n.object.Namespace(), document.Text(entry, "name")})
	}
	return targets
}

// hasVariables reports whether all that a node takes variables from has been applied.
func (c *cluster) hasVariables(n *node) bool {
	targets := sourcesOfVariables(n)
	return !slices.ContainsFunc(targets, func(target id) bool { return c.find(target) == nil })
}

// variablesOf gathers a node's variables. Those of later sources win, and its own win over all.
// The waiting nodes are built, and not yet substituted.
func (c *cluster) variablesOf(n *node, waiting []*node) variables {
	v := variables{values: map[string]string{}, unknown: map[string]bool{}}
	// What fills in the Kustomization's own identity is not here, and may add to its variables.
	v.open = n.object != nil && isUnknown(n.object.Namespace()+n.object.Name())
	for _, target := range sourcesOfVariables(n) {
		holder, isApplied := c.holderOf(target, waiting)
		if holder == nil {
			v.open = true
			continue
		}
		v.files = append(v.files, holder.Path)
		// A controller fills in an object that is committed empty.
		count := v.read(holder, isApplied)
		v.open = v.open || count == 0
	}
	for name, value := range document.Fields(spec(n.object, "postBuild", "substitute")) {
		v.set(name.Value, document.Text(value))
	}
	return v
}

// holderOf returns a ConfigMap or Secret: as the cluster has it, as a waiting build does, or
// else as the one file does that has it, which a bootstrap or a later build may apply.
func (c *cluster) holderOf(target id, waiting []*node) (holder *document.Resource, isApplied bool) {
	if a := c.find(target); a != nil {
		return a.Resource, true
	}
	for _, n := range waiting {
		for _, object := range n.set.Objects {
			if (&applied{object, n}).id() == target {
				return object, true
			}
		}
	}
	if written := c.Beside(nil)(target.kind, target.name); len(written) == 1 && slices.Contains([]string{"", target.namespace}, written[0].Namespace()) {
		return written[0], false
	}
	return nil, false
}

// read takes the variables of a ConfigMap or Secret, and returns how many it has.
func (v *variables) read(holder *document.Resource, isApplied bool) (count int) {
	isSecret := holder.Kind() == "Secret"
	for _, field := range []string{"data", "stringData"} {
		for name, n := range document.Fields(document.Get(holder.Root, field)) {
			value := document.Text(n)
			if decoded, err := base64.StdEncoding.DecodeString(value); isSecret && field == "data" && err == nil {
				value = string(decoded)
			}
			// A bootstrap fills in its Secrets from a vault, so the file shows only their names.
			if isSecret && !isApplied {
				value = placeholder(name.Value)
			}
			v.set(name.Value, value)
			count++
			if isSecret && value != "" && !v.unknown[name.Value] {
				v.secrets = append(v.secrets, v.values[name.Value])
			}
		}
	}
	return count
}

func (v *variables) set(name, value string) {
	v.values[name] = strings.ReplaceAll(value, "\n", "")
	// SOPS leaves the names readable.
	v.unknown[name] = strings.HasPrefix(value, "ENC[") || isUnknown(value)
	if strings.HasPrefix(value, "ENC[") {
		v.values[name] = placeholder(name)
	}
}

// placeholder stands for a value that is not known. Rules know it by its form, and do not judge it.
func placeholder(name string) string { return "${" + name + "}" }

// lookup is the mapping that envsubst calls.
func (v *variables) lookup(name string) (value string, defined bool) {
	value, defined = v.values[name]
	if !defined && v.open {
		return placeholder(name), true
	}
	return value, defined
}

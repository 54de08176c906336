package flux

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// makings is what controllers make in a cluster, from the objects that are applied there.
type makings struct {
	objects []id
	// patterns holds objects whose kind, namespace or name is known only in part, with * for the rest.
	patterns []id
}

func (m makings) has(target id) bool {
	fits := func(pattern, text string) bool {
		ok, _ := path.Match(pattern, text)
		return ok
	}
	return slices.Contains(m.objects, target) || slices.ContainsFunc(m.patterns, func(p id) bool {
		return p.remote == target.remote && fits(p.kind, target.kind) && fits(p.namespace, target.namespace) && fits(p.name, target.name)
	})
}

// blank matches a variable of Flux, and an action in the templates of a ResourceSet.
var blank = regexp.MustCompile(`\$\{[^}]*\}|<<.*?>>`)

func (m *makings) add(i id) {
	pattern := id{i.remote, blank.ReplaceAllString(i.kind, "*"), blank.ReplaceAllString(i.namespace, "*"), blank.ReplaceAllString(i.name, "*")}
	if strings.Contains(pattern.kind+pattern.namespace+pattern.name, "*") {
		m.patterns = append(m.patterns, pattern)
	} else {
		m.objects = append(m.objects, i)
	}
}

func (c *cluster) madeInCluster() makings {
	var m makings
	// The bootstrap makes the first source and the first Kustomization, in the repository or not.
	home := cmp.Or(c.source.namespace, bootstrapName)
	if !c.declaresNearly(c.source) {
		m.add(id{kind: c.source.kind, namespace: home, name: c.source.name})
	}
	m.add(id{kind: kustomizationKind.Kind, namespace: home, name: c.source.name})
	if c.files != nil {
		m.add(id{kind: "GitRepository", namespace: bootstrapName, name: bootstrapName})
	}
	for _, n := range c.nodes {
		for _, object := range n.set.Objects {
			m.addFrom(&applied{object, n})
		}
	}
	return m
}

// declaresNearly reports whether the cluster's first folder has a source of nearly the name, which was then meant.
func (c *cluster) declaresNearly(source id) bool {
	return source.name != bootstrapName && slices.ContainsFunc(c.nodes[0].set.Objects, func(object *document.Resource) bool {
		name := object.Name()
		return object.Kind() == source.kind && !finding.SameButForDigits(name, source.name) && finding.Nearest(source.name, []string{name}) != ""
	})
}

func (m *makings) addFrom(a *applied) {
	own := a.id()
	like := func(kind, name string) id { return id{own.remote, kind, own.namespace, name} }
	if isUnknown(own.namespace + own.name) {
		m.add(own)
	}
	switch kind := kinds.Of(a.Resource); {
	case kind == generatorKind:
		for _, artifact := range document.Items(spec(a.Resource, "artifacts")) {
			m.add(like("ExternalArtifact", document.Text(artifact, "name")))
		}
	case kind == resourceSetKind:
		for _, template := range document.Items(spec(a.Resource, "resources")) {
			m.add(id{own.remote, document.Text(template, "kind"), cmp.Or(document.Text(template, "metadata", "namespace"), "*"), document.Text(template, "metadata", "name")})
		}
		for _, match := range regexp.MustCompile(`(?m)^\s*kind: *(\w+)\s*\n\s*metadata:`).FindAllStringSubmatch(document.Text(spec(a.Resource, "resourcesTemplate")), -1) {
			m.add(id{own.remote, match[1], "*", "*"})
		}
	case kind == releaseKind && spec(a.Resource, "chart") != nil:
		source := refOf(a.Resource, spec(a.Resource, "chart", "spec", "sourceRef"), "")
		m.add(id{own.remote, "HelmChart", source.namespace, own.namespace + "-" + own.name})
	case kind.Group == "" && isCopied(a.Resource):
		m.add(id{own.remote, own.kind, "*", own.name})
	case !kinds.Builtin(kind) && !strings.HasSuffix(kind.Group, groupSuffix):
		m.addSecretsOf(a)
	}
}

// addSecretsOf knows the usual ways in which a custom resource names the Secret or ConfigMap that it makes.
func (m *makings) addSecretsOf(a *applied) {
	made := a.id()
	if strings.HasPrefix(made.kind, "Cluster") || made.kind == "Bundle" {
		made.namespace = "*"
	}
	body := cmp.Or(spec(a.Resource, "externalSecretSpec"), spec(a.Resource))
	names := []string{
		document.Text(body, "target", "name"), document.Text(body, "secretName"), document.Text(body, "destination", "name"),
		document.Text(body, "writeConnectionSecretToRef", "name"), document.Text(body, "writeOutputsToSecret", "name"),
		document.Text(body, "managedSecret", "name"), document.Text(spec(a.Resource, "externalSecretName")),
	}
	if strings.Contains(made.kind, "Secret") || made.kind == "OnePasswordItem" || made.kind == "Bundle" {
		names = append(names, made.name)
	}
	for _, template := range document.Items(body, "secretTemplates") {
		names = append(names, document.Text(template, "name"))
	}
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == "" }) {
		m.add(id{made.remote, "Secret", made.namespace, name})
		if made.kind == "Bundle" {
			m.add(id{made.remote, "ConfigMap", made.namespace, name})
		}
	}
	// Kyverno's rules make objects in any namespace.
	for _, rule := range document.Items(body, "rules") {
		if generate := document.Get(rule, "generate"); generate != nil {
			m.add(id{made.remote, cmp.Or(document.Text(generate, "kind"), "*"), "*", cmp.Or(document.Text(generate, "name"), "*")})
		}
	}
}

// isCopied reports the annotations by which reflector, replicator and their like copy an object to other namespaces.
func isCopied(object *document.Resource) bool {
	for key := range document.Fields(document.Get(object.Root, "metadata", "annotations")) {
		if strings.HasPrefix(key.Value, "reflector.") || strings.HasPrefix(key.Value, "replicator.") || strings.HasPrefix(key.Value, "kubed.") {
			return true
		}
	}
	return false
}

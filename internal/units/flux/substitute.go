package flux

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"sigs.k8s.io/yaml"

	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/kustomize/provenance"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// substituteKey is the label or annotation that exempts an object, with the value "disabled".
const substituteKey = "kustomize.toolkit.fluxcd.io/substitute"

// maxSubstituted bounds what variables add to the objects of one Kustomization.
const maxSubstituted = 64 << 20

const escapeHint = "write $${...} where the text is not meant for Flux, or annotate the object with " + substituteKey + ": disabled"

// A substitution is the postBuild of one Kustomization.
type substitution struct {
	*cluster
	*node
	variables
	// added counts the bytes of the values so far.
	added int
}

// substitute does to a node's objects what Flux does after the build: it runs envsubst on the
// text of each, and parses that again.
func (c *cluster) substitute(n *node, v variables) {
	always := document.Text(spec(n.object, "postBuild", "substituteStrategy")) == "Always"
	if len(v.values) == 0 && !v.open && !always {
		return
	}
	n.files, n.set.Secrets = append(n.files, v.files...), slices.Concat(n.set.Secrets, v.secrets)
	s := &substitution{cluster: c, node: n, variables: v}
	s.checkNames()
	for i, object := range n.set.Objects {
		exempt := document.Text(object.Annotation(substituteKey)) == "disabled" || document.Text(object.Root, "metadata", "labels", substituteKey) == "disabled"
		if texts := textsToSubstitute(object); !exempt && len(texts) > 0 {
			n.set.Objects[i] = s.apply(object, texts)
		}
	}
}

func (s *substitution) checkNames() {
	valid := regexp.MustCompile(`^[_[:alpha:]][_[:alpha:][:digit:]]*$`)
	for _, name := range slices.Sorted(maps.Keys(s.values)) {
		// SOPS adds its own keys to an env file, and takes them out again.
		if !valid.MatchString(name) && !strings.HasPrefix(name, "sops_") && len(s.node.set.Objects) > 0 {
			at, _ := document.Entry(spec(s.object, "postBuild", "substitute"), name)
			if at == nil {
				at = spec(s.object, "postBuild")
			}
			s.report(s.object.Locate(at, kustomize.BuildFailed.New("%s has the variable %q, whose name Flux rejects", s.object, name).
				WithHint("use letters, digits and underscores, with no digit first").About(name)))
		}
	}
}

// textsToSubstitute returns the keys and values of an object that envsubst may change.
func textsToSubstitute(object *document.Resource) []*document.Node {
	var texts []*document.Node
	for n := range document.Nodes(object.Root) {
		if strings.Contains(n.Value, "${") || strings.Contains(n.Value, "$$") {
			texts = append(texts, n)
		}
	}
	return texts
}

// apply returns the object with its variables filled in, or as it is if Flux fails on it.
func (s *substitution) apply(object *document.Resource, texts []*document.Node) *document.Resource {
	undefined := map[string]bool{}
	for _, n := range texts {
		if !s.checkText(object, n, undefined) {
			s.node.set.Target.Variables = true
			return object
		}
	}
	// This is the very text that Flux works on, whose quoting decides what type a value takes.
	text, err := yaml.JSONToYAML(document.EncodeJSON(object.Root))
	filled := string(text)
	if err == nil {
		filled, err = envsubst.Eval(filled, func(name string) (string, bool) { return s.valueOf(name, undefined), true })
	}
	if err == nil {
		text, err = yaml.YAMLToJSON([]byte(filled))
	}
	root, _ := document.ParseValue(string(text))
	switch {
	case s.added > maxSubstituted:
		s.report(object.Locate(nil, document.OverLimit.New("with this object, variables add more than the limit of %d MiB", maxSubstituted>>20)))
	case err == nil && document.TypeOf(root) == document.Map:
		record := provenance.From(object)
		record.Follow(root, nil)
		return record.Resource()
	case !s.node.set.Target.Variables:
		s.report(object.Locate(texts[0], kustomize.BuildFailed.New("%s is no longer YAML once Flux has put in its variables", object).
			WithHint("look for a value with a colon, a quote or a bracket; Flux drops the quotes around a variable")))
	}
	s.node.set.Target.Variables = true
	return object
}

// valueOf leaves an undefined variable in place, since it has a finding and all that follows from it should not.
func (s *substitution) valueOf(name string, undefined map[string]bool) string {
	value, _ := s.lookup(name)
	if undefined[name] {
		value = placeholder(name)
	}
	if isUnknown(value) {
		s.node.set.Target.Variables = true
	}
	s.added += len(value)
	if s.added > maxSubstituted {
		return ""
	}
	return value
}

// checkText reports the variables of one string that are not defined and not yet in undefined,
// and adds them there. It returns false if envsubst cannot read the string.
func (s *substitution) checkText(object *document.Resource, n *document.Node, undefined map[string]bool) bool {
	template, err := envsubst.Parse(n.Value)
	if err != nil {
		f := kustomize.BuildFailed.New("%s has a ${...} that Flux cannot read, so it applies nothing of %s", object, s.object).WithHint(escapeHint)
		s.report(s.locate(object, n, unreadablePart(n.Value), f))
		return false
	}
	// envsubst stops at the first variable that has neither a value nor a default.
	for {
		last := ""
		_, err := template.Execute(func(name string) (string, bool) {
			_, defined := s.lookup(name)
			last = name
			return "", defined || undefined[name]
		})
		if err == nil || undefined[last] {
			return true
		}
		undefined[last] = true
		// Flux's own CRDs show variables in their descriptions, and suit the controller that they come with.
		if object.Kind() != "CustomResourceDefinition" || !strings.HasSuffix(object.Name(), groupSuffix) {
			s.report(s.undefinedVariable(object, n, last))
		}
	}
}

// unreadablePart returns the first line of a text, from its first ${, that envsubst cannot read alone.
func unreadablePart(text string) string {
	for line := range strings.Lines(text) {
		if _, err := envsubst.Parse(line); err != nil {
			return strings.TrimSpace(line[max(strings.Index(line, "${"), 0):])
		}
	}
	return "${"
}

func (s *substitution) undefinedVariable(object *document.Resource, n *document.Node, name string) finding.Finding {
	const outcome = "so Flux fails or, before kustomize-controller 1.9, leaves it empty"
	// What looks like a name may be a part of a password.
	if object.Kind() == "Secret" {
		return object.Locate(n, VariableUndefined.New("%s holds a variable that has no value, %s", object, outcome).WithHint("define it under postBuild; "+escapeHint))
	}
	f := VariableUndefined.New("%s uses the variable %s, which %s does not define, %s", object, name, s.object, outcome).
		WithHint("define it under postBuild; " + escapeHint).About(name)
	if near := finding.Nearest(name, slices.Sorted(maps.Keys(s.values))); near != "" {
		f = f.WithHint("did you mean ${%s}?", near).WithGuess(object.ReplaceEdit(n, "${"+name, "${"+near))
	}
	return s.locate(object, n, "${"+name, f)
}

func (s *substitution) locate(object *document.Resource, n *document.Node, word string, f finding.Finding) finding.Finding {
	return object.Locate(n, f).At(s.AtWord(object, n, word))
}

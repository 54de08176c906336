package kustomize

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"go.yaml.in/yaml/v3"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// BuildFailed is the rule of kustomize's own errors.
var BuildFailed = finding.Rule{ID: "build-failed", Severity: finding.Error, Summary: "kustomize cannot build a kustomization."}

// A Failure is the error of a build, at the line that causes it. It holds no Secret's content.
type Failure struct {
	finding.Finding
	// Others holds what else a failing function reports.
	Others []finding.Finding
	cause  string
}

func failure(f finding.Finding) Failure {
	return Failure{Finding: f, cause: fmt.Sprintf("%s: %s", f.Position, f.Message)}
}

// Cause returns why a build fails, as a clause for a message.
func Cause(err error) string {
	if f, ok := errors.AsType[Failure](err); ok {
		return f.cause
	}
	return err.Error()
}

func buildFailed(k *Kustomization, cause string) finding.Finding {
	return BuildFailed.New("kustomize cannot build this: %s", cause).WithHint("run kustomize build %s to see all of its message", k.Dir).About(cause)
}

// The wrappers by which kustomize tells where it was when it failed.
var (
	inBase      = pattern(`(?:recursed accumulation of path|couldn't make target for path) '([^']*)'`)
	atEntry     = pattern(`(?:merging resources from|accumulating resources from|recursed merging from path|for path|candidate root) '([^']*)'`)
	inPlugins   = pattern(`external plugins disabled`)
	inMerge     = pattern(`merging from generator`)
	atFieldSpec = pattern(`considering field '([^']*)'`)
)

func pattern(text string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(text) })
}

// explain turns kustomize's error into a [Failure] at its cause, or into an [Unbuildable].
func (r *recording) explain(err error) error {
	s := r.running
	if s == nil && inMerge().MatchString(err.Error()) {
		s = r.previous
	}
	switch {
	case finding.Failed(r.Findings):
		return r.explainFunction()
	case s != nil:
		return s.explain(err)
	case inPlugins().MatchString(err.Error()):
		return errPlugin
	case errors.Is(err, errPanic):
		return r.explainPanic()
	}

	k, rest := r.root, err.Error()
	if found := inBase().FindAllStringSubmatchIndex(rest, -1); found != nil {
		last := found[len(found)-1]
		if l := r.layers[rest[last[2]:last[3]]]; l != nil {
			k = l.Kustomization
		}
		rest = rest[last[1]:]
	}
	cause := causeOf(err, r.holdsSecret)
	at := r.entryNamedIn(k, rest)
	if decoded, _ := r.graph.decode(k.Data); at == nil && len(decoded.EnforceFields()) > 0 {
		at = cmp.Or(k.View.Get(kustomization.Kind), k.View.Get(kustomization.APIVersion))
	}
	// What fails once all is read, such as a var, may rest on what was left out.
	if at == nil && (r.LacksObjects || r.LacksSteps) {
		return errLeftOut
	}
	if f, ok := r.afterLastStep(err, buildFailed(k, cause)); ok && at == nil {
		return Failure{Finding: f, cause: cause}
	}
	return Failure{Finding: k.Resource.Locate(at, buildFailed(k, cause)), cause: cause}
}

// afterLastStep places a failure of name references or vars: at the path under configurations
// that does not fit, or at the name that a var has emptied.
func (r *recording) afterLastStep(err error, f finding.Finding) (finding.Finding, bool) {
	if match := atFieldSpec().FindStringSubmatch(err.Error()); match != nil {
		for _, k := range r.closure {
			for _, link := range k.Links {
				if link.Field != kustomization.Configurations {
					continue
				}
				if place, ok := r.graph.placeOfText(r.graph.Read(k, link), match[1]); ok {
					return f.At(place), true
				}
			}
		}
	}
	var nameless []finding.Finding
	for res, o := range r.objects {
		if source := o.Source(); source != nil && !res.IsNilOrEmpty() && res.GetName() == "" {
			nameless = append(nameless, source.Locate(document.Get(source.Root, "metadata", "name"), f))
		}
	}
	if len(nameless) == 0 {
		return f, false
	}
	return finding.Sorted(nameless)[0], true
}

// placeOfText finds the first scalar of a file that says some text.
func (g *Graph) placeOfText(file *tree.File, text string) (finding.Position, bool) {
	doc, _ := file.Document()
	if doc == nil {
		return finding.Position{}, false
	}
	for n := range document.Nodes(document.NewList(doc.Roots...)) {
		if n.Value == text {
			return finding.Position{File: file.Path, Line: n.Line, Column: n.Column, Excerpt: doc.Excerpt(n.Line)}, true
		}
	}
	return finding.Position{}, false
}

func (r *recording) explainFunction() error {
	var all []finding.Finding
	for _, f := range r.Findings {
		all = append(all, f.Hiding(r.Secrets))
	}
	i := slices.IndexFunc(all, func(f finding.Finding) bool { return f.Severity == finding.Error })
	first := failure(all[i])
	first.Others = slices.Delete(all, i, i+1)
	return first
}

// entryNamedIn returns the last path of k that a message names, or nil.
func (r *recording) entryNamedIn(k *Kustomization, message string) *document.Node {
	for _, match := range slices.Backward(atEntry().FindAllStringSubmatch(message, -1)) {
		for _, link := range slices.Backward(k.Links) {
			if link.Path == match[1] || link.Leads == ToFolder && r.graph.Repository.Real(link.File) == match[1] {
				return link.Node
			}
		}
	}
	return nil
}

func (s *step) explain(err error) error {
	if _, ok := errors.AsType[*jsonpatch.AccumulatedCopySizeError](err); ok {
		return failure(s.holder.Locate(s.entry, document.OverLimit.New("this JSON patch copies more than the limit of %d MiB", MaxCopied>>20)))
	}
	// What a generator reads, or a patch that does not parse, may be secret wherever it is bound.
	private := s.holdsSecret || s.field == kustomization.ConfigMapGenerator || s.isPatch() && !s.configured
	cause := causeOf(err, private)
	if errors.Is(err, errPanic) {
		cause = "it crashes on this entry, or on an object that it reads"
		if f, ok := s.misshapenObject(); ok {
			return failure(f)
		}
	}
	f := buildFailed(s.layer.Kustomization, cause)
	if s.layer.IsComponent() {
		f = buildFailed(s.root, cause)
	}
	located := s.holder.Locate(s.entry, f)
	if p, ok := s.soughtPatch(); ok {
		located.Position = p.placeOf(document.Get(p.root, "metadata", "name")).Position
		located.Resource = &finding.Resource{APIVersion: s.sought.ApiVersion(), Kind: s.sought.Kind, Name: s.sought.Name}
		located.Field, located.Hint = "metadata.name", "its apiVersion, kind, name and namespace must be those of one object"
	}
	if s.secret || s.field == kustomization.SecretGenerator {
		located.Excerpt = ""
	}
	return Failure{Finding: located, cause: cause}
}

// soughtPatch returns the document, in a patch file, of the object that the step looked for last.
func (s *step) soughtPatch() (patch, bool) {
	if s.sought == nil {
		return patch{}, false
	}
	for _, p := range s.patches() {
		if id := identityOf(p.root); id.kind == s.sought.Kind && id.name == s.sought.Name && !p.inline {
			return p, true
		}
	}
	return patch{}, false
}

func (r *recording) explainPanic() error {
	if f, ok := r.misshapenObject(); ok {
		return failure(f)
	}
	const cause = "it crashes, last of all reading this file"
	f := r.root.Resource.Locate(nil, buildFailed(r.root, cause))
	if len(r.files) > 0 {
		f.Position = finding.Position{File: r.files[len(r.files)-1].Path, Line: 1, Column: 1}
	}
	return Failure{Finding: f, cause: cause}
}

// misshapenObject looks for what kyaml's getters panic on, in the last file first.
func (r *recording) misshapenObject() (finding.Finding, bool) {
	for _, file := range slices.Backward(r.files) {
		for _, object := range file.Resources {
			for _, keys := range [][]string{{"metadata"}, {"metadata", "annotations"}, {"metadata", "labels"}} {
				n := document.Get(object.Root, keys...)
				if kind := document.TypeOf(n); kind != document.Map && kind != document.Null {
					field := keys[len(keys)-1]
					return object.Locate(n, BuildFailed.New("%s has %s as its %s, on which kustomize crashes", object, kind, field).
						WithHint("write `key: value` lines under %s", field)), true
				}
			}
		}
	}
	return finding.Finding{}, false
}

// keyOfOtherType returns the first key below the top that is no string in YAML 1.2, or nil.
func keyOfOtherType(root *document.Node) *document.Node {
	for n := range document.Nodes(root) {
		for i := 0; n != root && n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
			if tag := n.Content[i].ShortTag(); tag != "!!str" && tag != "!!merge" {
				return n.Content[i]
			}
		}
	}
	return nil
}

// unprintable is the failure of an object with such a key, which kustomize builds and then cannot print.
func unprintable(object *document.Resource) Failure {
	key := keyOfOtherType(object.Root)
	f := BuildFailed.New("%s has a key that is no string, so kustomize cannot print it", object).
		WithHint("kustomize drops the quotes of an annotation's or a generated key; put a letter into the key, or write the object out")
	if key != nil && object.PlaceOf(key).Verbatim && key.Style == 0 {
		f = f.WithHint("put the key in quotes")
	}
	return failure(object.Locate(key, f))
}

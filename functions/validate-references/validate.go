// Package validatereferences reports what the API server accepts, and that then never works
// because it names something that is not there.
package validatereferences

import (
	_ "embed"
	"strings"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

//go:embed README.md
var readme string

var (
	ruleMisspelt  = finding.Rule{ID: "reference-misspelt", Severity: finding.Warning, Summary: "A reference names nothing, and nearly names an object that is here."}
	ruleRenamed   = finding.Rule{ID: "reference-renamed", Severity: finding.Warning, Summary: "A reference keeps the name that its target had before a prefix, a suffix or a hash."}
	ruleMisplaced = finding.Rule{ID: "reference-misplaced", Severity: finding.Warning, Summary: "The target of a reference is here, but in another namespace or of another kind."}
	ruleMissing   = finding.Rule{ID: "reference-missing", Severity: finding.Error, Summary: "Nothing makes the target of a reference, and the configuration demands a closed set."}
	ruleKey       = finding.Rule{ID: "key-missing", Severity: finding.Error, Summary: "A Secret or a ConfigMap lacks the key that a reference asks for."}
	rulePort      = finding.Rule{ID: "port-missing", Severity: finding.Error, Summary: "A Service or a Gateway lacks the port or the listener that a reference asks for."}
	ruleTarget    = finding.Rule{ID: "target-port-missing", Severity: finding.Warning, Summary: "The pods of a Service lack its targetPort."}
	ruleSelector  = finding.Rule{ID: "selector-unmatched", Severity: finding.Warning, Summary: "A Service selects no pods, and nearly selects some that are here."}
)

// Function is validate-references.
var Function = &function.Function{
	Name:      "validate-references",
	Doc:       readme,
	Validator: true,
	Rules:     []finding.Rule{ruleMisspelt, ruleRenamed, ruleMisplaced, ruleMissing, ruleKey, rulePort, ruleTarget, ruleSelector},
	Run:       run,
}

type validator struct {
	*function.Pass
	closure
	own *index.Stock
	// used holds the objects that some reference or selector of the input finds.
	used map[use]bool
	// unused caches the answers of [validator.unusedPeers].
	unused map[index.ID][]index.Entry
	// parts caches the names of each entry's parts, as one ConfigMap may have as many keys as it has users.
	parts map[partsOf]partNames
	// words is filled by [validator.isMentioned].
	words map[string]bool
}

// A use tells an entry from all others. One source may make several.
type use struct {
	source     *document.Resource
	kind, name string
}

func useOf(e index.Entry) use { return use{e.Source, e.Kind, e.Name} }

// A reference is a need, with the object that has it.
type reference struct {
	from *document.Resource
	index.Need
}

func run(pass *function.Pass) {
	v := &validator{Pass: pass, closure: readClosure(pass), used: map[use]bool{}, unused: map[index.ID][]index.Entry{}, parts: map[partsOf]partNames{}}
	if pass.Failed() {
		return
	}
	v.own = pass.Index().Stock()
	// All that is in use must be known before anything is said of what is not.
	var unresolved []reference
	var unmatched []service
	for _, r := range pass.Objects() {
		for _, need := range pass.Index().Needs(r) {
			if ref := (reference{r, need}); v.judges(ref) && !v.resolve(ref) {
				unresolved = append(unresolved, ref)
			}
		}
		if s, ok := v.serviceOf(r); ok && !v.resolveSelector(s) {
			unmatched = append(unmatched, s)
		}
	}
	for _, ref := range unresolved {
		v.explain(ref)
	}
	for _, s := range unmatched {
		v.explainSelector(s)
	}
	v.checkTexts()
	pass.Summary = finding.Count(len(pass.Objects()), "object") + " checked"
}

// judges reports whether a reference says enough to be looked up, and is this function's to judge.
func (v *validator) judges(ref reference) bool {
	target := ref.Target
	// What Flux's own objects wait for is judged on the whole cluster, with rules of its own.
	isFluxs := v.Target.Rest.Cluster != nil && waitsInFlux(ref)
	kindKnown := target.Kind != "*" && !kinds.Placeholder(target.Kind)
	return kindKnown && !isFluxs && !kinds.Placeholder(target.Name) && !kinds.Placeholder(target.Namespace) && !strings.Contains(target.Name, "*")
}

func waitsInFlux(ref reference) bool {
	switch kind := kinds.Of(ref.from); kind.Kind {
	case "Kustomization", index.HelmRelease.Kind:
		return index.IsFlux(kind) && !ref.Local && !ref.Guessed
	case "HelmChart":
		return index.IsFlux(kind) && ref.Target.GroupKind != index.Secret
	}
	return false
}

// resolve reports whether a reference needs no explanation, and checks the parts of its target.
func (v *validator) resolve(ref reference) bool {
	found := v.own.Find(ref.Target)
	// Another set of the cluster may add keys to what is here.
	found = append(found, stock(v.Target.Rest.Cluster).Find(ref.Target)...)
	isSure := len(found) > 0
	if !isSure {
		found = stock(v.Target.Rest.Folder).Find(ref.Target)
	}
	for _, e := range found {
		v.used[useOf(e)] = true
	}
	if len(found) > 0 && !ref.Optional {
		v.checkParts(ref, found, isSure)
	}
	return len(found) > 0 || ref.Optional
}

// stock returns one of the stocks of a [function.Rest], which may be missing.
func stock(take func() *index.Stock) *index.Stock {
	if take == nil {
		return nil
	}
	return take()
}

// isLayer reports whether an object is read as it is written, though a kustomization may yet patch it.
func (v *validator) isLayer(r *document.Resource) bool {
	return v.Index().Layers().Role(r) != kustomization.None
}

// outcome says what comes of a reference that fails, as the end of a sentence.
func (ref reference) outcome() string {
	switch {
	case ref.Soft:
		return ""
	case kinds.PodSpec(ref.from) != nil:
		return ", so its pods never start"
	case ref.from.Kind() == "Ingress", strings.HasSuffix(ref.from.Kind(), "Route"):
		return ", so the route never answers"
	}
	return ", so it never works"
}

// String starts a message.
func (ref reference) String() string {
	kind := ref.Target.Kind
	if partial, ok := strings.CutPrefix(kind, "*"); ok {
		kind = strings.ToLower(partial)
	}
	return ref.from.String() + " names the " + kind + " " + finding.Quoted([]string{ref.Target.Name}, "")
}

// Package setnamespace moves objects to a namespace, and every reference to them.
package setnamespace

import (
	_ "embed"
	"fmt"
	"slices"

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
	ruleCollision = finding.Rule{ID: "namespace-collision", Severity: finding.Error, Summary: "Moving two objects to one namespace would make them one."}
	ruleAssumed   = finding.Rule{ID: "scope-assumed", Severity: finding.Warning, Summary: "An object of unknown scope was given the namespace."}
	ruleSetter    = finding.Rule{ID: "setter-overwritten", Severity: finding.Warning, Summary: "set-namespace changed a field that a setter owns."}
)

// Function is set-namespace.
var Function = &function.Function{
	Name:        "set-namespace",
	Doc:         readme,
	Repeatable:  true,
	StandsInFor: []function.Image{{Name: "set-namespace", Versions: []string{"v0.1", "v0.2", "v0.3", "v0.4"}}},
	Rules:       []finding.Rule{ruleCollision, ruleAssumed, ruleSetter},
	Run:         run,
}

// An object is a resource with its identity before and after the run.
type object struct {
	*document.Resource
	from, to index.ID
}

func run(pass *function.Pass) {
	config := readConfig(pass)
	if pass.Failed() {
		return
	}
	pass.DeclareScopes(config.scopes)
	catalog := pass.Index().Kinds()
	// kpt live finds what it has applied through the inventory. Moved, that would start from nothing.
	movable := slices.DeleteFunc(candidates(pass), kinds.IsInventory)
	objects := make([]object, 0, len(movable))
	inPlace := 0
	for _, r := range movable {
		o := config.place(r, catalog)
		objects = append(objects, o)
		if o.to.Namespace == config.namespace {
			inPlace++
		}
		if o.from != o.to && o.from.Namespace == "" && !r.LocalConfig() && catalog.Scope(o.from.GroupKind) == kinds.Unknown {
			pass.Report(r, document.Get(r.Root, "kind"), ruleAssumed.New("%s was given the namespace, though nothing tells whether its kind has one", r).
				WithHint("%s", function.ScopeHint(r)))
		}
	}
	reportCollisions(pass, objects)
	if pass.Failed() {
		return
	}
	moves := newMoves(objects, config.namespace)
	for _, r := range pass.Resources {
		if pass.Index().Layers().Role(r) == kustomization.Patch {
			objects = append(objects, moves.placePatch(r))
		} else if r.IsKustomization() {
			objects = append(objects, object{Resource: r})
		}
	}
	e := &editor{pass: pass, draft: document.NewDraft(pass.Resources), markerLines: map[*document.File][]int{}}
	for _, o := range objects {
		e.followReferences(o.Resource, moves)
		e.move(o)
	}
	for _, r := range movable {
		e.setFields(r, config)
	}
	e.draft.Commit()
	pass.Summary = fmt.Sprintf("%s in namespace %q", finding.Count(inPlace, "object"), config.namespace)
}

// place works out where a resource goes.
func (c *config) place(r *document.Resource, catalog *kinds.Catalog) object {
	id := index.IDOf(r)
	o := object{r, id, id}
	if id.GroupKind == index.Namespace && c.matches(r, id.Name) {
		o.to.Name = c.namespace
	} else if catalog.Scope(id.GroupKind) != kinds.Cluster && c.matches(r, id.Namespace) {
		o.to.Namespace = c.namespace
	}
	return o
}

// reportCollisions leaves objects that already share an identity to validate-namespace.
func reportCollisions(pass *function.Pass, objects []object) {
	taken := make(map[index.ID]*object, len(objects))
	for i, o := range objects {
		if o.LocalConfig() {
			continue // no cluster sees it
		}
		first := taken[o.to]
		if first == nil {
			taken[o.to] = &objects[i]
			continue
		}
		if first.from != o.from && o.to.Name != "" && !index.Variants(pass.Index().Layers(), first.Resource, o.Resource) {
			pass.Report(o.Resource, document.Get(o.Root, "metadata", "name"), ruleCollision.
				New("%s and %s would become one object", describe(*first), describe(o)).
				WithHint("move only one of them, with namespaceMatcher or a selector"))
		}
	}
}

func describe(o object) string {
	if o.from.Namespace == "" {
		return o.String()
	}
	return fmt.Sprintf("%s of namespace %q", o.Resource, o.from.Namespace)
}

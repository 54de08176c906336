// Package checkwaitfor reports waits and orderings that are rejected, ignored, or can never end.
package checkwaitfor

import (
	_ "embed"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

//go:embed README.md
var readme string

var (
	ruleRejected   = finding.Rule{ID: "wait-rejected", Severity: finding.Error, Summary: "Pulumi rejects a waitFor expression, after it has written the object."}
	ruleNever      = finding.Rule{ID: "wait-never-ends", Severity: finding.Error, Summary: "A waitFor expression can never hold for this kind."}
	ruleMisleading = finding.Rule{ID: "wait-misleading", Severity: finding.Warning, Summary: "A waitFor expression means something else than it says."}
	ruleIgnored    = finding.Rule{ID: "annotation-ignored", Severity: finding.Warning, Summary: "An applier passes over an annotation, or its value, without a word."}
	ruleStatus     = finding.Rule{ID: "status-unreadable", Severity: finding.Warning, Summary: "A status has a shape on which kpt live apply hangs or panics."}
	ruleMalformed  = finding.Rule{ID: "dependency-malformed", Severity: finding.Error, Summary: "A depends-on or apply-time-mutation annotation does not parse, or repeats itself."}
	ruleExternal   = finding.Rule{ID: "dependency-external", Severity: finding.Error, Summary: "A dependency is not among the objects that are applied."}
	ruleCycle      = finding.Rule{ID: "dependency-cycle", Severity: finding.Error, Summary: "Objects depend on each other."}
	ruleEarly      = finding.Rule{ID: "dependency-ends-early", Severity: finding.Info, Summary: "A dependency counts as ready before its work is done."}
	rulePath       = finding.Rule{ID: "mutation-invalid", Severity: finding.Error, Summary: "An apply-time mutation fails in mid-apply."}
	ruleDeadlock   = finding.Rule{ID: "apply-deadlock", Severity: finding.Warning, Summary: "An object cannot become ready before the apply goes on, which waits for it."}
	ruleHook       = finding.Rule{ID: "hook-unknown", Severity: finding.Warning, Summary: "Helm or Argo CD does not know a hook's name."}
	ruleHookOrder  = finding.Rule{ID: "hook-deadlock", Severity: finding.Warning, Summary: "A hook or a wave needs an object that comes later."}
)

// Function is check-wait-for.
var Function = &function.Function{
	Name:      "check-wait-for",
	Doc:       readme,
	Validator: true,
	Rules: []finding.Rule{
		ruleRejected, ruleNever, ruleMisleading, ruleIgnored, ruleStatus, ruleMalformed, ruleExternal,
		ruleCycle, ruleEarly, rulePath, ruleDeadlock, ruleHook, ruleHookOrder,
	},
	Run: run,
}

// An object is a resource that is applied, with what the checks read more than once.
type object struct {
	*document.Resource
	id          index.ID
	annotations *document.Node
	edges       []edge
	// stage counts from 0. It is unknown if the object is in or after a cycle, or after something unseen.
	stage        int
	stageUnknown bool
}

func (o *object) annotation(key string) *document.Node { return document.Get(o.annotations, key) }

type checker struct {
	*function.Pass
	provider version
	catalog  *kinds.Catalog
	objects  []*object
	byID     map[index.ID]*object
	// byName holds all resources, local ones too. It is filled when a dependency is first missed.
	byName map[string][]*document.Resource
	// expressions and intended cache what was made of a waitFor expression, and of an annotation's key.
	expressions map[string]*expression
	intended    map[string]string
}

func run(pass *function.Pass) {
	s := pass.Settings("pulumiVersion", "complete")
	c := &checker{Pass: pass, provider: readVersion(s), catalog: pass.Kinds(nil), expressions: map[string]*expression{}, intended: map[string]string{}}
	if s.Get("complete") != nil {
		pass.Target.Partial = !s.Bool("complete")
	}
	if pass.Failed() {
		return
	}
	all := make([]object, len(pass.Objects()))
	c.byID = make(map[index.ID]*object, len(all))
	for i, r := range pass.Objects() {
		all[i] = object{Resource: r, id: index.IDOf(r), annotations: document.Get(r.Root, "metadata", "annotations")}
		c.objects, c.byID[all[i].id] = append(c.objects, &all[i]), &all[i]
	}
	for _, o := range c.objects {
		c.checkStatus(o)
		if o.annotations != nil {
			c.checkKeys(o)
			c.checkPulumi(o)
			c.checkHookNames(o)
			c.readDependsOn(o)
			c.readMutations(o)
		}
	}
	c.sortIntoStages()
	c.checkNeeds()
	pass.Summary = finding.Count(len(c.objects), "object") + " checked"
}

// warning lowers a finding that rests on something which cannot be proved here.
func warning(f finding.Finding) finding.Finding {
	f.Severity = finding.Warning
	return f
}

// respelt adds the right spelling to a finding, if there is one.
func respelt(f finding.Finding, right string) finding.Finding {
	if right == "" {
		return f
	}
	return f.WithHint("write `%s`", right).Propose(right)
}

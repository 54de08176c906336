package cliutils

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	cliobject "sigs.k8s.io/cli-utils/pkg/object"
	"sigs.k8s.io/cli-utils/pkg/object/graph"
	"sigs.k8s.io/yaml"

	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/live"
	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/function/functiontest"
	"github.com/krmpipe/krmpipe/pkg/index"
)

var checked = &function.Function{
	Name: "cliutils", Validator: true,
	Rules: []finding.Rule{rules.Ignored, rules.Status, rules.Malformed, rules.External, rules.Cycle, rules.Early, rules.Path, rules.Deadlock},
	Run:   func(pass *function.Pass) { Check(pass, live.NeedsOf(pass.Index())) },
}

func TestGraphsAgreeWithCLIUtils(t *testing.T) {
	const graphs = 2000
	fired, accepted := map[string]int{}, 0
	for seed := range uint64(graphs) {
		objects := randomGraph(t, rand.New(rand.NewPCG(seed, 0)))
		var input strings.Builder
		for _, u := range objects {
			input.WriteString("---\n" + asText(t, u.Object) + "\n")
		}
		files := map[string]string{"input.yaml": input.String()}
		_, outcome := functiontest.Apply(t, checked, files)
		stages, err := graph.SortObjs(objects)
		if finding.Failed(outcome.Findings) != (err != nil) {
			t.Fatalf("seed %d: cli-utils says %v, and we say\n%s\nof\n%s", seed, err, functiontest.Text(outcome.Findings), &input)
		}
		for _, f := range outcome.Findings {
			fired[f.Rule]++
		}
		if err != nil {
			continue
		}
		accepted++
		ours := stagesOf(t, files)
		for want, stage := range stages {
			for _, u := range stage {
				if got, known := ours[referenceTo(u)]; !known || got != want {
					t.Fatalf("seed %d: %s is in stage %d (known: %t), want %d, in\n%s", seed, referenceTo(u), got, known, want, &input)
				}
			}
		}
	}
	t.Log(accepted, "accepted;", fired)
	if min(accepted, fired[rules.Cycle.ID], fired[rules.External.ID], fired[rules.Malformed.ID]) < graphs/20 {
		t.Errorf("the graphs are too alike: %d accepted, and the findings %v", accepted, fired)
	}
}

// stagesOf returns the stage of each object for which it is known.
func stagesOf(t *testing.T, files map[string]string) map[string]int {
	t.Helper()
	stages, probe := map[string]int{}, *checked
	probe.Run = func(pass *function.Pass) {
		c := newChecker(pass)
		c.order()
		for _, o := range c.objects {
			if !o.stageUnknown {
				stages[o.id.String()] = o.stage
			}
		}
	}
	functiontest.Apply(t, &probe, files)
	return stages
}

// randomGraph returns objects that each have the namespace which they need, so that nothing is left to apply time.
func randomGraph(t *testing.T, r *rand.Rand) cliobject.UnstructuredSet {
	t.Helper()
	var all, chosen cliobject.UnstructuredSet
	for _, text := range []string{
		`{apiVersion: v1, kind: Namespace, metadata: {name: a}}`,
		`{apiVersion: v1, kind: Namespace, metadata: {name: b}}`,
		`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com}, spec: {group: example.com, scope: Namespaced, names: {kind: Widget}}}`,
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: "100%"}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: one, namespace: a}}`,
		`{apiVersion: v1, kind: ConfigMap, metadata: {name: one, namespace: b}}`,
		`{apiVersion: v1, kind: Secret, metadata: {name: one, namespace: a}}`,
		`{apiVersion: apps/v1, kind: Deployment, metadata: {name: two, namespace: c}}`,
		`{apiVersion: example.com/v1, kind: Widget, metadata: {name: one, namespace: a}}`,
		`{apiVersion: example.com/v2, kind: Widget, metadata: {name: two, namespace: c}}`,
		`{apiVersion: other.example.com/v1, kind: Widget, metadata: {name: two, namespace: c}}`,
		`{apiVersion: other.example.com/v1, kind: Namespace, metadata: {name: c}}`,
	} {
		u := &unstructured.Unstructured{}
		if err := yaml.Unmarshal([]byte(text), &u.Object); err != nil {
			t.Fatal(err)
		}
		all = append(all, u)
		if len(chosen) == 0 || r.IntN(4) > 0 {
			chosen = append(chosen, u)
		}
	}
	rarely := func() bool { return r.IntN(40) == 0 }
	for i, u := range chosen[1:] {
		// Most edges lead to an earlier object, or nearly every graph would have a cycle.
		pick := func() *unstructured.Unstructured {
			if r.IntN(12) == 0 {
				return all[r.IntN(len(all))]
			}
			return chosen[r.IntN(i+1)]
		}
		annotations := map[string]string{}
		if r.IntN(2) == 0 {
			text := referenceTo(pick())
			if r.IntN(4) == 0 {
				text += []string{",", " , ", ",\n"}[r.IntN(3)] + referenceTo(pick())
			}
			if rarely() {
				spellings := []string{"", text + ",", "core" + text, "v1/" + text, strings.ToLower(text), text + "\n" + text, text + "${x}", strings.Replace(text, "/namespaces/a", "", 1), " " + text + "\n"}
				text = spellings[r.IntN(len(spellings))]
			}
			annotations[index.DependsOnAnnotation] = text
		}
		if r.IntN(4) == 0 {
			to := pick()
			group := []string{"apiVersion: " + to.GetAPIVersion(), fmt.Sprintf("GROUP: %q", to.GroupVersionKind().Group), "group: apps, apiVersion: " + to.GetAPIVersion()}[r.IntN(21)/10]
			text := fmt.Sprintf("- {sourceRef: {%s, kind: %s, name: %q, namespace: %q}, sourcePath: $.metadata.name, targetPath: $.metadata.name}\n", group, to.GetKind(), to.GetName(), to.GetNamespace())
			if r.IntN(8) == 0 {
				spellings := []string{"", text + text, text[2:], text + "- 1", text + "- {}", text + "[", strings.Replace(text, "namespace:", "space:", 1)}
				text = spellings[r.IntN(len(spellings))]
			}
			annotations[index.MutationAnnotation] = text
		}
		u.SetAnnotations(annotations)
	}
	r.Shuffle(len(chosen), func(i, j int) { chosen[i], chosen[j] = chosen[j], chosen[i] })
	return chosen
}

func referenceTo(u *unstructured.Unstructured) string {
	id := index.ID{Namespace: u.GetNamespace(), Name: u.GetName()}
	id.Group, id.Kind = u.GroupVersionKind().Group, u.GetKind()
	return id.String()
}

func asText[T any](t *testing.T, value T) string {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

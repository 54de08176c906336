package checkwaitfor

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function/functiontest"
)

// apiVersions holds the kinds of the table that are not in the core group.
const (
	waitFor         = "pulumi.com/waitFor"
	skipAwait       = "pulumi.com/skipAwait"
	timeoutSeconds  = "pulumi.com/timeoutSeconds"
	deletionPolicy  = "pulumi.com/deletionPropagationPolicy"
	replaceUnready  = "pulumi.com/replaceUnready"
	patchForce      = "pulumi.com/patchForce"
	patchFieldOwner = "pulumi.com/patchFieldManager"
	autonamed       = "pulumi.com/autonamed"
	helmHook        = "helm.sh/hook"
	argoWave        = "argocd.argoproj.io/sync-wave"
)

var apiVersions = map[string]string{
	"Deployment": "apps/v1", "StatefulSet": "apps/v1", "DaemonSet": "apps/v1", "Job": "batch/v1", "CronJob": "batch/v1",
	"HorizontalPodAutoscaler": "autoscaling/v1", "Ingress": "networking.k8s.io/v1", "Unknown": "example.com/v1",
}

// statuses holds the status schema of each kind that comes with a CRD.
var statuses = map[string]string{
	"Open": `{type: object, x-kubernetes-preserve-unknown-fields: true}`,
	"Closed": `{type: object, properties: {phase: {type: string, enum: [Up, Down]}, note: {type: string}, ready: {type: boolean},
		count: {type: integer}, ratio: {type: number}, extra: {type: object, nullable: true, additionalProperties: {type: string}},
		conditions: {type: array, items: {type: object, properties: {type: {type: string}, status: {type: string}}}}}}`,
	"Bare":    `{type: object, properties: {note: {type: string}}}`,
	"Yesno":   `{type: object, properties: {conditions: {type: array, items: {type: object, properties: {type: {type: string, enum: [Ready]}, status: {type: string, enum: ["Yes", "No"]}}}}}}`,
	"Boolean": `{type: object, properties: {conditions: {type: array, items: {type: object, properties: {type: {type: string}, status: {type: boolean}}}}}}`,
	"Scalars": `{type: object, properties: {conditions: {type: array, items: {type: string}}}}`,
	"Keyed":   `{type: object, properties: {conditions: {type: object, additionalProperties: {type: string}}}}`,
}

// annotate returns the findings on one object of a kind, whose annotations are given as keys and values.
func annotate(t *testing.T, kind, provider string, pairs ...string) []finding.Finding {
	t.Helper()
	files := map[string]string{}
	apiVersion := apiVersions[kind]
	if status, ok := statuses[kind]; ok {
		apiVersion = "example.com/v1"
		files["crd.yaml"] = fmt.Sprintf(`{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.example.com},
			spec: {group: example.com, scope: Namespaced, names: {kind: %s, plural: things}, versions: [{name: v1, served: true, storage: true,
			subresources: {status: {}}, schema: {openAPIV3Schema: {type: object, properties: {status: %s}}}}]}}`, kind, status)
	} else if apiVersion == "" {
		apiVersion = "v1"
	}
	if provider != "" {
		files["config.yaml"] = fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c}\ndata: {pulumiVersion: %q}\n", provider)
	}
	files["in.yaml"] = fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata:\n  name: web\n  annotations:\n", apiVersion, kind)
	for pair := range slices.Chunk(pairs, 2) {
		files["in.yaml"] += fmt.Sprintf("    %s: %+q\n", pair[0], pair[1])
	}
	_, outcome := functiontest.Apply(t, Function, files)
	return slices.DeleteFunc(outcome.Findings, func(f finding.Finding) bool { return f.Rule == rules.Status.ID })
}

// What a row expects: the severity and rule of each finding.
const (
	isClean    = ""
	isRejected = "error wait-rejected"
	isEndless  = "error wait-never-ends"
	isDoubtful = "warning wait-never-ends"
	isMisread  = "warning wait-misleading"
	isIgnored  = "warning annotation-ignored"
)

func expectFindings(t *testing.T, name string, findings []finding.Finding, want, proposed string) {
	t.Helper()
	var got, proposals []string
	for _, f := range findings {
		got, proposals = append(got, fmt.Sprint(f.Severity, " ", f.Rule)), append(proposals, f.Proposed)
	}
	if a, b := strings.Join(slices.Compact(got), ", "), strings.Join(slices.Compact(proposals), ", "); a != want || b != proposed {
		t.Errorf("%s: got %q proposing %q, want %q proposing %q\n%s", name, a, b, want, proposed, functiontest.Text(findings))
	}
}

type waitRow struct{ kind, value, want, proposed string }

func TestWaitFor(t *testing.T) {
	for _, row := range waitRows() {
		expectFindings(t, row.kind+" "+row.value, annotate(t, row.kind, "", waitFor, row.value), row.want, row.proposed)
	}
}

func TestWaitForHistory(t *testing.T) {
	for provider, rows := range map[string][]waitRow{
		"4.17.1": {{"Unknown", "condition=Ready", isIgnored, ""}},
		"4.18.0": {
			{"Unknown", "jsonpath={.metadata}", isEndless, ""},
			{"Closed", "jsonpath={.status.conditions}", isEndless, ""},
			{"Closed", "jsonpath={.status.phase}", isClean, ""},
			{"Open", "jsonpath={.status.a}", isClean, ""},
			{"Deployment", "condition=Available", isIgnored, ""},
		},
		"v4.18.3": {{"ConfigMap", "jsonpath={.data}", isEndless, ""}, {"Secret", "jsonpath={.data}", isIgnored, ""}},
		"4.18.4":  {{"ConfigMap", "jsonpath={.data}", isClean, ""}, {"Deployment", "condition=Ready", isEndless, "condition=Available"}},
		"4.23": {
			{"Pod", "jsonpath={.metadata.labels.my-label}=x", isClean, ""},
			{"Pod", `jsonpath={.metadata.labels.a\.b}=x`, isClean, ""},
			{"Pod", "jsonpath={.metadata.labels['a.b']}=x", isEndless, `jsonpath={.metadata.labels.a\.b}=x`},
			{"Unknown", "jsonpath={.status['a.b']}", isEndless, `jsonpath={.status.a\.b}`},
			{"Unknown", "jsonpath={.items[]}", isClean, ""},
			{"Unknown", "jsonpath={range .items[*]}{.a}{end}", isClean, ""},
			{"Unknown", "jsonpath=.a", isMisread, "jsonpath={.a}"},
			{"Unknown", "jsonpath=.a=X", isEndless, "jsonpath={.a}=X"},
			{"Deployment", `jsonpath={.status.conditions[?(@.type=="Available")].status}=True`, isClean, ""},
			{"Service", `jsonpath={.status.loadBalancer.ingress[0].ip}=10.0.0.1`, isClean, ""},
		},
		"4.24.0":  {{"Unknown", "jsonpath={.items[]}", isRejected, "jsonpath={.items[*]}"}, {"Pod", "jsonpath={.metadata.labels['a.b']}=x", isClean, ""}},
		"current": {{"Unknown", "jsonpath=.a", isRejected, "jsonpath={.a}"}},
		"four":    {{"Unknown", "condition=Ready", "error config-invalid", ""}},
	} {
		for _, row := range rows {
			expectFindings(t, provider+" "+row.kind+" "+row.value, annotate(t, row.kind, provider, waitFor, row.value), row.want, row.proposed)
		}
	}
}

func TestWaitForPrecedence(t *testing.T) {
	expectFindings(t, "skipped, so not parsed", annotate(t, "Job", "", skipAwait, "true", waitFor, "nonsense"), isIgnored, "")
	expectFindings(t, "not skipped", annotate(t, "Job", "", skipAwait, "false", waitFor, "nonsense"), isRejected, "")
	expectFindings(t, "beats built-in waiting", annotate(t, "Job", "", waitFor, "condition=Complete"), isClean, "")
}

func TestSiblingAnnotations(t *testing.T) {
	for _, row := range []struct{ key, value, want, proposed string }{
		{skipAwait, "true", isClean, ""}, {skipAwait, "false", isClean, ""}, {skipAwait, "True", isIgnored, "true"},
		{skipAwait, "yes", isIgnored, "true"}, {skipAwait, "1", isIgnored, "true"}, {skipAwait, "flase", isIgnored, "false"},
		{skipAwait, "ready", isIgnored, ""},
		{timeoutSeconds, "30", isClean, ""}, {timeoutSeconds, "+30", isClean, ""}, {timeoutSeconds, "0", isIgnored, ""},
		{timeoutSeconds, "-1", isIgnored, ""}, {timeoutSeconds, "30m", isIgnored, "1800"}, {timeoutSeconds, "1.5", isIgnored, "2"},
		{timeoutSeconds, " 30", isIgnored, "30"},
		{deletionPolicy, "orphan", isClean, ""}, {deletionPolicy, "Background", isClean, ""}, {deletionPolicy, "FOREGROUND", isClean, ""},
		{deletionPolicy, "orphaned", isIgnored, "orphan"}, {deletionPolicy, "none", isIgnored, ""},
		{replaceUnready, "true", isClean, ""}, {replaceUnready, "True", isIgnored, "true"},
		{patchForce, "true", isClean, ""}, {patchForce, "on", isIgnored, "true"},
		{patchFieldOwner, "any text", isClean, ""}, {autonamed, "true", isIgnored, ""},
		{"pulumi.com/waitfor", "x", isIgnored, waitFor}, {"pulumi.com/wait-for", "x", isIgnored, waitFor},
		{"pulumi.io/waitFor", "x", isIgnored, waitFor}, {"Pulumi.com/skipAwait", "true", isIgnored, skipAwait},
		{"pulumi.com/skipWait", "true", isIgnored, skipAwait}, {"pulumi.com/timeout", "30", isIgnored, timeoutSeconds},
		{"helm.sh/hooks", "test", isIgnored, helmHook}, {"argocd.argoproj.io/syncwave", "1", isIgnored, argoWave},
		{"pulumi.com/initialApiVersion", "v1", isClean, ""}, {"example.com/waitFor", "x", isClean, ""},
		{"helm.sh/chart", "x", isClean, ""}, {"argocd.argoproj.io/sync-options", "Prune=false", isClean, ""},
	} {
		expectFindings(t, row.key+" "+row.value, annotate(t, "Job", "", row.key, row.value), row.want, row.proposed)
	}
	expectFindings(t, "replaceUnready on a Pod", annotate(t, "Pod", "", replaceUnready, "true"), isIgnored, "")
}

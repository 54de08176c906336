package cliutils

import (
	"io"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/cli-utils/pkg/kstatus/polling/event"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"
	cliobject "sigs.k8s.io/cli-utils/pkg/object"
	"sigs.k8s.io/cli-utils/pkg/print/table"
	"sigs.k8s.io/yaml"

	"github.com/krmpipe/krmpipe/pkg/function/functiontest"
)

// Each status is checked as a manifest spells it and, where a schema is given, as a CRD declares it.
func TestStatusShapesAgreeWithCLIUtils(t *testing.T) {
	object := func(properties string) string { return "{type: object, properties: {" + properties + "}}" }
	list := func(items string) string { return object("conditions: {type: array, items: " + items + "}") }
	const both = "type: {type: string}, status: {type: string}"
	for live, schema := range map[string]string{
		`{conditions: [{type: Ready, status: "True"}]}`:        list(object(both)),
		`{conditions: [{type: ready, status: "false"}]}`:       list("{type: object, x-kubernetes-preserve-unknown-fields: true}"),
		`{conditions: [{type: Ready, status: "False"}]}`:       list("{type: object, additionalProperties: {type: string}}"),
		`{conditions: [{type: Ready, status: true}]}`:          list(object("type: {type: string}, status: {type: boolean}")),
		`{conditions: [{type: Ready, status: 1}]}`:             list(object("type: {type: string}, status: {type: integer}")),
		`{conditions: [{type: Ready, status: 1.5}]}`:           list(object("type: {type: string}, status: {type: number}")),
		`{conditions: [{type: Ready, status: {a: b}}]}`:        list(object("type: {type: string}, status: {type: object}")),
		`{conditions: [{type: 1, status: "True"}]}`:            list(object("type: {type: integer}, status: {type: string}")),
		`{conditions: [{type: Ready}]}`:                        list(object("type: {type: string}")),
		`{conditions: [{status: "True"}]}`:                     list(object("status: {type: string}")),
		`{conditions: [{type: A, status: B, reason: 1}]}`:      list(object(both + ", reason: {type: integer}")),
		`{conditions: [{type: A, status: B, message: [a]}]}`:   list(object(both + ", message: {type: array}")),
		`{conditions: [{type: A, status: B, healthy: false}]}`: list(object(both + ", healthy: {type: boolean}")),
		`{conditions: [Ready]}`:                                list("{type: string}"),
		`{conditions: [[a]]}`:                                  list("{type: array}"),
		`{conditions: {Ready: "True"}}`:                        object("conditions: {type: object}"),
		`{conditions: Ready}`:                                  object("conditions: {type: string}"),
		`{observedGeneration: 1}`:                              object("observedGeneration: {type: integer}"),
		`{observedGeneration: "1"}`:                            object("observedGeneration: {type: string}"),
		`{observedGeneration: 1.5}`:                            object("observedGeneration: {type: number}"),
		`{observedGeneration: null}`:                           object("observedGeneration: {type: integer, nullable: true}"),
		`{phase: Failed}`:                                      object("phase: {type: string}"),
		`Ready`:                                                "{type: string}",
		`[a]`:                                                  "{type: array}",

		`null`: "", `{}`: "", `{conditions: null}`: "", `{conditions: []}`: "", `{conditions: [null]}`: "", `{observedGeneration: 1.0}`: "",
		`{conditions: [{type: Ready, status: null}]}`: "", `{conditions: [{type: Ready, status: yes}]}`: "", `{conditions: [{type: A, status: B, reason: null}]}`: "",
	} {
		t.Run(live, func(t *testing.T) {
			manifest := "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: a, generation: 1}\nstatus: " + live + "\n"
			u := &unstructured.Unstructured{}
			if text, err := yaml.YAMLToJSON([]byte(manifest)); err != nil || u.UnmarshalJSON(text) != nil {
				t.Fatalf("cannot read %s: %v", manifest, err)
			}
			_, unknown := status.Compute(u)
			inputs := []string{manifest}
			if schema != "" {
				inputs = append(inputs, `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: widgets.example.com},
  spec: {group: example.com, scope: Cluster, names: {kind: Widget}, versions: [{name: v1, served: true, subresources: {status: {}},
  schema: {openAPIV3Schema: `+object("status: "+schema)+"}}]}}\n")
			}
			for _, input := range inputs {
				_, outcome := functiontest.Apply(t, checked, map[string]string{"input.yaml": input})
				said, panicked := functiontest.Text(outcome.Findings), tablePanics(t, u)
				if strings.Contains(said, "waits for ever") != (unknown != nil) || strings.Contains(said, "panics") != panicked || said != "" && unknown == nil && !panicked {
					t.Errorf("kstatus says %v and the table panics: %t, but we say\n%s\nof\n%s", unknown, panicked, said, input)
				}
			}
		})
	}
}

type row struct{ *unstructured.Unstructured }

func (r row) Identifier() cliobject.ObjMetadata {
	return cliobject.UnstructuredToObjMetadata(r.Unstructured)
}

func (r row) ResourceStatus() *event.ResourceStatus {
	return &event.ResourceStatus{Resource: r.Unstructured}
}

func (row) SubResources() []table.Resource { return nil }

func tablePanics(t *testing.T, u *unstructured.Unstructured) (panicked bool) {
	t.Helper()
	column := table.MustColumn("conditions")
	defer func() { panicked = recover() != nil }()
	if _, err := column.PrintResource(io.Discard, column.Width(), row{u}); err != nil {
		t.Error(err)
	}
	return false
}

package kptsdk_test

import (
	"errors"
	"testing"

	"github.com/kptdev/krm-functions-sdk/go/fn"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/function/kptsdk"
)

func TestEachFailureIsOneFindingAndEditsNothing(t *testing.T) {
	tests := map[string]struct {
		end  fn.ResourceListProcessorFunc
		want string
	}{
		"result": {func(list *fn.ResourceList) (bool, error) {
			result := fn.ConfigObjectResult("too red", list.Items[0], fn.Error)
			result.Field = &fn.Field{Path: "data.colour"}
			list.Results = append(list.Results, result)
			return true, nil
		}, "app.yaml:4:16: error: own: too red [function-result]"},
		"error":      {func(*fn.ResourceList) (bool, error) { return false, errors.New("no luck") }, "error: own: no luck [function-result]"},
		"no success": {func(*fn.ResourceList) (bool, error) { return false, nil }, "error: own failed: it reported no success [function-failed]"},
		"panic":      {func(*fn.ResourceList) (bool, error) { panic("oops") }, "error: own crashed: oops [function-failed]"},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			// The SDK's getters panic on an alias, so they must not see one.
			file, err := document.Parse("app.yaml", []byte("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: &name app, namespace: *name}\ndata: {colour: red}\n"))
			if err != nil {
				t.Fatal(err)
			}
			f := &function.Function{Name: "own", Run: kptsdk.Adapt(fn.ResourceListProcessorFunc(func(list *fn.ResourceList) (bool, error) {
				if err := list.Items[0].SetLabel("tenant", list.Items[0].GetNamespace()); err != nil {
					t.Error(err)
				}
				return test.end(list)
			}))}
			found := f.Apply(t.Context(), function.Input{Resources: file.Resources()}).Findings
			if len(found) != 1 || found[0].Error() != test.want || file.Edited() {
				t.Errorf("got %q, want %q; edited: %t", found, test.want, file.Edited())
			}
		})
	}
}

package main

import (
	"strings"
	"testing"
)

const account = "apiVersion: v1\nkind: ServiceAccount\nmetadata:\n  name: web # stays\n  namespace: shop\n"

func TestMove(t *testing.T) {
	var out strings.Builder
	err := move("outlet", strings.NewReader(account), &out)
	if want := strings.Replace(account, "shop", "outlet", 1); err != nil || out.String() != want {
		t.Errorf("got %v and:\n%swant:\n%s", err, &out, want)
	}
}

func TestErrorResultPrintsNothing(t *testing.T) {
	var out strings.Builder
	err := move("outlet", strings.NewReader(account+"  annotations: {pulumi.com/waitFor: 'jsonpath={.metadata}=Foo'}\n"), &out)
	if err == nil || !strings.Contains(err.Error(), "can never hold") || out.Len() > 0 {
		t.Errorf("got %v and:\n%s", err, &out)
	}
}

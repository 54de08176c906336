package kinds

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
)

// describe follows a path such as "spec.ports.[].name", and sums up the schema there.
func describe(s *Schema, fieldPath string) string {
	for step := range strings.FieldsFuncSeq(fieldPath, func(r rune) bool { return r == '.' }) {
		if step == "[]" {
			s = s.Elem()
		} else {
			s = s.Field(step)
		}
	}
	if s == nil {
		return "nil"
	}
	text := s.Type().String()
	if s.Open() {
		text += " open"
	}
	if s.OmitsZero() {
		text += " omitted"
	}
	if s.Enum() != nil {
		text += fmt.Sprint(" ", s.Enum())
	}
	return text
}

func TestBuiltinSchemas(t *testing.T) {
	c := New(nil, nil)
	for _, test := range []struct{ apiVersion, kind, path, want string }{
		{"apps/v1", "Deployment", "", "object"},
		{"apps/v1", "Deployment", "kind", "string omitted"},
		{"apps/v1", "Deployment", "metadata.labels", "object open omitted"},
		{"apps/v1", "Deployment", "metadata.labels.app", "string"},
		{"apps/v1", "Deployment", "spec", "object"},
		{"apps/v1", "Deployment", "spec.replicas", "integer"},
		{"apps/v1", "Deployment", "spec.Replicas", "nil"},
		{"apps/v1", "Deployment", "spec.paused", "boolean omitted"},
		{"apps/v1", "Deployment", "spec.strategy.rollingUpdate.maxSurge", "int-or-string"},
		{"apps/v1", "Deployment", "spec.template.spec.containers.name", "nil"},
		{"apps/v1", "Deployment", "spec.template.spec.containers.[].resources.limits.cpu", "quantity"},
		{"apps/v1", "Deployment", "spec.template.spec.volumes.[].configMap.name", "string omitted"},
		{"apps/v1", "Deployment", "status.readyReplicas", "integer omitted"},
		{"apps/v1", "Deployment", "status.conditions.[].lastUpdateTime", "string"},
		{"apps/v1", "DaemonSet", "status.numberReady", "integer"},
		{"apps/v1", "StatefulSet", "status.availableReplicas", "integer"},
		{"apps/v1", "ControllerRevision", "data", "any open"},
		{"batch/v1", "Job", "status.ready", "integer"},
		{"v1", "Secret", "data.token", "string"},
		{"v1", "ConfigMap", "status", "nil"},
		{"v1", "Service", "spec.ports.[].targetPort", "int-or-string"},
		{"v1", "Pod", "status.phase", "string omitted [Failed Pending Running Succeeded Unknown]"},
		{"v1", "PersistentVolumeClaim", "status.phase", "string omitted [Bound Lost Pending]"},
		{"v1", "PersistentVolume", "status.phase", "string omitted [Available Bound Failed Pending Released]"},
		{"v1", "Namespace", "status.phase", "string omitted [Active Terminating]"},
		{"discovery.k8s.io/v1", "EndpointSlice", "addressType", "string [FQDN IPv4 IPv6]"},
		{"apiregistration.k8s.io/v1", "APIService", "spec.caBundle", "string omitted"},
		{"apiextensions.k8s.io/v1", "CustomResourceDefinition", "spec.versions.[].schema.openAPIV3Schema.properties.a.not.maximum", "number"},
		{"apiextensions.k8s.io/v1", "CustomResourceDefinition", "spec.versions.[].schema.openAPIV3Schema.items", "any open"},
		{"apps/v2", "Deployment", "", "nil"},
		{"apps/v1", "DeploymentSpec", "", "nil"},
		{"policy/v1beta1", "PodSecurityPolicy", "", "nil"},
		{"cert-manager.io/v1", "Issuer", "", "nil"},
		{"", "", "", "nil"},
	} {
		if got := describe(c.Schema(test.apiVersion, test.kind), test.path); got != test.want {
			t.Errorf("%s %s %s: got %q, want %q", test.apiVersion, test.kind, test.path, got, test.want)
		}
	}
	want := []string{"apiVersion", "kind", "metadata", "spec", "status"}
	if got := c.Schema("v1", "Pod").Fields(); !slices.Equal(got, want) {
		t.Errorf("fields of Pod: got %q, want %q", got, want)
	}
}

func TestNilSchemaKnowsNothing(t *testing.T) {
	var s *Schema
	if s.Type() != Any || s.Field("a") != nil || s.Elem() != nil || s.Fields() != nil || !s.Open() || s.Enum() != nil || s.OmitsZero() {
		t.Error("a nil schema claims to know something")
	}
}

// walk visits everything below s once, and fails on a declared field that has no schema.
func walk(t *testing.T, s *Schema, seen map[*members]bool) {
	if s == nil || seen[s.members()] {
		return
	}
	seen[s.members()] = true
	for _, name := range s.Fields() {
		if s.Field(name) == nil {
			t.Errorf("field %q has no schema", name)
		}
		walk(t, s.Field(name), seen)
	}
	walk(t, s.Elem(), seen)
	walk(t, s.members().values, seen)
}

func TestEveryBuiltinKindDecodesConcurrently(t *testing.T) {
	c := New(nil, nil)
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			seen := map[*members]bool{}
			for gk, row := range builtinKinds() {
				for _, version := range row.versions {
					s := c.Schema(path.Join(gk.Group, version), gk.Kind)
					if got := describe(s, "metadata.name"); got != "string omitted" {
						t.Errorf("%v %s: metadata.name is %q", gk, version, got)
					}
					walk(t, s, seen)
				}
			}
		})
	}
	group.Wait()
}

func TestFindLineFindsEveryType(t *testing.T) {
	for line := range strings.Lines(typesText) {
		name, want, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if name == "#" {
			continue
		}
		if got, _ := findLine(typesText, name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
		if got, ok := findLine(typesText, name+"~"); ok {
			t.Errorf("%s~: found %q", name, got)
		}
	}
}

func BenchmarkField(b *testing.B) {
	s := New(nil, nil).Schema("apps/v1", "Deployment")
	b.ReportAllocs()
	for b.Loop() {
		s.Field("spec").Field("template").Field("spec").Field("containers").Elem().Field("image")
	}
}

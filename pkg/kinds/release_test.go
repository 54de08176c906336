package kinds

import (
	"slices"
	"strings"
	"testing"
)

func TestParseRelease(t *testing.T) {
	for text, want := range map[string]Release{
		"1.30": 30, "v1.34.3": 34, "1.29.4-gke.100": 29, "v1.31.2+k3s1": 31,
		"": 0, "1": 0, "1.0": 0, "2.1": 0, "1.x": 0, "1.300": 0, "latest": 0,
	} {
		if got, ok := ParseRelease(text); got != want || ok != (want != 0) {
			t.Errorf("ParseRelease(%q) = %d, %t; want %d", text, got, ok, want)
		}
	}
}

func TestNewestIsThatOfTheTables(t *testing.T) {
	if want := strings.Replace(Newest.String(), "1.", " v0.", 1) + "."; !strings.Contains(historyText, want) {
		t.Errorf("the tables are not from%sx", want)
	}
}

// The values are those of Kubernetes's guide to deprecated APIs, and of its release notes.
func TestLifetimes(t *testing.T) {
	for _, want := range []API{
		{"extensions/v1beta1", "Ingress", Lifetime{1, 22}},
		{"batch/v1", "CronJob", Lifetime{21, 0}},
		{"policy/v1beta1", "PodSecurityPolicy", Lifetime{10, 25}},
		{"autoscaling/v2beta2", "HorizontalPodAutoscaler", Lifetime{12, 26}},
		{"flowcontrol.apiserver.k8s.io/v1beta3", "FlowSchema", Lifetime{26, 32}},
	} {
		if !slices.Contains(APIs(want.Kind), want) {
			t.Errorf("APIs(%q) = %v, without %v", want.Kind, APIs(want.Kind), want)
		}
	}
	spec := (*Catalog)(nil).Schema("v1", "Service").Field("spec")
	for field, want := range map[string]Lifetime{"ports": {}, "trafficDistribution": {30, 0}, "topologyKeys": {0, 22}, "colour": {}} {
		if got := spec.FieldLifetime(field); got != want {
			t.Errorf("the lifetime of spec.%s is %v, want %v", field, got, want)
		}
	}
}

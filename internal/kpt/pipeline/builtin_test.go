package pipeline

import (
	"testing"

	"github.com/krmpipe/krmpipe/functions"
	"github.com/krmpipe/krmpipe/internal/kpt/runner"
)

func TestFindBuiltin(t *testing.T) {
	const digest = "@sha256:0000000000000000000000000000000000000000000000000000000000000000"
	tests := []struct {
		image, tag, environment string
		useImages               bool
		// want is the function's name and the version that it is told, or "" if the image runs.
		want string
	}{
		{image: "localhost/krmpipe/set-namespace:v0.1.0", want: "set-namespace "},
		{image: "validate-namespace", want: "validate-namespace "},
		{image: "set-namespace:v0.2", want: "set-namespace v0.2"},
		{image: "set-namespace:v0.1.0", environment: "localhost/krmpipe", want: "set-namespace "},
		{image: "gcr.io/kpt-fn/set-namespace:v0.1.4" + digest, want: "set-namespace v0.1.4"},
		{image: "gcr.io/kpt-fn/set-namespace" + digest, want: "set-namespace "},
		{image: runner.Catalog + "/set-namespace:latest", want: "set-namespace "},
		{image: runner.Catalog + "/set-namespace:v0.4", tag: "v0.1", want: "set-namespace v0.1"},
		{image: runner.Catalog + "/set-namespace", tag: "<0.3", want: "set-namespace v0.2.99"},
		{image: runner.Catalog + "/set-namespace", tag: ">=1"},
		{image: runner.Catalog + "/set-namespace:v0.9.0"},
		{image: runner.Catalog + "/validate-namespace"},
		{image: runner.Catalog + "/wasm/set-namespace:v0.4"},
		{image: "example.com/stranger/validate-namespace"},
		{image: "example.com/krmpipe/set-namespace"},
		{image: "example.com/kpt-fn/set-namespace:v0.1"},
		{image: "example.com/team/set-namespace:v0.1.0", want: "set-namespace "},
		{image: "example.com/team/other/set-namespace"},
		{image: "mirror.example.com/kpt-fn/set-namespace:v0.1", want: "set-namespace v0.1"},
		{image: "set-namespace", useImages: true},
		{image: "builtins/gen-pkg-context", useImages: true, want: "gen-pkg-context "},
	}
	for _, test := range tests {
		t.Setenv(runner.PrefixVariable, test.environment)
		step := Step{Image: test.image, tag: test.tag}
		step.findBuiltin(Options{Builtins: functions.All(), UseImages: test.useImages, Prefixes: []string{"example.com/team/", "mirror.example.com/kpt-fn"}})
		got := ""
		if step.Builtin != nil {
			got = step.Builtin.Name + " " + step.version
		}
		if got != test.want {
			t.Errorf("%+v: got %q", test, got)
		}
	}
}

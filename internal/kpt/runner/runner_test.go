//go:build unix

package runner

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestTheEndOfALongStderrIsKept(t *testing.T) {
	out, refusal := Options{AllowExec: true}.Exec(t.Context(), ".", `sh -c "cat >&2"`, func() []byte { return []byte(strings.Repeat("noise\n", 50000) + "the cause") })
	if refusal != nil {
		t.Fatal(refusal)
	}
	if !strings.HasSuffix(out.Stderr, "the cause") || len(out.Stderr) > 64<<10 {
		t.Errorf("stderr has %d bytes, and ends with %q", len(out.Stderr), out.Stderr[len(out.Stderr)-20:])
	}
}

func TestAConstraintAsksTheRegistryUnlessNothingMayBePulled(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_RUNTIME_DIR", t.TempDir())
	t.Setenv("DOCKER_CONFIG", t.TempDir())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"tags": ["latest", "v1.9.0", "v1.10.0", "v2.0.0"]}`)
	}))
	defer server.Close()
	repository := server.Listener.Addr().String() + "/fn"
	// "true" is an engine that holds no image.
	if got, refusal := (Options{}).resolve(t.Context(), "true", repository, "^1"); got != repository+":v1.10.0" {
		t.Errorf("got %q (%v), want v1.10.0", got, refusal)
	}
	if got, refusal := (Options{Pull: "never"}).resolve(t.Context(), "true", repository, "^1"); refusal == nil {
		t.Errorf("got %q, which only the registry has", got)
	}
}

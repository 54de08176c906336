package image

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestPushUsesDockerLoginAndReturnsPinnedName(t *testing.T) {
	store := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if user, password, _ := r.BasicAuth(); user != "ann" || password != "example" {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		store.ServeHTTP(w, r)
	}))
	defer server.Close()
	host, config, built := server.Listener.Addr().String(), t.TempDir(), must(Build(example()))
	t.Setenv("DOCKER_CONFIG", config)

	writeFile(t, filepath.Join(config, "config.json"), "{}")
	if _, err := built.Push(t.Context(), host+"/team"); err == nil || !strings.Contains(err.Error(), "401") {
		t.Errorf("with no login: %v", err)
	}
	writeFile(t, filepath.Join(config, "config.json"), fmt.Sprintf(`{"auths": {%q: {"username": "ann", "password": "example"}}}`, host))
	got, err := built.Push(t.Context(), host+"/team/")
	if err != nil {
		t.Fatal(err)
	}
	tag := host + "/team/hello:v1.2.3"
	served := must(remote.Index(must(name.NewTag(tag)), remote.WithAuth(&authn.Basic{Username: "ann", Password: "example"})))
	if want := tag + "@" + must(served.Digest()).String(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if err := validate.Index(served); err != nil {
		t.Error(err)
	}
}

func TestPrefixMustNameARegistry(t *testing.T) {
	for prefix, valid := range map[string]bool{
		"example.com": true, "example.com/a/b/": true, "localhost:5000/team": true,
		"": false, "team": false, LocalPrefix: false,
		"https://example.com/team": false, "example.com/Team": false, "example.com/team:v1": false,
	} {
		if err := CheckPrefix(prefix); (err == nil) != valid {
			t.Errorf("%q: %v", prefix, err)
		}
	}
}

func TestLoadSendsOnePlatformUnderBothTags(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the engine is a shell script")
	}
	engine, built := filepath.Join(t.TempDir(), "engine"), must(Build(example()))
	writeFile(t, engine, "#!/bin/sh\ncat >\"$0.$1\"\n")
	names := must(built.Load(t.Context(), engine, "arm64"))
	if got := strings.Join(names, " "); got != "localhost/krmpipe/hello:v1.2.3 localhost/krmpipe/hello:latest" {
		t.Fatalf("the names are %s", got)
	}
	for _, text := range names {
		tag := must(name.NewTag(text))
		if arch := must(must(tarball.ImageFromPath(engine+".load", &tag)).ConfigFile()).Architecture; arch != "arm64" {
			t.Errorf("%s is for %s", tag, arch)
		}
	}

	writeFile(t, engine, "#!/bin/sh\necho no daemon >&2; exit 1\n")
	for arch, want := range map[string]string{"amd64": "no daemon", "s390x": "not built for linux/s390x"} {
		if _, err := built.Load(t.Context(), engine, arch); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

package main

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestBadInputIsRefusedBeforeAnyWork(t *testing.T) {
	for _, c := range []struct{ env, args, want string }{
		{"SOURCE_DATE_EPOCH=yesterday", "images", `"yesterday", not a number of seconds`},
		{"SOURCE_DATE_EPOCH=1700000000000", "images", "not a number of seconds"},
		{"", "images --version v1+x", `"v1+x" is no image tag`},
		{"", "images --platforms darwin/arm64", "is not linux/amd64 or linux/arm64"},
		{"", "dist --platforms plan9/amd64", "is not one of linux/amd64"},
		{"", "dist --version ../v1", `"../v1" is no image tag`},
		{"KRM_FN_RUNTIME=rkt", "load", `"rkt", not docker`},
		{"KRM_FN_RUNTIME=Podman", "load", "podman is not on PATH"},
		{"", "push", "say where to publish"},
		{"", "push --prefix team", "names no registry"},
		{"", "push --prefix registry.invalid/team", "run make images"},
	} {
		t.Run(c.env+" "+c.args, func(t *testing.T) {
			t.Setenv("PATH", t.TempDir())
			if key, value, ok := strings.Cut(c.env, "="); ok {
				t.Setenv(key, value)
			}
			var stdout, stderr bytes.Buffer
			status := run(append(strings.Fields(c.args), "--dir", t.TempDir()), &stdout, &stderr)
			if status != 2 || stdout.Len() > 0 || !strings.Contains(stderr.String(), c.want) {
				t.Errorf("status %d, stdout %q, stderr %q; want 2 and %q", status, &stdout, &stderr, c.want)
			}
		})
	}
}

func TestEveryCommandHasAnImage(t *testing.T) {
	entries, err := os.ReadDir("../../../cmd")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		if !slices.ContainsFunc(programs(), func(p program) bool { return p.name == entry.Name() }) {
			t.Errorf("cmd/%s has no image", entry.Name())
		}
	}
}

func TestFunctionsLinkNoRegistryCode(t *testing.T) {
	for _, p := range programs() {
		if p.name == "krmpipe" {
			continue
		}
		output, err := exec.Command("go", "list", "-deps", module+"/cmd/"+p.name).CombinedOutput()
		linked := strings.Fields(string(output))
		if err != nil || !slices.Contains(linked, module+"/pkg/function") {
			t.Fatalf("list the packages of %s: %v\n%s", p.name, err, output)
		}
		for _, path := range linked {
			for _, banned := range []string{module + "/internal/tools/image", "github.com/google/go-containerregistry", "github.com/docker/"} {
				if strings.HasPrefix(path, banned) {
					t.Errorf("%s links %s", p.name, path)
				}
			}
		}
	}
}

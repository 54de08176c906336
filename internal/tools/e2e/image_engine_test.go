//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	"github.com/google/go-containerregistry/pkg/v1/remote"

	"github.com/krmpipe/krmpipe/internal/tools/image"
	"github.com/krmpipe/krmpipe/internal/version"
	"github.com/krmpipe/krmpipe/pkg/function"
)

const moduleRoot = "../../.."

// An engine is real podman with storage of its own, and a registry on loopback that holds our images.
type engine struct {
	t *testing.T
	// podman is a script that runs this engine.
	podman string
	*publication
}

// A publication is our images for the host's platform, in a registry that all tests share.
type publication struct {
	// prefix is 127.0.0.1:PORT/krmpipe. Each image is there with its version and as latest.
	prefix string
	// pinned holds what "make push" prints for each program: prefix/NAME:VERSION@DIGEST.
	pinned map[string]string
}

// releaseTool runs the Makefile's build tool on the source in dir, and returns its stdout.
func releaseTool(dir string, env []string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command("go", append([]string{"run", "-trimpath", "./internal/tools/release"}, args...)...)
	cmd.Dir, cmd.Stderr, cmd.Env = dir, &stderr, append(append(os.Environ(), "CGO_ENABLED=0"), env...)
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("run %s: %w\n%s", cmd, err, &stderr)
	}
	return string(stdout), nil
}

// publishOnce keeps the registry in memory, so it ends with the process and leaves nothing.
var publishOnce = sync.OnceValues(func() (*publication, error) {
	dir, err := os.MkdirTemp("", "krmpipe-images-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if _, err := releaseTool(moduleRoot, nil, "images", "--dir", dir, "--platforms", "linux/"+runtime.GOARCH); err != nil {
		return nil, err
	}
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	p := &publication{prefix: server.Listener.Addr().String() + "/krmpipe", pinned: map[string]string{}}
	// An empty configuration keeps the developer's credentials out of it.
	if err := os.WriteFile(filepath.Join(dir, "config.json"), []byte("{}"), 0o600); err != nil {
		return nil, err
	}
	pushed, err := releaseTool(moduleRoot, []string{"DOCKER_CONFIG=" + dir}, "push", "--dir", dir, "--prefix", p.prefix)
	if err != nil {
		return nil, err
	}
	for line := range strings.FieldsSeq(pushed) {
		p.pinned[function.NameOf(line)] = line
		digest, err := name.NewDigest(line)
		if err != nil {
			return nil, err
		}
		index, err := remote.Get(digest)
		if err != nil {
			return nil, err
		}
		if err := remote.Tag(digest.Context().Tag("latest"), index); err != nil {
			return nil, err
		}
	}
	return p, nil
})

// registriesConf serves our local names from the test's registry, and keeps a mistaken name
// from reaching the well-known public ones.
const registriesConf = `unqualified-search-registries = []
registry = [
  {prefix = %q, location = %q, insecure = true},
  {location = %q, insecure = true},
  {location = "localhost", blocked = true},
  {prefix = "*.io", blocked = true},
  {prefix = "*.com", blocked = true},
  {prefix = "*.dev", blocked = true},
]
`

// engineScript takes the engine's folder and the real podman. The vfs driver leaves no mounts.
const engineScript = `#!/bin/sh
d='%s'
export CONTAINERS_CONF="$d/containers.conf" CONTAINERS_REGISTRIES_CONF="$d/registries.conf"
export REGISTRY_AUTH_FILE="$d/config.json" DOCKER_CONFIG="$d" TMPDIR="$d"
exec '%s' --root "$d/root" --runroot "$d/run" --tmpdir "$d/tmp" --network-config-dir "$d/net" --storage-driver vfs "$@"
`

// startEngine is startEmptyEngine with every image pulled, as localhost/krmpipe/NAME:latest
// and with its version.
func startEngine(t *testing.T) *engine {
	t.Helper()
	e := startEmptyEngine(t)
	for program := range e.pinned {
		local := image.LocalPrefix + "/" + program
		run(t, "", e.podman, "pull", "--quiet", local+":latest")
		run(t, "", e.podman, "tag", local+":latest", local+":"+version.Version)
	}
	return e
}

// startEmptyEngine returns an engine that holds no image yet, and is removed when the test ends.
// Until then "podman" and "docker" on PATH both run it and KRM_FN_RUNTIME is podman, so the
// test cannot be parallel. It pulls localhost/krmpipe/NAME from the registry on loopback.
func startEmptyEngine(t *testing.T) *engine {
	t.Helper()
	podman := installed(t, "podman")
	installed(t, "runc")
	p, err := publishOnce()
	if err != nil {
		t.Fatal(err)
	}
	conf, err := os.ReadFile(filepath.Join(moduleRoot, ".ci", "containers.conf"))
	if err != nil {
		t.Fatal(err)
	}
	// podman refuses a runroot of over 50 characters, which t.TempDir would give.
	dir, err := os.MkdirTemp("", "podman-")
	if err != nil {
		t.Fatal(err)
	}
	bin := t.TempDir()
	e := &engine{t: t, podman: filepath.Join(bin, "podman"), publication: p}
	t.Cleanup(func() { e.remove(dir) })
	host, _, _ := strings.Cut(p.prefix, "/")
	writeFile(t, dir, "containers.conf", string(conf)+"lock_type = \"file\"\nevents_logger = \"none\"\ncgroup_manager = \"cgroupfs\"\n")
	writeFile(t, dir, "registries.conf", fmt.Sprintf(registriesConf, image.LocalPrefix, p.prefix, host))
	writeFile(t, dir, "config.json", "{}")
	// kustomize runs only a program named docker.
	for _, program := range []string{"podman", "docker"} {
		if err := os.Chmod(writeFile(t, bin, program, fmt.Sprintf(engineScript, dir, podman)), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	t.Setenv("KRM_FN_RUNTIME", "podman")
	return e
}

// remove goes through podman first: it stops containers, and owns files that a user cannot delete.
func (e *engine) remove(dir string) {
	for _, args := range [][]string{{"rm", "--all", "--force", "--time=0"}, {"rmi", "--all", "--force"}} {
		if output, err := exec.Command(e.podman, args...).CombinedOutput(); err != nil {
			e.t.Errorf("podman %s: %v\n%s", args[0], err, output)
		}
	}
	if err := os.RemoveAll(dir); err != nil {
		e.t.Error(err)
	}
}

// runImage runs an image as kpt and kustomize do, and returns its streams and exit status.
func (e *engine) runImage(reference, stdin string, args ...string) (stdout, stderr string, status int) {
	e.t.Helper()
	var out, errs bytes.Buffer
	flags := []string{"run", "--rm", "--interactive", "--user", "nobody", "--network", "none", "--security-opt=no-new-privileges", reference}
	cmd := exec.CommandContext(e.t.Context(), e.podman, append(flags, args...)...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		e.t.Fatal(err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

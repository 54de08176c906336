//go:build e2e

package e2e

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/krmpipe/krmpipe/internal/tools/image"
	"github.com/krmpipe/krmpipe/internal/version"
)

// needKpt skips the test if kpt is not on PATH, even in CI, where it cannot be installed.
func needKpt(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("kpt"); err != nil {
		t.Skip("kpt is not on PATH")
	}
	t.Setenv("KRM_DISABLE_ATTRIBUTION", "true")
	t.Setenv("KPT_DISABLE_ATTRIBUTION", "true") // an older kpt has these under KPT_
	// Until a test starts its own engine, none runs; and a short name never means the public catalog.
	t.Setenv("KRM_FN_RUNTIME", "none")
	t.Setenv("KPT_FN_RUNTIME", "none")
	t.Setenv("KPT_IMAGE_PREFIX", image.LocalPrefix)
}

// needRecentKpt skips the test under a kpt such as v1.0.0-beta.56, which the Google Cloud SDK installs.
// That has no tag, image prefix, rendering annotations or status. A build from source has no version to ask for.
func needRecentKpt(t *testing.T) {
	t.Helper()
	if !strings.Contains(run(t, "", "kpt", "fn", "render", "--help"), "KPT_IMAGE_PREFIX") {
		t.Skip("the kpt on PATH is too old for this")
	}
}

// kptEngine is startEmptyEngine, for an older kpt too.
func kptEngine(t *testing.T) *engine {
	t.Helper()
	e := startEmptyEngine(t)
	t.Setenv("KPT_FN_RUNTIME", "podman")
	return e
}

func kptCopy(t *testing.T, from string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "pkg")
	run(t, "", "cp", "-R", from, dir)
	return dir
}

func kptRead(t *testing.T, elements ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(elements...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// kptDocuments decodes a stream, and leaves out the status that kpt writes into a Kptfile.
// What does not parse is kept as text.
func kptDocuments(text string) (documents []map[string]any) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document map[string]any
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return documents
		} else if err != nil {
			return []map[string]any{{"text": text}}
		}
		if document["kind"] == "Kptfile" {
			delete(document, "status")
		}
		documents = append(documents, document)
	}
}

// kptData returns the documents of each Kptfile and YAML file below dir.
func kptData(t *testing.T, dir string) map[string][]map[string]any {
	t.Helper()
	files := map[string][]map[string]any{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && (entry.Name() == "Kptfile" || strings.HasSuffix(name, ".yaml")) {
			files[name] = kptDocuments(kptRead(t, dir, name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

// kptSame reports each key whose data differs.
func kptSame[V any](t *testing.T, theirs, ours map[string]V) {
	t.Helper()
	all := maps.Clone(theirs)
	maps.Copy(all, ours)
	for key := range all {
		if !reflect.DeepEqual(theirs[key], ours[key]) {
			t.Errorf("%s differs\n    kpt: %v\nkrmpipe: %v", key, theirs[key], ours[key])
		}
	}
}

// kptCase returns the package of a case in kpt-pipelines.txtar, and puts its functions on PATH.
func kptCase(t *testing.T, name, registry string) string {
	t.Helper()
	dir := unpack(t, "kpt-pipelines.txtar")
	run(t, dir, "chmod", "-R", "+x", "fn")
	t.Setenv("PATH", filepath.Join(dir, "fn")+string(os.PathListSeparator)+os.Getenv("PATH"))
	for from, to := range map[string]string{name: "base", "base/sub": "base/sub"} {
		head := "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: " + filepath.Base(to) + "\n"
		writeFile(t, filepath.Join(dir, to), "Kptfile", head+strings.ReplaceAll(kptRead(t, dir, from, "Kptfile"), "REGISTRY", registry))
	}
	return filepath.Join(dir, "base")
}

// kptCompare renders a copy of a package with each tool, and returns kpt's.
func kptCompare(t *testing.T, dir string, fails bool, ourFlags ...string) string {
	t.Helper()
	flags := []string{"--allow-exec", "--image-pull-policy", "ifNotPresent"}
	theirs, ours := kptCopy(t, dir), kptCopy(t, dir)
	if _, err := try(t, theirs, "kpt", append([]string{"fn", "render"}, flags...)...); (err != nil) != fails {
		t.Fatalf("kpt: %v", err)
	}
	if _, err := try(t, ours, built(t, "krmpipe"), append(append([]string{"render"}, flags...), ourFlags...)...); (err != nil) != fails {
		t.Fatalf("krmpipe: %v", err)
	}
	kptSame(t, kptData(t, theirs), kptData(t, ours))
	return theirs
}

func TestKptRendersProgramsAsWeDo(t *testing.T) {
	needKpt(t)
	for _, name := range []string{"exec", "breadth-first", "failure", "failure-saved", "generated", "moved", "reordered", "deleted"} {
		t.Run(name, func(t *testing.T) {
			if name == "breadth-first" || name == "failure-saved" {
				needRecentKpt(t)
			}
			dir := kptCase(t, name, "")
			rendered := kptCompare(t, dir, strings.HasPrefix(name, "failure"))
			same := reflect.DeepEqual(kptData(t, dir)["app.yaml"], kptData(t, rendered)["app.yaml"])
			if same != (name == "failure" || name == "generated") {
				t.Errorf("the case does not do what it is for; app.yaml is:\n%s", kptRead(t, rendered, "app.yaml"))
			}
		})
	}
}

func TestKptRendersImagesAsWeDo(t *testing.T) {
	needKpt(t)
	e := kptEngine(t)
	// kpt lists a registry's tags over HTTPS only, so a constraint must be met by what the engine has.
	run(t, "", e.podman, "pull", "--quiet", e.prefix+"/apply-setters:"+version.Version)
	for _, name := range []string{"image", "image-short-name", "image-tag", "image-tag-constraint"} {
		t.Run(name, func(t *testing.T) {
			if name != "image" {
				needRecentKpt(t)
			}
			rendered := kptCompare(t, kptCase(t, name, e.prefix), false, "--use-images")
			if text := kptRead(t, rendered, "app.yaml"); !strings.Contains(text, "tag: v2") {
				t.Errorf("the setter was not applied:\n%s", text)
			}
		})
	}
}

func TestKptOutputIsOurs(t *testing.T) {
	needKpt(t)
	dir := kptCase(t, "exec", "")
	outputs := func(command ...string) (folder map[string][]map[string]any, stream []map[string]any) {
		render := func(to string) string {
			return run(t, kptCopy(t, dir), command[0], append(command[1:], "--allow-exec", "--output", to)...)
		}
		out := filepath.Join(t.TempDir(), "out")
		render(out)
		return kptData(t, out), kptDocuments(render("unwrap"))
	}
	theirFolder, theirStream := outputs("kpt", "fn", "render")
	ourFolder, ourStream := outputs(built(t, "krmpipe"), "render")
	kptSame(t, theirFolder, ourFolder)
	// The order of files in a stream is each tool's own.
	byName := func(stream []map[string]any) map[string]any {
		all := map[string]any{}
		for _, document := range stream {
			all[document["metadata"].(map[string]any)["name"].(string)] = document
		}
		return all
	}
	kptSame(t, byName(theirStream), byName(ourStream))
}

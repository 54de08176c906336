package kustomize_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"
	"sigs.k8s.io/yaml"

	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// graphOf returns the graph of all kustomizations at or below dir.
func graphOf(t *testing.T, dir string) *kustomize.Graph {
	t.Helper()
	r, err := repository.Open([]string{dir})
	if err != nil {
		t.Fatal(err)
	}
	g := kustomize.NewGraph(r)
	g.Add(slices.DeleteFunc(r.List().Files, func(name string) bool { return !document.IsKustomizationFile(name) || !r.IsNamed(name) }))
	return g
}

// inArchive makes the files of an archive the working directory, and returns their graph.
func inArchive(t *testing.T, archive *txtar.Archive) *kustomize.Graph {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := txtar.Write(archive, "."); err != nil {
		t.Fatal(err)
	}
	return graphOf(t, ".")
}

func archived(t *testing.T, name string) *kustomize.Graph {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	return inArchive(t, archive)
}

// compareWithKustomize builds every kustomization twice, recorded and not, and returns how many built.
func compareWithKustomize(t *testing.T, g *kustomize.Graph) (built int) {
	t.Helper()
	// Only a check shares bases. Where it leaves nothing out, it must give the same.
	build := func(k *kustomize.Kustomization) (*kustomize.Build, error) {
		whole, err := g.Build(k, nil)
		if err != nil {
			return nil, err
		}
		shared, err := g.BuildPartly(k)
		if err != nil {
			t.Fatalf("%s builds, but not for a check: %v", k.Dir, err)
		}
		if difference := kustomize.Difference(whole, shared); difference != "" {
			t.Errorf("%s: for a check, %s", k.Dir, difference)
		}
		return whole, nil
	}
	options := krusty.MakeDefaultOptions()
	options.LoadRestrictions = types.LoadRestrictionsNone
	for _, k := range g.All {
		got, err := build(k)
		// kustomize would fetch what such a build needs, or read outside the folder.
		if failure, _ := errors.AsType[kustomize.Failure](err); err != nil && failure.Rule != kustomize.BuildFailed.ID {
			continue
		}
		want, wantErr := krusty.MakeKustomizer(options).Run(filesys.MakeFsOnDisk(), k.Dir)
		if wantErr == nil {
			_, wantErr = want.AsYaml()
		}
		if err != nil || wantErr != nil {
			if err == nil || wantErr == nil {
				t.Errorf("%s: recorded, the error is %v; otherwise it is %v", k.Dir, err, wantErr)
			}
			continue
		}
		if len(got.Objects) != want.Size() {
			t.Errorf("%s: %d objects, want %d", k.Dir, len(got.Objects), want.Size())
			continue
		}
		for i, object := range want.Resources() {
			text, err := object.AsYAML()
			if err != nil {
				t.Fatal(err)
			}
			if recorded := document.Encode(document.Copy(got.Objects[i].Root)); !reflect.DeepEqual(decode(t, recorded), decode(t, text)) {
				t.Errorf("%s: the record has\n%s\nand kustomize prints\n%s", k.Dir, recorded, text)
			}
		}
		built++
	}
	return built
}

// decode reads YAML as Kubernetes does.
func decode(t *testing.T, text []byte) (data map[string]any) {
	t.Helper()
	if err := yaml.Unmarshal(text, &data); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return data
}

func TestRecordingKeepsTheOutput(t *testing.T) {
	if built := compareWithKustomize(t, archived(t, "layers")); built != 5 {
		t.Errorf("%d kustomizations built, want 5", built)
	}
}

func TestRecordingKeepsTheOutputOfACorpus(t *testing.T) {
	corpus := filepath.SplitList(os.Getenv("KRMPIPE_CORPUS"))
	if len(corpus) == 0 {
		t.Skip("KRMPIPE_CORPUS names no folders of real kustomizations")
	}
	for _, dir := range corpus {
		g := graphOf(t, dir)
		built := compareWithKustomize(t, g)
		t.Logf("%s: %d of %d kustomizations built", dir, built, len(g.All))
		if built == 0 {
			t.Errorf("nothing in %s builds", dir)
		}
	}
}

func TestEachFieldHasItsWriter(t *testing.T) {
	g := archived(t, "layers")
	built, err := g.Build(g.At("prod"), nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		object, field, want string
		verbatim            bool
	}{
		{"Deployment a-web", "spec.template.spec.containers[name=web].ports[0].containerPort", "base/web.yaml:17", true},
		{"Deployment b-web", "spec.template.spec.containers[name=web].ports[0].containerPort", "twin/web.yaml:7", true},
		{"Deployment a-web", "metadata.name", "base/kustomization.yaml:1", false},
		{"Deployment a-web", "metadata.namespace", "prod/kustomization.yaml:1", true},
		{"Deployment a-web", "metadata.labels.tier", "prod/kustomization.yaml:6", true},
		{"Deployment a-web", "metadata.annotations.note", "part/kustomization.yaml:4", true},
		{"Deployment a-web", "spec.replicas", "prod/kustomization.yaml:8", false},
		{"Deployment a-web", "spec.template.spec.containers[name=web].image", "prod/kustomization.yaml:10", false},
		{"Deployment a-web", "spec.template.spec.containers[name=web].env[name=MODE].value", "prod/merge.yaml:11", true},
		{"Deployment a-web", "spec.template.spec.containers[name=web].env[name=ZONE].value", "base/web.yaml:15", true},
		{"Deployment a-web", "spec.template.spec.containers[name=web].args[1]", "prod/kustomization.yaml:19", false},
		{"Deployment a-web", "spec.template.spec.hostname", "prod/transformer.yaml:8", false},
		{"Deployment a-web", "spec.template.spec.subdomain", "prod/kustomization.yaml:22", false},
		// kustomize follows the generated name, and the reference stays where it was written.
		{"Deployment a-web", "spec.template.spec.volumes[0].configMap.name", "base/web.yaml:20", false},
		{"ConfigMap settings", "data.colour", "base/kustomization.yaml:4", false},
		{"ConfigMap settings", "data.size", "prod/kustomization.yaml:25", false},
		{"Service renamed", "spec.type", "base/service.yaml:4", true},
		{"CustomResourceDefinition shelves", "spec.versions[0].schema.openAPIV3Schema.type", "base/crd.yaml:9", true},
	} {
		kind, name, _ := strings.Cut(c.object, " ")
		r := built.Objects[slices.IndexFunc(built.Objects, func(r *document.Resource) bool { return r.Kind() == kind && strings.Contains(r.Name(), name) })]
		path, _ := document.ParsePath(c.field)
		place := r.PlaceOf(path.First(r.Root))
		if got := fmt.Sprintf("%s:%d", place.File, place.Line); got != c.want || place.Verbatim != c.verbatim {
			t.Errorf("%s of %s is from %s (verbatim: %v), want %s (%v)", c.field, c.object, got, place.Verbatim, c.want, c.verbatim)
		}
	}
}

func TestABuildLeavesTheProcessAsItWas(t *testing.T) {
	g := inArchive(t, txtar.Parse([]byte("-- kustomization.yaml --\ncommonLabels: {a: b}\n")))
	stderr, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer func(was *os.File) { os.Stderr = was }(os.Stderr)
	os.Stderr = stderr
	if _, err := g.Build(g.At("."), nil); err != nil {
		t.Fatal(err)
	}
	if printed, _ := os.ReadFile(stderr.Name()); len(printed) > 0 || os.Stderr != stderr {
		t.Errorf("the build printed %q, or kept the process's stderr", printed)
	}
}

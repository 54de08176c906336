//go:build e2e

package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

var (
	seed     = flag.Uint64("seed", 1, "the seed of the mistakes that TestSchemaAgreesWithServer makes")
	perValue = flag.Int("mistakes", 10, "how many it makes for each value of a manifest")
)

// validManifests has an object of every built-in kind that people write.
const validManifests = "../../../functions/validate-schema/testdata/valid/*.yaml"

// TestSchemaAgreesWithServer makes one mistake in each copy of a valid object, and compares check with a dry run.
func TestSchemaAgreesWithServer(t *testing.T) {
	krmpipe, dir := built(t, "krmpipe"), t.TempDir()
	// With no controllers there is no default ServiceAccount for a Pod.
	server := startCluster(t, "--allow-privileged", "--disable-admission-plugins=ServiceAccount").dryRuns()
	random := rand.New(rand.NewPCG(*seed, 0))
	reasons := map[string]string{}
	server.judgeMistakes(validObjects(t), *perValue, random, dir, reasons)

	// check exits with 1, and its report tells whether it did its job.
	stdout, _ := try(t, dir, krmpipe, "check", "--format=json", "--kubernetes-version="+server.version())
	compare(t, reasons, errorsByFile(t, stdout), 1000)
}

// compare takes the server's reason and our error for each file, where "" means none. The
// server must have rejected at least so many files, and accepted as many.
func compare(t *testing.T, reasons, errors map[string]string, least int) {
	var rejected, missed, accepted, blamed int
	for _, name := range slices.Sorted(maps.Keys(reasons)) {
		reason, message := reasons[name], errors[name]
		if reason == "" {
			accepted++
		} else {
			rejected++
		}
		if reason == "" && message != "" {
			blamed++
			t.Logf("false in %s: %s", name, message)
		} else if reason != "" && message == "" {
			missed++
			t.Logf("missed in %s: %.300s", name, reason)
		}
	}
	t.Logf("found %d of %d rejections, with errors on %d of %d accepted", rejected-missed, rejected, blamed, accepted)
	if rejected < least || accepted < least || missed*100 > rejected || blamed*1000 > accepted {
		t.Errorf("want 99%% of at least %d rejections found, and errors on at most 0.1%% of as many accepted", least)
	}
}

func validObjects(t *testing.T) []*document.Resource {
	t.Helper()
	names, _ := filepath.Glob(validManifests)
	var objects []*document.Resource
	for _, name := range names {
		objects = append(objects, resourcesIn(t, name)...)
	}
	for _, r := range objects {
		if kinds.New(nil, nil).Scope(kinds.Of(r)) == kinds.Namespaced {
			document.Add(document.Get(r.Root, "metadata"), "namespace", document.NewString("default"))
		}
	}
	return objects
}

func marshal(t *testing.T, object *document.Node) string {
	t.Helper()
	text, err := yaml.Marshal(object)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func errorsByFile(t *testing.T, report string) map[string]string {
	t.Helper()
	var decoded struct {
		Findings []struct {
			Severity            finding.Severity
			File, Message, Hint string
		}
	}
	if err := json.Unmarshal([]byte(report), &decoded); err != nil {
		t.Fatalf("read the report of check: %v", err)
	}
	errors := map[string]string{}
	for _, f := range decoded.Findings {
		if f.File == "" {
			t.Errorf("check says of no file: %s", f.Message)
		}
		if f.Severity == finding.Error {
			errors[f.File] = f.Message + "; " + f.Hint
		}
	}
	return errors
}

// judgeMistakes makes perPlace mistakes for each place of each valid original. It writes each copy that the
// server is sure of into dir, and notes the server's reason under the file's name.
func (d *dryRunner) judgeMistakes(originals []*document.Resource, perPlace int, random *rand.Rand, dir string, reasons map[string]string) {
	t, seen := d.t, map[string]bool{}
	for _, r := range originals {
		if reason, sure := d.judge(r, marshal(t, r.Root)); reason != "" || !sure {
			t.Fatalf("the server does not take %s: %s", r, reason)
		}
		for range perPlace * len(places(r.Root)) {
			text := marshal(t, makeMistake(r.Root, random))
			if seen[text] {
				continue
			}
			seen[text] = true
			if reason, sure := d.judge(r, text); sure {
				name := fmt.Sprintf("%s-%d.yaml", r.Kind(), len(reasons))
				reasons[name] = reason
				writeFile(t, dir, name, text)
			}
		}
	}
}

func resourcesIn(t *testing.T, name string) []*document.Resource {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	file, err := document.Parse(name, data)
	if err != nil {
		t.Fatal(err)
	}
	return file.Resources()
}

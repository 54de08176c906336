//go:build e2e

package e2e

import (
	"maps"
	"math/rand/v2"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// TestCustomResourcesAgreeWithServer makes mistakes in a CRD and in its objects, and compares check with a dry run.
func TestCustomResourcesAgreeWithServer(t *testing.T) {
	resources := resourcesIn(t, "testdata/custom-resources.yaml")
	crd, objects := resources[0], resources[1:]
	krmpipe, c := built(t, "krmpipe"), startCluster(t)
	random := rand.New(rand.NewPCG(*seed, 0))
	reasons, errors := map[string]string{}, map[string]string{}

	// judge gives each copy a file in dir, and notes what the server and check say of it.
	judge := func(dir string, originals ...*document.Resource) {
		c.dryRuns().judgeMistakes(originals, 3**perValue, random, dir, reasons)
		stdout, _ := try(t, dir, krmpipe, "check", "--format=json")
		maps.Copy(errors, errorsByFile(t, stdout))
	}

	judge(t.TempDir(), crd)
	dir := t.TempDir()
	c.kubectl("create", "-f", writeFile(t, dir, "crd.yaml", marshal(t, crd.Root)))
	c.eventually(func() error {
		_, err := c.try("get", "pools.example.com")
		return err
	})
	judge(dir, objects...)
	compare(t, reasons, errors, 500)
}

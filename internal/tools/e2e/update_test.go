//go:build e2e

package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/krmpipe/krmpipe/internal/explain/manual"
)

const growingClass = `{apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: growing}, provisioner: example.com/a, allowVolumeExpansion: true}`

// TestUpdatesAgreeWithTheServer applies each change that `check --since` is tested with, in both of kubectl's ways.
func TestUpdatesAgreeWithTheServer(t *testing.T) {
	archive, err := txtar.ParseFile("../../change/testdata/updates.txtar")
	if err != nil {
		t.Fatal(err)
	}
	// With no controllers, nothing would take this plugin's finalizer off a claim.
	c := startCluster(t, "--disable-admission-plugins=StorageObjectInUseProtection")
	c.kubectl("apply", "-f", writeFile(t, c.dir, "class.yaml", growingClass))
	crd, _ := filepath.Abs("../../change/testdata/pool-crd.yaml")
	c.kubectl("apply", "-f", crd)
	c.eventually(func() error {
		_, err := c.try("get", "pools")
		return err
	})
	for _, each := range archive.Files {
		before, after := manual.Sides(string(each.Data))
		for _, serverSide := range []bool{false, true} {
			err := c.update(before, after, fmt.Sprint("--server-side=", serverSide))
			isRefusal := err != nil && (strings.Contains(err.Error(), " is invalid") || strings.Contains(err.Error(), "is forbidden"))
			if want := strings.HasPrefix(each.Name, "refused"); isRefusal != want || err != nil && !isRefusal {
				t.Errorf("%s (server-side: %t): got %v", each.Name, serverSide, err)
			}
		}
	}
	t.Logf("compared %d changes", len(archive.Files))
}

// update applies one version of an object, and returns what comes of applying the other over it.
func (c *cluster) update(before, after, way string) error {
	c.t.Helper()
	old, updated := writeFile(c.t, c.dir, "before.yaml", before), writeFile(c.t, c.dir, "after.yaml", after)
	c.kubectl("apply", way, "--validate=false", "-f", old)
	defer c.kubectl("delete", "-f", old)
	switch {
	case strings.Contains(before, "\nkind: PersistentVolumeClaim\n"):
		c.kubectl("patch", "-f", old, "--subresource=status", "--type=merge", "--patch", `{"status": {"phase": "Bound", "capacity": {"storage": "2Gi"}}}`)
	case strings.Contains(before, "\nkind: CustomResourceDefinition\n"):
		c.eventually(func() error {
			_, err := c.try("wait", "-f", old, "--for=condition=Established")
			return err
		})
	}
	_, err := c.try("apply", way, "--validate=false", "-f", updated)
	return err
}

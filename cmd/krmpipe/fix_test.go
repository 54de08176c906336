package main

import (
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestFixFetchesNothing points each field that can be remote at a listener of its own.
func TestFixFetchesNothing(t *testing.T) {
	const patch = "patchesStrategicMerge:\n- '{apiVersion: v1, kind: ConfigMap, metadata: {name: web}}'\n"
	const local = "resources:\n- web.yaml\n"
	for name, remote := range map[string]string{
		"git-base":       local + "- http://HOST/shop/config.git//base?ref=v1\n",
		"old-git-base":   local + "bases:\n- git::http://HOST/shop/config.git\n",
		"component":      local + "components:\n- http://HOST/shop/config.git//sale\n",
		"file":           local + "- http://HOST/db.yaml\n",
		"patch":          local + "patches:\n- path: http://HOST/size.yaml\n",
		"generator-file": local + "configMapGenerator:\n- name: db\n  files:\n  - http://HOST/db.conf\n",
		"schema":         local + "openapi:\n  path: http://HOST/schema.json\n",
	} {
		t.Run(name, func(t *testing.T) {
			address, connections := listen(t)
			dir, remote := t.TempDir(), strings.ReplaceAll(remote, "HOST", address)
			for file, text := range map[string]string{
				"kustomization.yaml": remote + patch,
				"web.yaml":           "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: web\n",
			} {
				if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			// TestMain has put this binary on PATH under that name.
			cmd := exec.CommandContext(t.Context(), "krmpipe", "fix")
			cmd.Dir = dir
			output, err := cmd.CombinedOutput()
			if err != nil || !strings.Contains(string(output), "unverified: . is not built here, as it needs something remote [rewrite-unverified]") {
				t.Errorf("the fix should pass and say what is unverified: %v\n%s", err, output)
			}
			if n := connections(); n != 0 {
				t.Errorf("the listener got %d connections", n)
			}
			fixed, err := os.ReadFile(filepath.Join(dir, "kustomization.yaml"))
			if err != nil || !strings.Contains(string(fixed), address) || strings.Contains(string(fixed), "patchesStrategicMerge") {
				t.Errorf("the address should stay and the patch move: %v\n%s", err, fixed)
			}
		})
	}
}

// listen opens a loopback port that hangs up on every caller. connections closes it, and counts them.
func listen(t *testing.T) (address string, connections func() int) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	total := make(chan int, 1)
	go func() {
		for n := 0; ; n++ {
			conn, err := listener.Accept()
			if err != nil {
				total <- n
				return
			}
			_ = conn.Close()
		}
	}()
	return listener.Addr().String(), func() int {
		_ = listener.Close()
		return <-total
	}
}

// Generate writes the tables of built-in kinds and their types, from the Go source of the
// Kubernetes API modules. It parses that source instead of importing it, because scopes and
// enums are in comments, and so that the modules stay out of go.mod.
//
// Run it with `go generate ./pkg/kinds`.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// release is the version of all the modules. Version v0.N.P goes with Kubernetes 1.N.P.
const release = "v0.37.2"

// oldestMinor is where the history starts: the first release whose source says when its APIs end.
const oldestMinor = 19

// modules maps each module to the pattern of its directories that define served kinds.
var modules = map[string]string{
	"k8s.io/api":                     "*/v*",
	"k8s.io/apiextensions-apiserver": "pkg/apis/apiextensions/v*",
	"k8s.io/kube-aggregator":         "pkg/apis/apiregistration/v*",
	"k8s.io/apimachinery":            "",
}

func main() {
	if err := run("tables"); err != nil {
		fmt.Fprintln(os.Stderr, "generate:", err)
		os.Exit(1)
	}
}

func run(dir string) error {
	releases, err := downloadAll()
	if err != nil {
		return err
	}
	tables, err := generate(releases)
	if err != nil {
		return err
	}
	for name, text := range tables {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// downloadAll returns the directories of the modules of each minor release, from the oldest to the newest.
func downloadAll() ([]map[string]string, error) {
	var releases []map[string]string
	for minor := oldestMinor; ; minor++ {
		version := fmt.Sprintf("v0.%d.0", minor)
		if strings.HasPrefix(release, strings.TrimSuffix(version, "0")) {
			version = release
		}
		dirs, err := download(version)
		releases = append(releases, dirs)
		if err != nil || version == release {
			return releases, err
		}
	}
}

// download returns the directory of each module in the module cache.
func download(version string) (map[string]string, error) {
	dirs := map[string]string{}
	for module := range modules {
		cmd := exec.Command("go", "mod", "download", "-json", module+"@"+version)
		cmd.Dir = os.TempDir() // outside this module, whose go.sum must not change
		out, err := cmd.Output()
		var answer struct{ Dir, Error string }
		if json.Unmarshal(out, &answer) == nil && answer.Error != "" {
			err = errors.New(answer.Error)
		}
		if err != nil {
			return nil, fmt.Errorf("download %s: %w", module, err)
		}
		dirs[module] = answer.Dir
	}
	return dirs, nil
}

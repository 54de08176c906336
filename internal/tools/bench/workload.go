package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// stamp is a label that each resource of a workload has exactly once, so that
// resources can be counted in any output without parsing it.
const stamp = "part-of: shop"

// A workload is the files of a package.
type workload []file

// A file holds resources in block style. Each ends in a newline.
type file struct {
	path      string // with slashes
	resources []string
}

// count says how often text occurs in the resources.
func (w workload) count(text string) int {
	n := 0
	for _, f := range w {
		for _, r := range f.resources {
			n += strings.Count(r, text)
		}
	}
	return n
}

func (w workload) write(dir string) error {
	for _, f := range w {
		path := filepath.Join(dir, f.path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(strings.Join(f.resources, "---\n")), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// readBack returns what the files in dir hold now, joined together.
func (w workload) readBack(dir string) ([]byte, error) {
	var all []byte
	for _, f := range w {
		data, err := os.ReadFile(filepath.Join(dir, f.path))
		if err != nil {
			return nil, err
		}
		all = append(all, data...)
	}
	return all, nil
}

// resourceList returns w as kpt sends it to a function. A resource's own
// annotations must come first in its metadata.
func (w workload) resourceList(config string) []byte {
	var b bytes.Buffer
	b.WriteString("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n")
	for _, f := range w {
		for index, r := range f.resources {
			annotations := fmt.Sprintf(`  annotations:
    config.kubernetes.io/index: '%[1]d'
    config.kubernetes.io/path: '%[2]s'
    internal.config.kubernetes.io/index: '%[1]d'
    internal.config.kubernetes.io/path: '%[2]s'
`, index, f.path)
			head, rest, _ := strings.Cut(r, "\nmetadata:\n")
			writeIndented(&b, "- ", head+"\nmetadata:\n"+annotations+strings.TrimPrefix(rest, "  annotations:\n"))
		}
	}
	b.WriteString("functionConfig:\n")
	writeIndented(&b, "  ", config)
	return b.Bytes()
}

// writeIndented writes text two columns in, with lead before its first line.
func writeIndented(b *bytes.Buffer, lead, text string) {
	for line := range strings.Lines(text) {
		b.WriteString(lead)
		b.WriteString(line)
		lead = "  "
	}
}

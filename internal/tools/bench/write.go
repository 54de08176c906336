package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// writeWorkloads leaves what our contender would be given in a folder for each
// scenario and size, and prints the command to run there. Writing into the same
// place again restores the files that a run has changed.
func writeWorkloads(opts options, stdout io.Writer) error {
	const stdinName = "resource-list.yaml"
	for _, s := range opts.scenarios {
		for _, size := range opts.sizesOf(s) {
			dir := filepath.Join(opts.write, fmt.Sprintf("%s-%d", s.name, size))
			if err := os.MkdirAll(dir, 0o755); err != nil {
				return err
			}
			c := s.contenders[0]
			t, err := c.prepare(s.workload(size), dir)
			if err != nil {
				return err
			}
			command := append([]string{c.programs[0]}, t.args...)
			if t.stdin != nil {
				if err := os.WriteFile(filepath.Join(dir, stdinName), t.stdin, 0o644); err != nil {
					return err
				}
				command = append(command, "<", stdinName)
			}
			fmt.Fprintf(stdout, "%s: %s\n", dir, strings.Join(command, " "))
		}
	}
	return nil
}

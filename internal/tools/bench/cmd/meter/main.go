// Meter runs a program on its own streams, and writes the program's wall time
// in nanoseconds and peak memory in bytes to a file:
//
//	meter FILE PROGRAM [ARG...]
//
// On Linux a child's ru_maxrss starts at the peak of the process that started
// it, and the benchmark holds whole workloads in memory. The meter stands
// between the two: it stays under 3 MB, less than any program that it measures.
package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) < 2 {
		return errors.New("usage: meter FILE PROGRAM [ARG...]")
	}
	cmd := exec.Command(args[1], args[2:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	// Go probes for pidfd support on first use. Keep that out of the time.
	if self, err := os.FindProcess(os.Getpid()); err == nil {
		_ = self.Release()
	}
	start := time.Now()
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("run %s: %w", args[1], err)
	}
	wall := time.Since(start)
	return os.WriteFile(args[0], fmt.Appendln(nil, wall.Nanoseconds(), peak(cmd.ProcessState)), 0o644)
}

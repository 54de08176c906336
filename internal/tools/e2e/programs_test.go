//go:build e2e

package e2e

import (
	"bytes"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

// binDir is where "make build" leaves our programs.
const binDir = "../../../bin"

// unavailable skips the test. In CI it fails it, since a skip would pass unseen.
func unavailable(t *testing.T, reason string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}

// installed returns the path of a program on PATH, or ends the test.
func installed(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		unavailable(t, name+" is not on PATH")
	}
	return path
}

// built returns the absolute path of one of our programs, or ends the test.
func built(t *testing.T, name string) string {
	t.Helper()
	path, err := filepath.Abs(filepath.Join(binDir, name))
	if err != nil {
		t.Fatal(err)
	}
	if path, err = exec.LookPath(path); err != nil {
		unavailable(t, name+" is not in bin/; run make build")
	}
	return path
}

// try runs a program in dir and returns its stdout, even if it fails. The error quotes both streams.
func try(t *testing.T, dir, program string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return stdout.String(), fmt.Errorf("run %s: %w\n%s%s", cmd, err, &stdout, &stderr)
	}
	return stdout.String(), nil
}

// run is try for a command that must succeed.
func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	stdout, err := try(t, dir, program, args...)
	if err != nil {
		t.Fatal(err)
	}
	return stdout
}

// serve starts a program that runs until the test ends, and returns a channel that is closed
// when it exits. The end of its output is logged if the test fails.
func serve(t *testing.T, program string, args ...string) <-chan struct{} {
	t.Helper()
	var output bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Stdout, cmd.Stderr = &output, &output
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // Being killed is its normal end.
		close(exited)
	}()
	t.Cleanup(func() {
		_ = cmd.Process.Kill() // It may have exited already.
		<-exited
		if t.Failed() {
			t.Logf("the output of %s ends:\n%s", filepath.Base(program), output.Bytes()[max(0, output.Len()-2000):])
		}
	})
	return exited
}

// freePorts returns n different ports on which nothing listens at 127.0.0.1.
func freePorts(t *testing.T, n int) []int {
	t.Helper()
	var ports []int
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		// Each stays open until all are chosen, so that none is given twice.
		defer func() { _ = listener.Close() }()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

// unpack writes the files of an archive in testdata into a new folder, and returns its path.
func unpack(t *testing.T, name string) string {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

// writeFile creates or replaces a file in dir, and returns its path.
func writeFile(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

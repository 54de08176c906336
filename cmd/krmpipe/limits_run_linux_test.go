package main

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A layout holds the content of files by their paths in a folder.
type layout map[string]string

// write returns a new folder with the files in it.
func (l layout) write(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range l {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// A cappedRun is what a process did under a cap on memory and time.
type cappedRun struct {
	t       *testing.T
	command string
	status  int
	stdout  string
	// all is stderr, and then stdout.
	all string
	cpu time.Duration
}

// runCapped runs a shell command in dir, with 4 GB of address space and 20 seconds. TestMain
// has put krmpipe on PATH.
func runCapped(t *testing.T, dir, command, stdin string) cappedRun {
	t.Helper()
	limit, patience := "ulimit -v 4000000; ", 20*time.Second
	if underRaceDetector() { // which reserves terabytes
		limit, patience = "", 5*time.Minute
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "sh", "-c", limit+command)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, strings.NewReader(stdin), &stdout, &stderr
	cmd.Env = append(os.Environ(), "KRM_FN_RUNTIME=none", "GOMAXPROCS=2")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	if err := cmd.Run(); cmd.ProcessState == nil || ctx.Err() != nil || strings.Contains(stderr.String(), "goroutine ") {
		t.Fatalf("%s: %v\n%.2000s", command, err, &stderr)
	}
	state := cmd.ProcessState
	return cappedRun{t, command, state.ExitCode(), stdout.String(), stderr.String() + stdout.String(), state.UserTime() + state.SystemTime()}
}

func underRaceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// expect checks the exit status, and that each phrase was printed.
func (r cappedRun) expect(status int, phrases ...string) cappedRun {
	r.t.Helper()
	if r.status != status || slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(r.all, phrase) }) {
		r.t.Errorf("%s: want exit status %d and %q, got %d and:\n%.2000s", r.command, status, phrases, r.status, r.all)
	}
	return r
}

// within goes by processor time, which a busy machine does not stretch.
func (r cappedRun) within(limit time.Duration) {
	r.t.Helper()
	if r.cpu > limit && !underRaceDetector() {
		r.t.Errorf("%s took %v, want at most %v", r.command, r.cpu, limit)
	}
}

const (
	plainObject = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\n  namespace: shop\n"
	// plainKustomization has a field whose rewrite makes fix build it.
	plainKustomization = "resources: [a.yaml]\ncommonLabels: {a: b}\n"
	kptfileHead        = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: p\n"
	plainKptfile       = kptfileHead + "pipeline:\n  mutators:\n  - image: localhost/krmpipe/set-namespace\n    configMap: {namespace: blue}\n" +
		"  validators:\n  - image: localhost/krmpipe/check-wait-for\n"
	wireHead = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nfunctionConfig: {apiVersion: v1, kind: ConfigMap}\n"
)

// asItem returns a document as an entry of a list.
func asItem(text string) string {
	return "- " + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n  ") + "\n"
}

// wireInput returns a ResourceList of one item, configured so that the function can run.
func wireInput(function, item string) string {
	settings := map[string]string{
		"set-namespace":      "namespace: blue",
		"set-labels":         "team: blue",
		"set-annotations":    "team: blue",
		"set-image":          "name: nginx, newTag: blue",
		"search-replace":     "by-value: shop, put-value: blue",
		"apply-replacements": "replacements: [{sourceValue: blue, targets: [{select: {kind: ConfigMap}}]}]",
		"starlark":           `source: '[r.items() for r in ctx.resource_list["items"]]'`,
	}
	head := wireHead
	if data, needed := settings[function]; needed {
		head = strings.Replace(head, "ConfigMap}", "ConfigMap, data: {"+data+"}}", 1)
	}
	return head + "items:\n" + asItem(item)
}

package main

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// nobody is the user whom root becomes to meet permissions.
const nobody = 65534

// addX is a step that is not idempotent. The brackets keep it from changing its own Kptfile.
const addX = "sed 's/ma[r]k/&x/'"

// A site is a package with a subpackage, "top" and "top/sub", in a package that changes nothing.
// Its command changes three files. The step of render adds an x to a value each time it runs.
type site struct {
	t     *testing.T
	dir   string
	args  []string
	files []string
	user  *syscall.Credential
}

// An ending is the exit status of a run, -1 if it was killed, and all that it printed.
type ending struct {
	status int
	log    string
}

// forWriters runs a test for render and for fix.
func forWriters(t *testing.T, test func(*testing.T, *site)) {
	t.Helper()
	for _, command := range []string{"render", "fix"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			test(t, newSite(t, command))
		})
	}
}

func newSite(t *testing.T, command string) *site {
	s := &site{t: t, dir: filepath.Join(t.TempDir(), "top"), args: []string{command}}
	const kptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: "
	for _, dir := range []string{"a", "b", "sub"} {
		name, text := dir+"/kustomization.yaml", "commonLabels:\n  app: "+dir+"\nconfigMapGenerator:\n- name: map\n"
		if command == "render" {
			name, text = dir+"/map.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: "+dir+"\ndata:\n  runs: mark\n"
		}
		if dir == "sub" {
			// The last file alone is too large for a small limit.
			text += strings.Repeat("# filler filler filler\n", 1000)
		}
		s.put(name, text)
		s.files = append(s.files, name)
	}
	if command == "render" {
		s.args = append(s.args, "--allow-exec")
		s.put("../Kptfile", kptfile+"parent\n")
		s.put("Kptfile", kptfile+"top\npipeline:\n  mutators:\n  - exec: "+addX+"\n")
		s.put("sub/Kptfile", kptfile+"sub\n")
	}
	return s
}

func (s *site) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *site) path(name string) string { return filepath.Join(s.dir, name) }

func (s *site) put(name, text string) {
	s.t.Helper()
	s.must(os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	s.must(os.WriteFile(s.path(name), []byte(text), 0o644))
}

func (s *site) get(name string) string {
	s.t.Helper()
	data, err := os.ReadFile(s.path(name))
	s.must(err)
	return string(data)
}

// state returns every file in and beside the site, by its path from the site.
func (s *site) state() map[string]string {
	s.t.Helper()
	files := map[string]string{}
	s.must(filepath.WalkDir(s.path(".."), func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			name, err = filepath.Rel(s.dir, name)
			files[name] = s.get(name)
		}
		return err
	}))
	return files
}

// after returns the states of a fresh site after 0, 1 and 2 runs.
func (s *site) after() (states [3]map[string]string) {
	s.t.Helper()
	twin := newSite(s.t, s.args[0])
	for i := range states {
		if i > 0 {
			twin.expect(twin.run("."), 0, "changed")
		}
		states[i] = twin.state()
	}
	for _, name := range s.files {
		if states[0][name] == states[1][name] {
			s.t.Fatalf("a run does not change %s", name)
		}
	}
	return states
}

// dropRoot makes the site's runs, and its files, those of an ordinary user.
func (s *site) dropRoot() {
	if os.Geteuid() != 0 {
		return
	}
	s.user = &syscall.Credential{Uid: nobody, Gid: nobody}
	if err := os.Chown(s.dir, nobody, nobody); err != nil {
		s.t.Skip("there is no other user here:", err)
	}
	s.must(filepath.WalkDir(s.path("../.."), func(name string, _ fs.DirEntry, _ error) error { return os.Lchown(name, nobody, nobody) }))
}

// command returns a run in a folder of the site, and what reads its output so far.
func (s *site) command(dir string, args ...string) (*exec.Cmd, func() string) {
	log, err := os.Create(filepath.Join(s.t.TempDir(), "log"))
	s.must(err)
	s.t.Cleanup(func() { _ = log.Close() })
	// The copy on PATH is in a folder that no other user can enter.
	cmd := exec.Command("/proc/self/exe")
	cmd.Args = slices.Concat([]string{"krmpipe"}, s.args, args)
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.path(dir), log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.user}
	return cmd, func() string {
		data, _ := os.ReadFile(log.Name())
		return string(data)
	}
}

func (s *site) run(dir string, args ...string) ending {
	s.t.Helper()
	cmd, log := s.command(dir, args...)
	s.must(cmd.Start())
	_ = cmd.Wait() // the status tells
	return ending{cmd.ProcessState.ExitCode(), log()}
}

// shell runs a script in which "$@" is the site's command.
func (s *site) shell(script string, attr *syscall.SysProcAttr) (ending, error) {
	cmd := exec.Command("sh", slices.Concat([]string{"-c", script, "sh", "krmpipe"}, s.args)...)
	cmd.Dir, cmd.SysProcAttr = s.dir, attr
	log, err := cmd.CombinedOutput()
	return ending{cmd.ProcessState.ExitCode(), string(log)}, err
}

func (s *site) expect(got ending, status int, texts ...string) {
	s.t.Helper()
	if got.status != status || slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(got.log, text) }) {
		s.t.Fatalf("want status %d and %q, got status %d and:\n%s", status, texts, got.status, got.log)
	}
}

// expectState also fails on anything staged that is left.
func (s *site) expectState(want map[string]string) {
	s.t.Helper()
	if got := s.state(); !maps.Equal(got, want) {
		s.t.Fatalf("the files are\n%.120q\nwant\n%.120q", got, want)
	}
}

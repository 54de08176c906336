package main

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/krmpipe/krmpipe/internal/stage"
)

// killHalfway leaves the first file new and the others old.
func (s *site) killHalfway() {
	s.t.Helper()
	s.expect(s.trace(tripAt("rename", 2, sending(syscall.SIGKILL))), -1)
}

func TestWritesKilledAtEveryCall(t *testing.T) {
	forWriters(t, func(t *testing.T, s *site) {
		after := s.after()
		for n := 1; ; n++ {
			s, calls, committed := newSite(t, s.args[0]), 0, 0
			got := s.trace(func(call string) syscall.Signal {
				if calls++; calls == n {
					return syscall.SIGKILL
				} else if call == "rename .krmpipe-staging" {
					committed = 1
				}
				return 0
			})
			if got.status == 0 && n > 13 {
				return
			}
			s.expect(got, -1)
			for _, name := range s.files {
				if text := s.get(name); text != after[0][name] && text != after[committed][name] {
					t.Fatalf("a kill at call %d left %s as %.120q", n, name, text)
				}
			}
			s.expect(s.run("."), 0)
			s.expectState(after[committed+1])
		}
	})
}

func TestWritesFinishedFromOtherFolders(t *testing.T) {
	forWriters(t, func(t *testing.T, s *site) {
		after := s.after()
		// The subpackage has no step of its own, and the parent runs that of the site again.
		for dir, runs := range map[string]int{"sub": 1, "..": 2} {
			s := newSite(t, s.args[0])
			s.killHalfway()
			killed := s.state()
			for _, flag := range []string{"--check", "--diff"} {
				s.expect(s.run(dir, flag), 2, "is unfinished")
			}
			s.expect(s.run(".", "--check"), 2, "a write in . is unfinished")
			s.expectState(killed)
			s.expect(s.run(dir), 0, "finished an interrupted write")
			s.expectState(after[runs])
		}
	})
}

func TestWritesSpareFileEditedAfterKill(t *testing.T) {
	forWriters(t, func(_ *testing.T, s *site) {
		want := s.after()[1]
		s.killHalfway()
		want[s.files[1]] = s.get(s.files[1]) + "# mine\n"
		s.put(s.files[1], want[s.files[1]])
		s.expect(s.run("sub"), 0, s.files[1]+" was edited after")
		s.expectState(want)
	})
}

// A rename fails here because its staged file is taken away, and then put back.
func TestWritesUndoneAfterFailedRename(t *testing.T) {
	forWriters(t, func(t *testing.T, s *site) {
		after := s.after()
		for kill, want := range map[string]int{"": 0, "write .krmpipe-staging": 1, "rename staged": 0} {
			s, renames, hidden := newSite(t, s.args[0]), 0, ""
			got := s.trace(func(call string) syscall.Signal {
				if hidden != "" {
					s.must(os.Rename(s.path("hidden"), hidden))
					hidden = ""
				}
				if name, ok := strings.CutPrefix(call, "rename "); ok && strings.HasSuffix(name, ".staged") {
					call = "rename staged"
					if renames++; renames == 3 {
						hidden = s.path("sub/" + name)
						s.must(os.Rename(hidden, s.path("hidden")))
						return 0
					}
				}
				if renames >= 3 && call == kill {
					return syscall.SIGKILL
				}
				return 0
			})
			if kill == "" {
				s.expect(got, 2, "write "+s.files[2], "no file changed")
				s.expectState(after[0])
				continue
			}
			s.expect(got, -1)
			next := s.run(".")
			s.expect(next, 0, "finished an interrupted write")
			s.expectState(after[want+1])
			if strings.Contains(next.log, "was edited") {
				t.Errorf("no file was edited, but the run says:\n%s", next.log)
			}
		}
	})
}

func TestWritesRefuseForgedJournal(t *testing.T) {
	forWriters(t, func(_ *testing.T, s *site) {
		const staged = ".krmpipe-0.staged"
		for _, name := range []string{"../victim", "../" + staged, ".git/victim", "victim"} {
			s.put(name, "precious")
		}
		s.must(os.Symlink("..", s.path("up")))
		sum := sha256.Sum256([]byte("precious"))
		forge := func(journal, target, staged string) {
			s.put(journal, fmt.Sprintf(`[{"target":%q,"staged":%q,"old":%q,"remove":true}]`, target, staged, base64.StdEncoding.EncodeToString(sum[:])))
		}
		refused := func() {
			before := s.state()
			s.expect(s.run("."), 2, "refuse the journal")
			s.expectState(before)
		}
		for _, entry := range [][2]string{
			{"../victim", staged}, {s.path("../victim"), staged}, {"up/victim", staged},
			{".", staged}, {".git/victim", staged}, {"victim", "../" + staged},
		} {
			forge(".krmpipe-committed", entry[0], entry[1])
			refused()
		}
		s.put(".krmpipe-committed", "[{")
		refused()
		s.must(os.Remove(s.path(".krmpipe-committed")))
		forge("../.krmpipe-committed", "top/victim", staged)
		if os.Chown(s.path("../.krmpipe-committed"), nobody, nobody) == nil && os.Geteuid() != nobody {
			refused()
		}
	})
}

func TestWritesStopWaitingWhenSignalled(t *testing.T) {
	forWriters(t, func(_ *testing.T, s *site) {
		before := s.state()
		area, err := stage.Open(s.t.Context(), s.path("sub"), func(string) {})
		s.must(err)
		defer area.Close()
		cmd, log := s.command(".")
		s.must(cmd.Start())
		awaitOutput(log)
		s.must(cmd.Process.Signal(os.Interrupt))
		_ = cmd.Wait() // the status tells
		s.expect(ending{cmd.ProcessState.ExitCode(), log()}, 2, "waiting for another run in .", "interrupt")
		s.expectState(before)
	})
}

func awaitOutput(log func() string) {
	for start := time.Now(); log() == "" && time.Since(start) < 20*time.Second; {
		time.Sleep(5 * time.Millisecond)
	}
}

func TestWritesOfTwoRunsTakeTurns(t *testing.T) {
	forWriters(t, func(t *testing.T, s *site) {
		after := s.after()
		for dir, runs := range map[string]int{".": 2, "sub": 1, "..": 2} {
			s := newSite(t, s.args[0])
			var second *exec.Cmd
			var log func() string
			first := s.trace(tripAt("rename", 2, func() syscall.Signal {
				second, log = s.command(dir)
				s.must(second.Start())
				awaitOutput(log)
				return 0
			}))
			s.expect(first, 0, "3 files changed")
			_ = second.Wait() // the status tells
			s.expect(ending{second.ProcessState.ExitCode(), log()}, 0, "waiting for another run in")
			s.expectState(after[runs])
		}
	})
}

package main

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestWritesOnFullDisk(t *testing.T) {
	forWriters(t, func(t *testing.T, s *site) {
		private := &syscall.SysProcAttr{
			Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
		}
		mount := fmt.Sprintf("disk='%s'; mount -t tmpfs -o size=1m tmpfs \"$disk\"", t.TempDir())
		if got, err := s.shell(mount, private); err != nil {
			t.Skip("a private tmpfs is not allowed here:", err, got.log)
		}
		before := s.state()
		// With no page free the journal fails, and with two the second staged file does.
		for pages, what := range map[int]string{0: "journal", 2: ".yaml"} {
			got, _ := s.shell(mount+fmt.Sprintf(` && home=$PWD && cp -R . "$disk/top" && cd "$disk/top" || exit 9
				head -c %d /dev/zero >../spare; head -c 2000000 /dev/zero >../filler 2>/dev/null; rm ../spare
				"$@"; status=$?; cp -R . "$home"; exit $status`, pages*os.Getpagesize()), private)
			s.expect(got, 2, what, "no space left on device; no file changed")
			s.expectState(before)
		}
	})
}

func TestWritesUnderFileSizeLimit(t *testing.T) {
	forWriters(t, func(_ *testing.T, s *site) {
		before := s.state()
		got, _ := s.shell(`ulimit -f 8 && exec "$@"`, nil)
		s.expect(got, 2, "write "+s.files[2]+": file too large; no file changed")
		s.expectState(before)
	})
}

func TestWritesWithoutPermission(t *testing.T) {
	forWriters(t, func(_ *testing.T, s *site) {
		s.dropRoot()
		before := s.state()
		for name, message := range map[string]string{
			s.files[1]: "write " + s.files[1] + ": the file is read-only",
			"b":        "write " + s.files[1] + ": permission denied",
			".":        "write the journal of changes in .: permission denied",
		} {
			s.must(os.Chmod(s.path(name), 0o555))
			got := s.run(".")
			s.must(os.Chmod(s.path(name), 0o755))
			s.expect(got, 2, message+"; no file changed")
			s.expectState(before)
		}
		if s.user != nil {
			s.must(os.Chown(s.path(s.files[1]), 0, 0))
			s.expect(s.run("."), 2, "write "+s.files[1]+": permission denied")
			s.expectState(before)
		}
	})
}

func TestWritesWhenSignalled(t *testing.T) {
	forWriters(t, func(t *testing.T, s *site) {
		after := s.after()
		for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
			s := newSite(t, s.args[0])
			s.expect(s.trace(tripAt("write", 2, sending(signal))), 2, signal.String(), "no file changed")
			s.expectState(after[0])
			s.expect(s.trace(tripAt("rename", 2, sending(signal))), 2, signal.String(), "3 files changed")
			s.expectState(after[1])
		}
	})
}

func TestWritesSpareFileEditedWhileStaging(t *testing.T) {
	forWriters(t, func(_ *testing.T, s *site) {
		want := s.state()
		want[s.files[0]] = strings.Replace(want[s.files[0]], ": a\n", ": z\n", 1)
		got := s.trace(tripAt("write", 3, func() syscall.Signal {
			s.put(s.files[0], want[s.files[0]])
			return 0
		}))
		s.expect(got, 2, s.files[0]+": the file was changed by someone else")
		s.expectState(want)
	})
}

func TestWritesSpareFileEditedByStep(t *testing.T) {
	for _, edit := range []string{"echo '# mine' >>", "chmod 600"} {
		s := newSite(t, "render")
		s.put("edit.sh", edit+" '"+s.path(s.files[1])+"'\n"+addX)
		s.put("Kptfile", strings.Replace(s.get("Kptfile"), addX, "sh "+s.path("edit.sh"), 1))
		want := s.state()
		if strings.HasPrefix(edit, "echo") {
			want[s.files[1]] += "# mine\n"
		}
		s.expect(s.run("."), 2, s.files[1]+": the file was changed by someone else")
		s.expectState(want)
	}
}

func TestWritesKeepModesOwnersAndLinks(t *testing.T) {
	forWriters(t, func(t *testing.T, s *site) {
		after := s.after()
		s.must(os.Chmod(s.path(s.files[0]), 0o767))
		_ = os.Chown(s.path(s.files[0]), nobody, nobody) // only root can
		s.must(os.Rename(s.path(s.files[1]), s.path("b/real.txt")))
		s.must(os.Symlink("real.txt", s.path(s.files[1])))
		s.must(os.Link(s.path(s.files[2]), s.path("../hard.txt")))
		describe := func() (text string) {
			for _, name := range s.files {
				info, err := os.Lstat(s.path(name))
				s.must(err)
				stat := info.Sys().(*syscall.Stat_t)
				text += fmt.Sprintln(name, info.Mode()&(fs.ModePerm|fs.ModeSymlink), stat.Uid, stat.Gid)
			}
			return text
		}
		before := describe()
		s.expect(s.run("."), 0, "3 files changed")
		if got := describe(); got != before {
			t.Errorf("the files are\n%swant\n%s", got, before)
		}
		want := after[1]
		want["b/real.txt"], want["../hard.txt"] = want[s.files[1]], after[0][s.files[2]]
		delete(want, s.files[1])
		s.expectState(want)
	})
}

func TestWritesRefuseSymlinkOutOfFolder(t *testing.T) {
	forWriters(t, func(_ *testing.T, s *site) {
		s.must(os.Rename(s.path(s.files[1]), s.path("../real.txt")))
		s.must(os.Symlink("../../real.txt", s.path(s.files[1])))
		before := s.state()
		if s.args[0] == "render" {
			s.expect(s.run("."), 2, "leads out of the folder")
			s.expectState(before)
			return
		}
		// fix does not even read the file, and goes on with the others.
		s.expect(s.run("."), 1, "[file-outside]", "2 files changed")
		if s.get("../real.txt") != before["../real.txt"] {
			s.t.Error("the link's target changed")
		}
	})
}

func TestWritesAreOnDiskBeforeTheFirstRename(t *testing.T) {
	forWriters(t, func(_ *testing.T, s *site) {
		unsynced := map[string]bool{}
		got := s.trace(func(call string) syscall.Signal {
			switch verb, name, _ := strings.Cut(call, " "); {
			case verb == "write":
				unsynced[name] = true
			case verb == "fsync":
				delete(unsynced, name)
			case verb == "rename" && len(unsynced) > 0:
				s.t.Errorf("%s comes before %v are on disk", call, unsynced)
			}
			return 0
		})
		s.expect(got, 0, "3 files changed")
	})
}

func TestReportsAndBaselinesAreReplacedWhole(t *testing.T) {
	for _, flag := range []string{"--write-baseline=../out", "--format=json=../out"} {
		s := newSite(t, "fix")
		s.args = []string{"check", flag}
		s.put("../out", "old")
		before := s.state()
		got, _ := s.shell(`ulimit -f 0 && exec "$@"`, nil)
		s.expect(got, 2, "write ../out: file too large")
		s.expectState(before)
	}
}

func TestReportsGoThroughLinksPipesAndStreams(t *testing.T) {
	for _, script := range []string{
		`echo old >real && ln -s real link && "$@"=link && test -L link && grep findings real`,
		`ln -s absent link && "$@"=link && test -L link && grep findings absent`,
		`mkfifo pipe; "$@"=pipe & grep findings pipe && wait $! && test -p pipe`,
		`"$@"=/dev/stdout | grep findings`,
		`echo first >log && "$@"=/dev/stdout >>log && grep first log && grep findings log && grep warnings log`,
	} {
		s := newSite(t, "fix")
		s.args = []string{"fix", "--format=json"}
		got, _ := s.shell(script, nil)
		s.expect(got, 0, `"findings"`)
	}
}

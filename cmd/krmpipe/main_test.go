package main

import (
	"encoding/json"
	"errors"
	"flag"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
	"go.yaml.in/yaml/v3"

	"github.com/krmpipe/krmpipe/internal/history/historytest"
)

var update = flag.Bool("update", false, "rewrite the files that scripts compare with cmp")

func TestMain(m *testing.M) {
	// Under the race detector, each child process would sleep for a second at its exit.
	_ = os.Setenv("GORACE", os.Getenv("GORACE")+" atexit_sleep_ms=0")
	testscript.Main(m, map[string]func(){"krmpipe": main, "reformat": reformat})
}

// TestScripts runs testdata/script. Besides testscript's own commands, a script has:
//
//	krmpipe ARG...            run krmpipe, which must succeed
//	status N PROGRAM ARG...   run a program, which must exit with status N
//	snapshot DIR              remember every file below DIR
//	untouched PATH...         no file at or below PATH was added, removed or written since
//	mutators DIR STEP...      write DIR/Kptfile with these steps, the first on line 7
//	commit DIR                commit all that is in DIR, which becomes a git repository if need be
//	edit FILE OLD NEW         replace the first OLD, which must be there; \n is a line break
//	serve DIR                 serve DIR over HTTP on the loopback address, at the URL $SERVER
//	expand FILE...            put the script's variables into the files
//	gone FILE                 the process whose id is in FILE has ended
//
// It also has the function "reformat" on PATH, and this project's folder in PROJECT. No container
// engine runs until it sets KRM_FN_RUNTIME.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                "testdata/script",
		UpdateScripts:      *update,
		RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			env.Values[snapshotKey{}] = snapshot{}
			env.Setenv("KRM_FN_RUNTIME", "none")
			project, err := filepath.Abs("../..")
			env.Setenv("PROJECT", project)
			return err
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": cmdStatus, "snapshot": cmdSnapshot, "untouched": cmdUntouched, "mutators": cmdMutators, "gone": cmdGone,
			"serve": cmdServe, "expand": cmdExpand,
			"commit": cmdCommit, "edit": cmdEdit,
		},
	})
}

func cmdStatus(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: status N PROGRAM ARG...")
	}
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}

func cmdServe(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: serve DIR")
	}
	server := httptest.NewServer(http.FileServer(http.Dir(ts.MkAbs(args[0]))))
	ts.Defer(server.Close)
	ts.Setenv("SERVER", server.URL)
}

func cmdExpand(ts *testscript.TestScript, negated bool, args []string) {
	if negated {
		ts.Fatalf("usage: expand FILE...")
	}
	for _, name := range args {
		ts.Check(os.WriteFile(ts.MkAbs(name), []byte(os.Expand(ts.ReadFile(name), ts.Getenv)), 0o600))
	}
}

func cmdMutators(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: mutators DIR STEP...")
	}
	text := "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: " + filepath.Base(args[0]) + "\npipeline:\n  mutators:\n"
	for _, step := range args[1:] {
		text += "    - {" + step + "}\n"
	}
	ts.Check(os.WriteFile(filepath.Join(ts.MkAbs(args[0]), "Kptfile"), []byte(text), 0o600))
}

func cmdCommit(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: commit DIR")
	}
	_, err := historytest.Commit(ts.MkAbs(args[0]))
	ts.Check(err)
}

func cmdEdit(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 3 {
		ts.Fatalf("usage: edit FILE OLD NEW")
	}
	before, after, found := strings.Cut(ts.ReadFile(args[0]), strings.ReplaceAll(args[1], `\n`, "\n"))
	if !found {
		ts.Fatalf("%s lacks %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(before+strings.ReplaceAll(args[2], `\n`, "\n")+after), 0o600))
}

func cmdGone(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) != 1 {
		ts.Fatalf("usage: gone FILE")
	}
	id := strings.TrimSpace(ts.ReadFile(args[0]))
	pid, err := strconv.Atoi(id)
	ts.Check(err)
	for range 100 {
		process, err := os.FindProcess(pid)
		// In a container there may be nothing that reaps an orphan.
		stat, _ := os.ReadFile("/proc/" + id + "/stat")
		if err != nil || process.Signal(syscall.Signal(0)) != nil || strings.Contains(string(stat), ") Z ") {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	ts.Fatalf("process %d still runs", pid)
}

// reformat is a function that drops comments and sorts keys. It answers in JSON if its first
// argument is "json", and then replaces each further argument with the one after it.
func reformat() {
	var list any
	if err := yaml.NewDecoder(os.Stdin).Decode(&list); err != nil {
		log.Fatal(err)
	}
	marshal := yaml.Marshal
	if os.Args[1] == "json" {
		marshal = json.Marshal
	}
	data, err := marshal(list)
	if err == nil {
		_, err = strings.NewReplacer(os.Args[2:]...).WriteString(os.Stdout, string(data))
	}
	if err != nil {
		log.Fatal(err)
	}
}

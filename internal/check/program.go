package check

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	programs "github.com/krmpipe/krmpipe/internal/program"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// checkProgram looks for an exec function's program as kustomize will: from dir, the folder
// of the kustomization that lists it, and not from the file that declares it.
func checkProgram(program, dir, declaredIn string) (finding.Finding, bool) {
	from := func(dir string) string {
		if filepath.IsAbs(program) {
			return program
		}
		return path.Join(dir, program)
	}
	info, err := os.Stat(from(dir))
	isBare := !strings.Contains(program, "/")
	if _, notOnPath := exec.LookPath(program); program == "" || isBare && notOnPath == nil {
		return finding.Finding{}, true
	} else if !isBare && err == nil {
		return programs.NotFound.New("%q is not executable, so kustomize cannot run it", program).WithHint("run chmod +x on it"), programs.IsExecutable(info)
	}
	f := programs.NotFound.New("kustomize will look for %q from %s, the folder of the kustomization that lists the function, and it is not there", program, dir).
		WithHint("give its path from %s", dir)
	if isBare {
		f.Message = fmt.Sprintf("kustomize will look for %q on PATH, as it has no slash, and it is not there", program)
	}
	for _, guess := range append([]string{from(path.Dir(declaredIn)), from(dir), from("."), path.Join(path.Dir(declaredIn), path.Base(program))}, programs.Find(dir, program)...) {
		if right, err := filepath.Rel(dir, guess); err == nil && !filepath.IsAbs(program) && exists(guess) {
			if right = filepath.ToSlash(right); !strings.HasPrefix(right, "../") {
				right = "./" + right
			}
			return f.WithHint("write `path: %s`", right).Propose(right), false
		}
	}
	if isBare || filepath.IsAbs(program) {
		f.Severity = finding.Warning // the machine that builds may have it
	}
	return f, false
}

func exists(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.IsDir()
}

package check

import (
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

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
		return ExecNotFound.New("%q is not executable, so kustomize cannot run it", program).WithHint("run chmod +x on it"), isExecutable(info)
	}
	f := ExecNotFound.New("kustomize will look for %q from %s, the folder of the kustomization that lists the function, and it is not there", program, dir).
		WithHint("give its path from %s", dir)
	if isBare {
		f.Message = fmt.Sprintf("kustomize will look for %q on PATH, as it has no slash, and it is not there", program)
	}
	for _, guess := range []string{from(path.Dir(declaredIn)), from(dir), from("."), path.Join(path.Dir(declaredIn), path.Base(program)), findProgram(dir, program)} {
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

// findProgram returns the first executable file below dir that has the program's name, or "".
func findProgram(dir, program string) (found string) {
	_ = filepath.WalkDir(dir, func(name string, entry os.DirEntry, err error) error {
		if err != nil || entry.Name() == ".git" && entry.IsDir() {
			return filepath.SkipDir
		}
		if entry.Name() == path.Base(program) {
			if info, err := os.Stat(name); err == nil && isExecutable(info) {
				found = name
				return filepath.SkipAll
			}
		}
		return nil
	})
	return found
}

func exists(name string) bool {
	info, err := os.Stat(name)
	return err == nil && !info.IsDir()
}

// isExecutable takes any file for executable on Windows, which has no mode bit for that.
func isExecutable(info os.FileInfo) bool {
	return !info.IsDir() && (info.Mode()&0o111 != 0 || filepath.Separator == '\\')
}

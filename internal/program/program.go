// Package program looks for the programs that exec functions name.
package program

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// NotFound is the rule for kpt's and kustomize's exec functions alike.
var NotFound = finding.Rule{ID: "exec-not-found", Severity: finding.Error, Summary: "The program of an exec function is not where it will be looked for, or cannot be run."}

// Find returns the executable files below dir that have the last element of name, in order.
// Their paths start with dir.
func Find(dir, name string) []string {
	var found []string
	_ = filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Name() == ".git" && entry.IsDir() {
			return filepath.SkipDir // a folder that cannot be read offers nothing
		}
		if entry.Name() != path.Base(name) {
			return nil
		}
		if info, err := os.Stat(file); err == nil && IsExecutable(info) {
			found = append(found, filepath.ToSlash(file))
		}
		return nil
	})
	return found
}

// IsExecutable takes any file for executable on Windows, which has no mode bit for that.
func IsExecutable(info fs.FileInfo) bool {
	return !info.IsDir() && (info.Mode()&0o111 != 0 || filepath.Separator == '\\')
}

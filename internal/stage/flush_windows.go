package stage

import (
	"os"
	"slices"
)

// flush puts the content of the files on disk. Windows does that only for a file that is open
// for writing, so the read-only files of an export are left out.
func flush(names []string) error {
	writable := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		info, err := os.Stat(name)
		return err == nil && info.Mode().Perm()&0o200 == 0
	})
	return flushEach(writable, os.O_WRONLY, (*os.File).Sync)
}

//go:build unix && !linux

package stage

import (
	"os"
	"syscall"
)

// flush puts the content of the files on disk. On macOS, fsync only hands it to the drive, and
// File.Sync empties all of the drive's cache, which is slow and is needed only once.
func flush(names []string) error {
	err := flushEach(names, os.O_RDONLY, func(file *os.File) error { return syscall.Fsync(int(file.Fd())) })
	if err != nil || len(names) == 0 {
		return err
	}
	return flushOne(names[0], os.O_RDONLY, (*os.File).Sync)
}

package stage

import (
	"os"

	"golang.org/x/sys/unix"
)

// flush puts the content of the files on disk. For many files, one call for each file system is
// far cheaper than one for each file, though it also waits for what other programs have written.
func flush(names []string) error {
	const few = 64
	if len(names) > few && flushFileSystems(names) == nil {
		return nil
	}
	return flushEach(names, os.O_RDONLY, (*os.File).Sync)
}

func flushFileSystems(names []string) error {
	done := map[uint64]bool{}
	for _, name := range names {
		var stat unix.Stat_t
		if err := unix.Stat(name, &stat); err != nil {
			return err
		}
		if done[stat.Dev] {
			continue
		}
		done[stat.Dev] = true
		file, err := os.Open(name)
		if err != nil {
			return err
		}
		err = unix.Syncfs(int(file.Fd()))
		_ = file.Close() // nothing was written through it
		if err != nil {
			return err
		}
	}
	return nil
}

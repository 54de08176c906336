//go:build unix

package stage

import (
	"io/fs"
	"os"
	"syscall"

	"github.com/gofrs/flock"
)

// newLock locks the folder itself, so no lock file is left in the user's tree.
func newLock(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }

// keepOwner matters when root, in a container, changes a user's checkout.
func keepOwner(file *os.File, like fs.FileInfo) {
	if stat, ok := like.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid)) // only root may give a file away
	}
}

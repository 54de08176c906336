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
	// Only root may give a file away, but any member of its group may keep that.
	if stat, ok := like.Sys().(*syscall.Stat_t); ok && file.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = file.Chown(-1, int(stat.Gid))
	}
}

// sameOwner reports whether two files have one user and one group.
func sameOwner(a, b fs.FileInfo) bool {
	first, ok := a.Sys().(*syscall.Stat_t)
	second, otherOK := b.Sys().(*syscall.Stat_t)
	return ok && otherOK && first.Uid == second.Uid && first.Gid == second.Gid
}

// owner returns the user of a file, as os.Geteuid names users.
func owner(info fs.FileInfo) int {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return int(stat.Uid)
	}
	return os.Geteuid()
}

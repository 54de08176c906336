package stage

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// newLock uses a file named after the folder, since Windows cannot lock a folder.
func newLock(dir string) *flock.Flock {
	return flock.New(filepath.Join(os.TempDir(), fmt.Sprintf("krmpipe-%x.lock", digest([]byte(strings.ToLower(dir))))))
}

// keepOwner has nothing to do: a new file inherits its folder's access list.
func keepOwner(*os.File, fs.FileInfo) {}

func sameOwner(_, _ fs.FileInfo) bool { return true }

// owner takes every file for the user's own.
func owner(fs.FileInfo) int { return os.Geteuid() }

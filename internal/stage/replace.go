package stage

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// Replace gives one file, such as a report, all of its new content or leaves it as it was. It
// makes missing folders. A symlink stays, and its target changes. A pipe, a device or an open
// stream such as /dev/stdout cannot be replaced, and is written to.
func Replace(name string, data []byte) error {
	if err := replace(name, data); err != nil {
		return fmt.Errorf("write %s: %w", name, reason(err))
	}
	return nil
}

func replace(name string, data []byte) error {
	target, err := followLinks(name)
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		err = os.MkdirAll(filepath.Dir(target), 0o777)
	case err != nil:
	case isDescriptor(target) || !info.Mode().IsRegular():
		return appendTo(target, data)
	case info.Mode().Perm()&0o200 == 0:
		err = errors.New("the file is read-only")
	}
	if err != nil {
		return err
	}
	staged := stagedPath(target, rand.Uint32(), 0)
	if err := create(staged, data, info); err != nil {
		return err
	}
	defer func() { _ = os.Remove(staged) }() // gone after the rename
	if err := flush([]string{staged}); err != nil {
		return err
	}
	return os.Rename(staged, target)
}

// followLinks returns what a path leads to, which need not exist. It stops at a descriptor.
func followLinks(name string) (string, error) {
	const mostLinks = 40
	for range mostLinks {
		// Split, unlike Dir, keeps a `..` that follows a link to a folder.
		dir, base := filepath.Split(name)
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			dir = resolved
		}
		name = filepath.Join(dir, base)
		target, err := os.Readlink(name)
		if err != nil || isDescriptor(name) {
			return name, nil //nolint:nilerr // it is no link
		}
		name = target
		if !filepath.IsAbs(target) {
			name = dir + string(filepath.Separator) + target
		}
	}
	return "", errors.New("its symlinks go round in a circle")
}

// isDescriptor reports a name for a file that some process has open.
func isDescriptor(name string) bool {
	return strings.HasPrefix(name, "/dev/fd/") || strings.HasPrefix(name, "/proc/")
}

func appendTo(name string, data []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return cmp.Or(err, file.Close())
}

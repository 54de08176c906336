package stage

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Export makes the folder dir, which must not exist, with all of the files or not at all.
// Each is keyed by its path inside dir, and takes the mode of its Info.
func Export(dir string, files map[string]Change) error {
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("write %s: it exists already", dir)
	}
	dir = filepath.Clean(dir)
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return err
	}
	holder, err := os.MkdirTemp(filepath.Dir(dir), ".krmpipe-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(holder) }() // empty after the rename
	// The holder is private, so the folder inside it is the one with the usual mode.
	staged := filepath.Join(holder, "out")
	if err := os.Mkdir(staged, 0o777); err != nil {
		return err
	}
	var written []string
	for name, file := range files {
		target := filepath.Join(staged, name)
		written = append(written, target)
		if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o777), create(target, file.New, file.Info)); err != nil {
			return fmt.Errorf("write %s: %w", filepath.Join(dir, name), err)
		}
	}
	if err := flush(written); err != nil {
		return fmt.Errorf("write %s: %w", dir, reason(err))
	}
	return os.Rename(staged, dir)
}

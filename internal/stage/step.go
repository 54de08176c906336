package stage

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
	"syscall"
)

var (
	errEdited = errors.New("the file was changed by someone else during this run")
	// user is the effective user, asked for once.
	user = sync.OnceValue(os.Geteuid)
)

// A step is a change with the paths that it really touches.
type step struct {
	Change
	target, staged string
	// like gives the new file its mode and owner. If it is nil, they are the usual ones.
	like fs.FileInfo
	// made is set if the target exists, though without Info, because this run made it.
	made bool
	// discard is set if the step only clears its staged file.
	discard bool
	done    bool
}

// reverse returns the step that leaves the file as it was, however far s has come.
func (s *step) reverse() *step {
	back := &step{
		Change: Change{Path: s.Path, Old: s.New, New: s.Old, Remove: s.Info == nil},
		target: s.target, staged: s.staged, like: s.Info, made: s.Info == nil, discard: !s.done,
	}
	if !s.Remove {
		back.Info = s.Info
	}
	return back
}

func (s *step) stage() error {
	if s.Remove || s.discard {
		return nil
	}
	return create(s.staged, s.New, s.like)
}

func (s *step) unstage() {
	_ = os.Remove(s.staged) // it may never have been made
}

// create writes a file that must not exist, with the mode and owner of like, if that is not nil.
// It leaves no part of a file that it cannot complete.
func create(name string, data []byte, like fs.FileInfo) error {
	mode := fs.FileMode(0o666)
	if like != nil {
		mode = like.Mode().Perm()
	}
	// Without O_NONBLOCK, Go spends four system calls on setting and clearing it.
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|syscall.O_NONBLOCK, mode)
	if err != nil {
		return err
	}
	if _, err = file.Write(data); err == nil && like != nil {
		err = imitate(file, like)
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		_ = os.Remove(name) // the first error is the one to report
	}
	return err
}

// imitate gives a file the owner and mode of like. Mostly it has them already.
func imitate(file *os.File, like fs.FileInfo) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if !sameOwner(info, like) {
		keepOwner(file, like)
	}
	if info.Mode() == like.Mode() {
		return nil
	}
	return file.Chmod(like.Mode()) // the umask has no say over an existing file
}

func (s *step) verify() error {
	if s.Info == nil {
		if _, err := os.Lstat(s.target); !errors.Is(err, fs.ErrNotExist) {
			return errors.New("a file that was not part of the input is already there")
		}
		return nil
	}
	access := os.O_RDONLY
	// A rename asks only for the right to change the folder, so ask for that to change the file.
	if owner(s.Info) != user() && user() != 0 {
		access = os.O_RDWR
	}
	file, err := os.OpenFile(s.target, access|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return errEdited
	} else if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // nothing was written
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.Mode() != s.Info.Mode() || info.Size() != int64(len(s.Old)) {
		return errEdited
	}
	now := make([]byte, len(s.Old))
	if _, err := io.ReadFull(file, now); err != nil || !bytes.Equal(now, s.Old) {
		return errEdited
	}
	return nil
}

func (s *step) apply() (err error) {
	switch {
	case s.discard:
		s.unstage()
	case s.Remove:
		err = os.Remove(s.target)
	default:
		err = os.Rename(s.staged, s.target)
	}
	s.done = err == nil
	return err
}

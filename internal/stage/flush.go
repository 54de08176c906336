package stage

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// flushEach returns when each file has been through sync. They wait on the disk together.
func flushEach(names []string, access int, sync func(*os.File) error) error {
	const atOnce = 16
	var group errgroup.Group
	group.SetLimit(atOnce)
	for _, name := range names {
		group.Go(func() error { return flushOne(name, access, sync) })
	}
	return group.Wait()
}

func flushOne(name string, access int, sync func(*os.File) error) error {
	file, err := os.OpenFile(name, access, 0)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }() // nothing was written through it
	err = sync(file)
	// Some file systems have no such call, and nothing more can be done on them.
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		return nil
	}
	return err
}

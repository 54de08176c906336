package tree

import (
	"io/fs"
	"os"
	"path/filepath"
)

// An FS is where files are read from: the disk, or the disk as it once was or would be. Unlike
// those of package io/fs, its names are the operating system's, so they may be absolute or lead up.
type FS interface {
	fs.StatFS
	fs.ReadDirFS
	fs.ReadFileFS
	fs.ReadLinkFS
	// EvalSymlinks is [filepath.EvalSymlinks] for an absolute name.
	EvalSymlinks(name string) (string, error)
}

// Disk returns the files as they are.
func Disk() FS { return disk{} }

type disk struct{}

func (disk) Open(name string) (fs.File, error)          { return os.Open(name) }
func (disk) Stat(name string) (fs.FileInfo, error)      { return os.Stat(name) }
func (disk) Lstat(name string) (fs.FileInfo, error)     { return os.Lstat(name) }
func (disk) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(name) }
func (disk) ReadFile(name string) ([]byte, error)       { return os.ReadFile(name) }
func (disk) ReadLink(name string) (string, error)       { return os.Readlink(name) }
func (disk) EvalSymlinks(name string) (string, error)   { return filepath.EvalSymlinks(name) }

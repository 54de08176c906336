// Parse-files is the baseline for commands. It reads and parses each YAML file and
// Kptfile under the working directory, in parallel, and prints how many documents they hold:
//
//	parse-files [COMMENT]
//
// Given a comment, it goes on to write and rename each file, with the comment
// appended as proof of the write.
package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

type file struct {
	path string
	data []byte
	// documents are held to the end, as a pipeline has to hold them.
	documents []*yaml.Node
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) > 1 {
		return errors.New("usage: parse-files [COMMENT]")
	}
	var files []*file
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".yaml" || filepath.Base(path) == "Kptfile" {
			files = append(files, &file{path: path})
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := each(files, (*file).read); err != nil {
		return err
	}
	documents := 0
	for _, f := range files {
		documents += len(f.documents)
	}
	fmt.Printf("parsed %d documents\n", documents)
	if len(args) == 0 {
		return nil
	}
	return each(files, func(f *file) error { return f.write(args[0]) })
}

func each(files []*file, do func(*file) error) error {
	var group errgroup.Group
	workers := runtime.GOMAXPROCS(0)
	for first := range workers {
		group.Go(func() error {
			for i := first; i < len(files); i += workers {
				if err := do(files[i]); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}

func (f *file) read() (err error) {
	if f.data, err = os.ReadFile(f.path); err != nil {
		return err
	}
	decoder := yaml.NewDecoder(bytes.NewReader(f.data))
	for {
		document := new(yaml.Node)
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("parse %s: %w", f.path, err)
		}
		f.documents = append(f.documents, document)
	}
}

func (f *file) write(comment string) error {
	staged := f.path + ".staged"
	if err := os.WriteFile(staged, fmt.Appendln(f.data, comment), 0o644); err != nil {
		return err
	}
	return os.Rename(staged, f.path)
}

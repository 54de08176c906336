package image

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
)

// Write stores the image as an OCI layout in the folder parent/Name, tagged with its version.
// It replaces an earlier layout there, and refuses to replace anything else.
func (i *Image) Write(parent string) error {
	dir := filepath.Join(parent, i.Name)
	if err := i.write(dir); err != nil {
		return fmt.Errorf("write %s: %w", dir, err)
	}
	return nil
}

func (i *Image) write(dir string) error {
	if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(filepath.Join(dir, "oci-layout")); err != nil {
			return errors.New("it exists, and is no OCI layout")
		}
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return err
	}
	// Writing over the old layout would keep its blobs, and an interruption would leave half of each.
	staging, err := os.MkdirTemp(filepath.Dir(dir), ".staging-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(staging) }()
	path, err := layout.Write(filepath.Join(staging, i.Name), empty.Index)
	if err != nil {
		return err
	}
	// index.json lists tags, and a tag has one target, so the platforms are an index inside it.
	tag := layout.WithAnnotations(map[string]string{"org.opencontainers.image.ref.name": i.Version})
	if err := path.AppendIndex(i.Index, tag); err != nil {
		return err
	}
	if err := os.RemoveAll(dir); err != nil {
		return err
	}
	return os.Rename(string(path), dir)
}

// Read opens a layout that [Image.Write] made. Blobs are read from dir when they are needed.
func Read(dir string) (*Image, error) {
	img, err := read(dir)
	if err != nil {
		return nil, fmt.Errorf("read the layout %s: %w", dir, err)
	}
	return img, nil
}

func read(dir string) (*Image, error) {
	root, err := layout.ImageIndexFromPath(dir)
	if err != nil {
		return nil, err
	}
	tags, err := root.IndexManifest()
	if err != nil {
		return nil, err
	}
	if len(tags.Manifests) != 1 {
		return nil, fmt.Errorf("it holds %d images, not one", len(tags.Manifests))
	}
	index, err := root.ImageIndex(tags.Manifests[0].Digest)
	if err != nil {
		return nil, err
	}
	manifest, err := index.IndexManifest()
	if err != nil {
		return nil, err
	}
	img := &Image{Name: manifest.Annotations[titleLabel], Version: manifest.Annotations[versionLabel], Index: index}
	if img.Name == "" || img.Version == "" {
		return nil, errors.New("its image has no title or no version")
	}
	return img, nil
}

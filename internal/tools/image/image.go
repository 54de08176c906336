// Package image makes container images of static Go programs, with no daemon and no base image,
// and stores, loads and publishes them. Equal input gives equal digests.
//
// It links registry code, so no function may import it.
package image

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
)

// LocalPrefix is where images are named unless they are published. No stranger can serve it.
const LocalPrefix = "localhost/krmpipe"

const (
	license      = "Apache-2.0"
	titleLabel   = "org.opencontainers.image.title"
	versionLabel = "org.opencontainers.image.version"
)

// A Spec says what goes into an image.
type Spec struct {
	// Name is the program's, and the last element of the image's.
	Name        string
	Description string
	// Version is also the image's tag.
	Version string
	// Created is the image's only date. It is kept to the second.
	Created time.Time
	// Binaries holds a static Go executable for Linux under each architecture, named as by GOARCH.
	Binaries map[string][]byte
	// MaxSize bounds the unpacked bytes of each platform. Zero means no bound.
	MaxSize int
}

// An Image is one program for one or more platforms.
type Image struct {
	Name, Version string
	Index         v1.ImageIndex
}

// CheckVersion fails if version cannot be an image's tag.
func CheckVersion(version string) error {
	tag, err := name.NewTag(LocalPrefix + "/image:" + version)
	// The library accepts a leading dot or dash, which engines and registries refuse.
	if err != nil || tag.TagStr() != version || strings.IndexAny(version, ".-") == 0 {
		return fmt.Errorf(`version %q is no image tag: use up to 128 letters, digits, "_", "." and "-", as in v1.2.3`, version)
	}
	return nil
}

// Build assembles an image in memory.
func Build(spec Spec) (*Image, error) {
	if err := CheckVersion(spec.Version); err != nil {
		return nil, err
	}
	if len(spec.Binaries) == 0 {
		return nil, errors.New("build " + spec.Name + ": no platform is given")
	}
	spec.Created = spec.Created.UTC().Truncate(time.Second)
	var index v1.ImageIndex = empty.Index
	for _, arch := range slices.Sorted(maps.Keys(spec.Binaries)) {
		platform := v1.Platform{OS: "linux", Architecture: arch}
		img, err := spec.build(platform)
		if err != nil {
			return nil, fmt.Errorf("build %s for %s: %w", spec.Name, platform, err)
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: img, Descriptor: v1.Descriptor{Platform: &platform}})
	}
	index = mutate.Annotations(index, spec.labels()).(v1.ImageIndex)
	return &Image{Name: spec.Name, Version: spec.Version, Index: index}, nil
}

func (s Spec) build(platform v1.Platform) (v1.Image, error) {
	archive, err := s.files(s.Binaries[platform.Architecture])
	if err != nil {
		return nil, err
	}
	if s.MaxSize > 0 && len(archive) > s.MaxSize {
		return nil, fmt.Errorf("it unpacks to %d bytes, over the limit of %d; \"go list -deps\" shows what the program links", len(archive), s.MaxSize)
	}
	// Layers and empty.Image default to Docker's media types, which do not belong in an OCI index.
	layer, err := tarball.LayerFromOpener(func() (io.ReadCloser, error) {
		return io.NopCloser(bytes.NewReader(archive)), nil
	}, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
	if err != nil {
		return nil, err
	}
	img := mutate.ConfigMediaType(mutate.MediaType(empty.Image, types.OCIManifestSchema1), types.OCIConfigJSON)
	created := v1.Time{Time: s.Created}
	img, err = mutate.ConfigFile(img, &v1.ConfigFile{
		OS:           platform.OS,
		Architecture: platform.Architecture,
		Created:      created,
		RootFS:       v1.RootFS{Type: "layers"},
		Config: v1.Config{
			// Orchestrators pass no arguments, so the entrypoint alone must start the function.
			Entrypoint: []string{"/" + binDir + s.Name},
			Env:        []string{"PATH=/" + strings.TrimSuffix(binDir, "/")},
			User:       "nobody",
			Labels:     s.labels(),
		},
	})
	if err != nil {
		return nil, err
	}
	return mutate.Append(img, mutate.Addendum{Layer: layer, History: v1.History{Created: created, CreatedBy: "make images"}})
}

// labels leaves out the commit, so that a change to other files changes no digest.
func (s Spec) labels() map[string]string {
	return map[string]string{
		titleLabel:                             s.Name,
		versionLabel:                           s.Version,
		"org.opencontainers.image.description": s.Description,
		"org.opencontainers.image.created":     s.Created.Format(time.RFC3339),
		"org.opencontainers.image.licenses":    license,
		"org.opencontainers.image.source":      "https://github.com/krmpipe/krmpipe",
		"dev.krmpipe.sbom":                     "/" + sbomPath,
	}
}

// For returns the image of one architecture.
func (i *Image) For(arch string) (v1.Image, error) {
	manifest, err := i.Index.IndexManifest()
	if err != nil {
		return nil, fmt.Errorf("read the index of %s: %w", i.Name, err)
	}
	for _, entry := range manifest.Manifests {
		if entry.Platform != nil && entry.Platform.Architecture == arch {
			return i.Index.Image(entry.Digest)
		}
	}
	return nil, fmt.Errorf("%s was not built for linux/%s", i.Name, arch)
}

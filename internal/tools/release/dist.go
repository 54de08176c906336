package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/krmpipe/krmpipe/internal/version"
)

func archivePlatforms() []string {
	return []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64"}
}

// A member is one file of an archive.
type member struct {
	name string
	mode fs.FileMode
	data []byte
}

func distCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "dist", Short: "Write an archive of the programs for each platform, and their checksums", Args: cobra.NoArgs}
	dir := cmd.Flags().String("dir", "dist", "the folder for the archives")
	platforms := cmd.Flags().StringSlice("platforms", archivePlatforms(), "the platforms to build")
	tag := cmd.Flags().String("version", version.Version, "the version of the programs")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		files, err := buildArchives(cmd, *platforms, *tag)
		if err != nil {
			return err
		}
		sums := checksums(files)
		files["SHA256SUMS"] = sums
		if err := os.MkdirAll(*dir, 0o777); err != nil {
			return err
		}
		for name, data := range files {
			if err := os.WriteFile(filepath.Join(*dir, name), data, 0o666); err != nil {
				return err
			}
		}
		_, err = cmd.OutOrStdout().Write(sums)
		return err
	}
	return cmd
}

// buildArchives returns each archive by its file name. It writes none, so that a failure leaves the old set whole.
func buildArchives(cmd *cobra.Command, platforms []string, tag string) (map[string][]byte, error) {
	created, compiled, err := compileRelease(cmd, platforms, archivePlatforms(), tag)
	if err != nil {
		return nil, err
	}
	var texts []member
	for _, name := range []string{"LICENSE", "README.md"} {
		data, err := os.ReadFile(name)
		if err != nil {
			return nil, err
		}
		texts = append(texts, member{name, 0o644, data})
	}
	archives := map[string][]byte{}
	for target, binaries := range compiled {
		pack, extension, suffix := packTar, ".tar.gz", ""
		if target.os == "windows" {
			pack, extension, suffix = packZip, ".zip", ".exe"
		}
		members := slices.Clone(texts)
		for _, name := range slices.Sorted(maps.Keys(binaries)) {
			members = append(members, member{name + suffix, 0o755, binaries[name]})
		}
		name := fmt.Sprintf("krmpipe_%s_%s_%s%s", tag, target.os, target.arch, extension)
		if archives[name], err = pack(members, created); err != nil {
			return nil, fmt.Errorf("pack %s: %w", name, err)
		}
	}
	return archives, nil
}

func packTar(members []member, created time.Time) ([]byte, error) {
	var out bytes.Buffer
	compressed := gzip.NewWriter(&out)
	archive := tar.NewWriter(compressed)
	for _, m := range members {
		if err := archive.WriteHeader(&tar.Header{Name: m.name, Mode: int64(m.mode), Size: int64(len(m.data)), ModTime: created}); err != nil {
			return nil, err
		}
		if _, err := archive.Write(m.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(archive.Close(), compressed.Close())
	return out.Bytes(), err
}

func packZip(members []member, created time.Time) ([]byte, error) {
	// A zip's dates start in 1980, and are in the zone of the time given.
	if first := time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC); created.Before(first) {
		created = first
	}
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, m := range members {
		header := &zip.FileHeader{Name: m.name, Method: zip.Deflate, Modified: created.UTC()}
		header.SetMode(m.mode)
		w, err := archive.CreateHeader(header)
		if err != nil {
			return nil, err
		}
		if _, err := w.Write(m.data); err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return out.Bytes(), err
}

// checksums lists files in the form that sha256sum --check reads.
func checksums(files map[string][]byte) []byte {
	var sums []byte
	for _, name := range slices.Sorted(maps.Keys(files)) {
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(files[name]), name)
	}
	return sums
}

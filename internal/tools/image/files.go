package image

import (
	"archive/tar"
	"bytes"
	"fmt"
	"strings"
)

// Paths are relative to the root of an image, as in a layer.
const (
	binDir   = "usr/local/bin/"
	sbomPath = "sbom.spdx.json"
)

// kpt and kustomize pass --user nobody, which the engine looks up inside the image.
const (
	passwd = "nobody:x:65534:65534:nobody:/:/sbin/nologin\n"
	group  = "nobody:x:65534:\n"
)

// files returns the image's whole file system as a tar archive. Root owns every entry.
func (s Spec) files(binary []byte) ([]byte, error) {
	sbom, err := s.sbom(binary)
	if err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	for _, entry := range []struct {
		path string
		mode int64
		data []byte
	}{
		{"etc/", 0o755, nil},
		{"etc/group", 0o644, []byte(group)},
		{"etc/passwd", 0o644, []byte(passwd)},
		{sbomPath, 0o644, sbom},
		{"tmp/", 0o1777, nil},
		{"usr/", 0o755, nil},
		{"usr/local/", 0o755, nil},
		{binDir, 0o755, nil},
		{binDir + s.Name, 0o755, binary},
	} {
		header := &tar.Header{Typeflag: tar.TypeReg, Name: entry.path, Mode: entry.mode, Size: int64(len(entry.data)), ModTime: s.Created}
		if strings.HasSuffix(entry.path, "/") {
			header.Typeflag = tar.TypeDir
		}
		if err = w.WriteHeader(header); err == nil {
			_, err = w.Write(entry.data)
		}
		if err != nil {
			return nil, fmt.Errorf("archive %s: %w", entry.path, err)
		}
	}
	err = w.Close()
	return archive.Bytes(), err
}

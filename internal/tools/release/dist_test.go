package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"testing"
	"time"
)

func TestArchivesAreReproducibleAndKeepModes(t *testing.T) {
	openTar := func(data []byte) (fs.FileInfo, io.Reader, error) {
		plain, err := gzip.NewReader(bytes.NewReader(data))
		if err != nil {
			return nil, nil, err
		}
		archive := tar.NewReader(plain)
		header, err := archive.Next()
		return header.FileInfo(), archive, err
	}
	openZip := func(data []byte) (fs.FileInfo, io.Reader, error) {
		archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		if err != nil {
			return nil, nil, err
		}
		content, err := archive.File[0].Open()
		return archive.File[0].FileInfo(), content, err
	}
	for _, c := range []struct {
		name string
		pack func([]member, time.Time) ([]byte, error)
		open func([]byte) (fs.FileInfo, io.Reader, error)
		year int
	}{{"tar", packTar, openTar, 1970}, {"zip", packZip, openZip, 1980}} {
		t.Run(c.name, func(t *testing.T) {
			pack := func(seconds int64, zone *time.Location) []byte {
				data, err := c.pack([]member{{"krmpipe", 0o755, []byte("program")}}, time.Unix(seconds, 0).In(zone))
				if err != nil {
					t.Fatal(err)
				}
				return data
			}
			if !bytes.Equal(pack(1.7e9, time.UTC), pack(1.7e9, time.FixedZone("east", 9*3600))) {
				t.Error("the bytes depend on the time zone")
			}
			info, content, err := c.open(pack(0, time.UTC))
			if err != nil {
				t.Fatal(err)
			}
			data, err := io.ReadAll(content)
			if err != nil || string(data) != "program" || info.Name() != "krmpipe" || info.Mode() != 0o755 || info.ModTime().UTC().Year() != c.year {
				t.Errorf("got %s with %q, %v", fs.FormatFileInfo(info), data, err)
			}
		})
	}
}

func TestChecksumsAreSortedLinesForSha256sum(t *testing.T) {
	const empty = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"
	if got := string(checksums(map[string][]byte{"b.zip": nil, "a.tar.gz": nil})); got != empty+"  a.tar.gz\n"+empty+"  b.zip\n" {
		t.Errorf("got %q", got)
	}
}

package image

import (
	"archive/tar"
	"encoding/binary"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"github.com/google/go-containerregistry/pkg/v1/validate"
)

// must returns a value whose making is not under test.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fakeBinary returns the least that debug/buildinfo takes for a Go program: an ELF header,
// one writable segment, and in it the linker's record of modules.
func fakeBinary(arch string) []byte {
	const frame = "0123456789abcdef"
	modules := frame + "path\texample.com/app\nmod\texample.com/app\t(devel)\t\n" +
		"dep\texample.com/lib\tv2.0.0+incompatible\th1:x\n" +
		"dep\texample.com/old\tv1.0.0\n=>\texample.com/fork\tv1.0.1\th1:y\n" +
		"build\tGOARCH=" + arch + "\n" + frame
	file := make([]byte, 160)
	copy(file, "\x7fELF\x02\x01\x01")
	for offset, value := range map[int]byte{16: 2, 20: 1, 32: 64, 52: 64, 54: 56, 56: 1, 64: 1, 68: 6, 72: 128, 80: 128} {
		file[offset] = value
	}
	copy(file[128:], "\xff Go buildinf:\x08\x02")
	for _, text := range []string{"go1.26.0", modules} {
		file = append(binary.AppendUvarint(file, uint64(len(text))), text...)
	}
	binary.LittleEndian.PutUint64(file[96:], uint64(len(file)-128))
	binary.LittleEndian.PutUint64(file[104:], uint64(len(file)-128))
	return file
}

func example() Spec {
	return Spec{
		Name: "hello", Description: "Greets.", Version: "v1.2.3", Created: time.Unix(1700000000, 0),
		Binaries: map[string][]byte{"arm64": fakeBinary("arm64"), "amd64": fakeBinary("amd64")},
	}
}

func contents(t *testing.T, img v1.Image) map[string]string {
	t.Helper()
	files := map[string]string{}
	archive := tar.NewReader(mutate.Extract(img))
	for {
		header, err := archive.Next()
		if err == io.EOF {
			return files
		}
		if err != nil {
			t.Fatal(err)
		}
		if header.Uid != 0 || header.Mode&0o004 == 0 {
			t.Errorf("%s has owner %d and mode %o", header.Name, header.Uid, header.Mode)
		}
		files[header.Name] = string(must(io.ReadAll(archive)))
	}
}

func TestEachPlatformRunsItsProgramAsNobody(t *testing.T) {
	built := must(Build(example()))
	for arch, program := range example().Binaries {
		img := must(built.For(arch))
		manifest, config, files := must(img.Manifest()), must(img.ConfigFile()), contents(t, img)
		if manifest.MediaType != types.OCIManifestSchema1 || manifest.Config.MediaType != types.OCIConfigJSON || manifest.Layers[0].MediaType != types.OCILayer {
			t.Errorf("not all media types are OCI's: %+v", manifest)
		}
		if config.Platform().String() != "linux/"+arch || config.Config.User != "nobody" ||
			!slices.Equal(config.Config.Entrypoint, []string{"/usr/local/bin/hello"}) ||
			config.Config.Labels["org.opencontainers.image.created"] != "2023-11-14T22:13:20Z" {
			t.Errorf("the configuration is %+v", config)
		}
		if files["usr/local/bin/hello"] != string(program) || !strings.HasPrefix(files["etc/passwd"], "nobody:x:65534:") {
			t.Errorf("the files are %q", files)
		}
	}
}

func TestSBOMListsLinkedModules(t *testing.T) {
	var doc spdxDocument
	if err := json.Unmarshal([]byte(contents(t, must(must(Build(example())).For("amd64")))["sbom.spdx.json"]), &doc); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, p := range doc.Packages {
		got = append(got, strings.TrimPrefix(p.References[0].Locator, "pkg:golang/"))
	}
	want := []string{"example.com/app@v1.2.3", "stdlib@1.26.0", "example.com/lib@v2.0.0%2Bincompatible", "example.com/fork@v1.0.1"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestDigestDependsOnlyOnTheSpec(t *testing.T) {
	digest := func(spec Spec) v1.Hash { return must(must(Build(spec)).Index.Digest()) }
	want, spec := digest(example()), example()
	spec.Created = spec.Created.In(time.FixedZone("east", 3600))
	for range 10 {
		if got := digest(spec); got != want {
			t.Fatalf("got %s, then %s", want, got)
		}
	}
	if spec.Created = spec.Created.Add(time.Second); digest(spec) == want {
		t.Error("another date gives the same digest")
	}
}

func TestBuildRefuses(t *testing.T) {
	for want, spoil := range map[string]func(*Spec){
		"over the limit of 1000":     func(s *Spec) { s.MaxSize = 1000 },
		"no platform":                func(s *Spec) { s.Binaries = nil },
		`"" is no image tag`:         func(s *Spec) { s.Version = "" },
		`"-1" is no image tag`:       func(s *Spec) { s.Version = "-1" },
		"list the program's modules": func(s *Spec) { s.Binaries["arm64"] = []byte("#!/bin/sh\n") },
	} {
		spec := example()
		spoil(&spec)
		if _, err := Build(spec); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLayoutReplacesAnEarlierOne(t *testing.T) {
	parent, old := t.TempDir(), example()
	old.Version = "v1.0.0"
	built := must(Build(example()))
	for _, img := range []*Image{must(Build(old)), built} {
		if err := img.Write(parent); err != nil {
			t.Fatal(err)
		}
	}
	got := must(Read(filepath.Join(parent, "hello")))
	if err := validate.Index(got.Index); err != nil {
		t.Fatal(err)
	}
	if got.Name != "hello" || got.Version != "v1.2.3" || must(got.Index.Digest()) != must(built.Index.Digest()) {
		t.Errorf("read back %+v", got)
	}
	// An index, and for each platform a manifest, a configuration and a layer.
	if blobs := must(filepath.Glob(filepath.Join(parent, "*", "blobs", "*", "*"))); len(blobs) != 7 {
		t.Errorf("the blobs are %q", blobs)
	}
}

func TestLayoutReplacesNothingElse(t *testing.T) {
	parent := t.TempDir()
	if err := os.Mkdir(filepath.Join(parent, "hello"), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := must(Build(example())).Write(parent); err == nil || !strings.Contains(err.Error(), "is no OCI layout") {
		t.Errorf("got %v", err)
	}
}

package image

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

// CheckPrefix fails unless prefix starts with a registry's host. Without one, images would go
// to Docker Hub, where kpt would not look for them.
func CheckPrefix(prefix string) error {
	if host, _, _ := strings.Cut(prefix, "/"); !strings.ContainsAny(host, ".:") {
		return fmt.Errorf("prefix %q names no registry: write one such as registry.example.com/team or localhost:5000/team", prefix)
	}
	if _, err := name.NewRepository(repository(prefix, "image")); err != nil || strings.Contains(prefix, "//") {
		return fmt.Errorf("prefix %q is not a host and a path in lower case, with no scheme or tag", prefix)
	}
	return nil
}

func repository(prefix, program string) string {
	return strings.TrimSuffix(prefix, "/") + "/" + program
}

// Push publishes every platform as prefix/Name:Version, with the credentials of "docker login"
// or "podman login". It returns that name, followed by @ and the digest.
func (i *Image) Push(ctx context.Context, prefix string) (string, error) {
	if err := CheckPrefix(prefix); err != nil {
		return "", err
	}
	target := repository(prefix, i.Name) + ":" + i.Version
	tag, err := name.NewTag(target)
	if err != nil {
		return "", fmt.Errorf("push %s: %w", target, err)
	}
	digest, err := i.Index.Digest()
	if err == nil {
		err = remote.WriteIndex(tag, i.Index, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain))
	}
	if err != nil {
		return "", fmt.Errorf("push %s: %w", target, err)
	}
	return target + "@" + digest.String(), nil
}

// Load gives the image of one architecture to engine, a program such as docker or podman.
// It returns the names that it has there: under [LocalPrefix], with its version and as latest.
func (i *Image) Load(ctx context.Context, engine, arch string) ([]string, error) {
	// Docker's archive is the one format that every engine loads, and it cannot hold an index.
	img, err := i.For(arch)
	if err != nil {
		return nil, err
	}
	var names []string
	tagged := map[name.Tag]v1.Image{}
	for _, version := range []string{i.Version, "latest"} {
		tag, err := name.NewTag(repository(LocalPrefix, i.Name) + ":" + version)
		if err != nil {
			return nil, fmt.Errorf("name %s: %w", i.Name, err)
		}
		tagged[tag] = img
		names = append(names, tag.String())
	}
	var archive bytes.Buffer
	if err := tarball.MultiWrite(tagged, &archive); err != nil {
		return nil, fmt.Errorf("archive %s: %w", i.Name, err)
	}
	cmd := exec.CommandContext(ctx, engine, "load")
	cmd.Stdin = &archive
	if output, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("load %s into %s: %w%s", i.Name, engine, err, strings.TrimRight("\n"+string(output), "\n"))
	}
	return names, nil
}

package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"strings"

	"github.com/Masterminds/semver/v3"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
)

// kpt looks for an image whose name has no slash in Catalog, unless the environment's PrefixVariable says where.
const (
	Catalog        = "ghcr.io/kptdev/krm-functions-catalog"
	PrefixVariable = "KPT_IMAGE_PREFIX"
)

// SplitImage returns an image's name without tag and digest, and its tag or "".
func SplitImage(image string) (repository, tag string) {
	image, _, _ = strings.Cut(image, "@")
	dir, base := path.Split(image)
	base, tag, _ = strings.Cut(base, ":")
	return dir + base, tag
}

// resolve returns the full name of the image to run.
func (o Options) resolve(ctx context.Context, engine, image, tag string) (string, *Refusal) {
	if !strings.Contains(image, "/") {
		image = strings.TrimRight(cmp.Or(os.Getenv(PrefixVariable), Catalog), "/") + "/" + image
	}
	if tag == "" {
		return image, nil
	}
	repository, _ := SplitImage(image)
	// As in kpt, a plain version is a literal tag, and so is what is no constraint.
	constraint, err := semver.NewConstraint(tag)
	if _, notPlain := semver.NewVersion(tag); notPlain == nil || err != nil {
		return repository + ":" + tag, nil
	}
	var best *semver.Version
	for _, candidate := range o.tags(ctx, engine, repository) {
		version, err := semver.NewVersion(candidate)
		if err == nil && !strings.Contains(candidate, "-git-") && constraint.Check(version) && (best == nil || version.GreaterThan(best)) {
			best = version
		}
	}
	if best == nil {
		return "", &Refusal{Reason: fmt.Sprintf("no tag of %s that can be found meets %q", repository, tag), Hint: "loosen the constraint, or pull a version that meets it"}
	}
	return repository + ":" + best.Original(), nil
}

// tags lists what the engine has and, unless nothing may be pulled, what the registry has. Either may be out of reach.
func (o Options) tags(ctx context.Context, engine, repository string) []string {
	var tags []string
	if out, _ := o.run(ctx, []string{engine, "image", "ls", "--format", "{{.Repository}}:{{.Tag}}", repository}, nil); out != nil {
		for line := range strings.FieldsSeq(string(out.Stdout)) {
			// podman also lists the other names of each image.
			if i := strings.LastIndexByte(line, ':'); i > 0 && strings.HasSuffix(line[:i], repository) {
				tags = append(tags, line[i+1:])
			}
		}
	}
	if parsed, err := name.NewRepository(repository); err == nil && o.Pull != "never" {
		listed, _ := remote.List(parsed, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain))
		tags = append(tags, listed...)
	}
	return tags
}

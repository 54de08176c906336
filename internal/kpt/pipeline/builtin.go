package pipeline

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/krmpipe/krmpipe/internal/kpt/runner"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// ownPrefix is where `make load` puts the images of the built-in functions.
const ownPrefix = "localhost/krmpipe"

// catalogPrefixes lists where kpt's catalog is published.
var catalogPrefixes = []string{runner.Catalog, "gcr.io/kpt-fn"}

// findBuiltin sets the function that runs in place of the step's image, if one does. A
// stranger's image may have the name of ours and do anything else, so the prefix counts.
func (s *Step) findBuiltin(options Options) {
	repository, tag := runner.SplitImage(s.Image)
	if s.tag != "" {
		tag = s.tag
	}
	prefix, name := path.Split(repository)
	prefix = strings.TrimSuffix(prefix, "/")
	ours, catalog := options.classify(prefix)
	for _, f := range options.Builtins {
		if slices.ContainsFunc(f.StandsInFor, func(image function.Image) bool { return prefix != "" && image.Name == repository }) {
			s.Builtin = f
			return
		}
		i := slices.IndexFunc(f.StandsInFor, func(image function.Image) bool { return image.Name == name })
		switch {
		case options.UseImages, i < 0 && f.Name != name:
		case catalog && i >= 0:
			s.pin(f, f.StandsInFor[i], tag)
			return
		case ours:
			s.Builtin = f
			return
		case !catalog:
			s.advice = fmt.Sprintf("if the image is a copy of krmpipe's %s or the catalog's, pass --image-prefix %s, or list that under imagePrefixes in .krmpipe.yaml", f.Name, prefix)
		}
	}
}

// classify tells whose images a prefix holds. A name with no prefix may be either's.
func (o Options) classify(prefix string) (ours, catalog bool) {
	if prefix == "" {
		// kpt puts this before a bare name, and the tags of our images are not the catalog's.
		if set := strings.TrimRight(os.Getenv(runner.PrefixVariable), "/"); set != "" {
			ours, catalog = o.classify(set)
		}
		return true, catalog || !ours
	}
	listed := slices.ContainsFunc(o.Prefixes, func(p string) bool { return strings.TrimRight(p, "/") == prefix })
	mirrors := func(p string) bool { return path.Base(p) == path.Base(prefix) }
	return listed || prefix == ownPrefix, slices.Contains(catalogPrefixes, prefix) || listed && slices.ContainsFunc(catalogPrefixes, mirrors)
}

// pin lets f stand in for the catalog's image, if the tag means one of the series that f knows.
func (s *Step) pin(f *function.Function, image function.Image, tag string) {
	version, known := pinnedVersion(image.Versions, tag)
	if known {
		s.Builtin, s.standsInFor, s.version = f, image.Name, version
	} else {
		s.advice = fmt.Sprintf("the built-in %s stands in only for %s", f.Name, finding.Quoted(image.Versions, "and"))
	}
}

// pinnedVersion returns the version that a tag or a constraint means, and whether that is of
// one of the series. A tag such as "latest" pins none, and is known.
func pinnedVersion(series []string, tag string) (version string, known bool) {
	if exact, err := semver.NewVersion(tag); err == nil {
		version = fmt.Sprintf("v%d.%d", exact.Major(), exact.Minor())
		known = slices.Contains(series, version)
		if strings.Count(tag, ".") > 1 {
			version = fmt.Sprintf("%s.%d", version, exact.Patch())
		}
		return version, known
	}
	constraint, err := semver.NewConstraint(tag)
	if tag == "" || err != nil {
		return "", true
	}
	// As in kpt, a constraint means the newest version that meets it.
	const lastPatch = 99
	for _, name := range slices.Backward(series) {
		for patch := lastPatch; patch >= 0; patch-- {
			version = fmt.Sprintf("%s.%d", name, patch)
			if candidate, err := semver.NewVersion(version); err == nil && constraint.Check(candidate) {
				return version, true
			}
		}
	}
	return "", false
}

package pipeline

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	kptfilev1 "github.com/kptdev/kpt/api/kptfile/v1"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// A selector takes the resources that have all of its fields.
type selector struct {
	kptfilev1.Selector
	// file is ResourceFileRegexp, or nil.
	file *regexp.Regexp
}

// A candidate is a resource, with the package whose own file holds it.
type candidate struct {
	*document.Resource
	owner *tree.Package
}

// annotation returns an annotation as selectors see it, which is after kpt has added its own.
func (c candidate) annotation(key string) (value string, ok bool) {
	switch key {
	case function.PathAnnotation, function.LegacyPathAnnotation:
		return relative(c.owner.Dir, c.Path), true
	case function.IndexAnnotation, function.LegacyIndexAnnotation:
		return strconv.Itoa(c.Index), true
	case function.PackageAnnotation:
		dir, err := filepath.Abs(c.owner.Dir)
		return dir, err == nil
	}
	n := c.Annotation(key)
	return document.Text(n), n != nil
}

func (s selector) matches(c candidate) bool {
	if !hasIdentity(c.Resource, s.APIVersion, s.Kind, s.Namespace, s.Name) {
		return false
	}
	for key, want := range s.Labels {
		if n := document.Get(c.Root, "metadata", "labels", key); n == nil || document.Text(n) != want {
			return false
		}
	}
	for key, want := range s.Annotations {
		if value, ok := c.annotation(key); !ok || value != want {
			return false
		}
	}
	return s.file == nil || s.file.MatchString(relative(c.owner.Dir, c.Path))
}

// hasIdentity reports whether r has each of the names that is not "".
func hasIdentity(r *document.Resource, apiVersion, kind, namespace, name string) bool {
	return (kind == "" || kind == r.Kind()) && (name == "" || name == r.Name()) &&
		(apiVersion == "" || apiVersion == r.APIVersion()) && (namespace == "" || namespace == r.Namespace())
}

// Selective reports whether the step may see less than its whole package.
func (s *Step) Selective() bool { return len(s.selectors)+len(s.exclusions) > 0 }

// selected returns the resources that the step sees. As in kpt, an empty selector takes
// everything, and an empty exclusion nothing.
func (s *Step) selected(resources []*document.Resource) []*document.Resource {
	if !s.Selective() {
		return resources
	}
	owners := map[string]*tree.Package{}
	for _, pkg := range s.pkg.All() {
		for _, file := range pkg.Files {
			owners[file.Path] = pkg
		}
	}
	return slices.DeleteFunc(slices.Clone(resources), func(r *document.Resource) bool {
		c := candidate{r, owners[r.Path]}
		taken := len(s.selectors) == 0 || slices.ContainsFunc(s.selectors, func(s selector) bool { return s.matches(c) })
		return !taken || slices.ContainsFunc(s.exclusions, func(s selector) bool { return !s.IsEmpty() && s.matches(c) })
	})
}

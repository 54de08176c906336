package kinds

import (
	_ "embed"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A Release is a minor release of Kubernetes: 34 stands for 1.34. Zero means that none is stated.
type Release int

const (
	// Newest is the release that the built-in tables describe.
	Newest Release = 37
	// OldestSupported is the oldest release that Kubernetes maintains beside Newest.
	OldestSupported = Newest - 2
)

// ReleaseForm completes "it must be ..." for a text that [ParseRelease] does not take.
const ReleaseForm = "a release of Kubernetes, such as 1.34"

var releasePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^v?1\.([1-9]\d?)(?:\.\d+(?:[-+][\w.+-]+)?)?$`)
})

// ParseRelease reads "1.34", or a server's version such as "v1.34.3-gke.100".
func ParseRelease(text string) (r Release, ok bool) {
	match := releasePattern().FindStringSubmatch(text)
	if match == nil {
		return 0, false
	}
	minor, _ := strconv.Atoi(match[1])
	return Release(minor), true
}

// String gives the release as in "1.34".
func (r Release) String() string { return fmt.Sprintf("1.%d", int(r)) }

// A Lifetime tells which releases have a kind or a field. The zero value stands for all.
type Lifetime struct {
	// Added is the first release that has it, and Removed the first that no longer does. Either may be 0.
	Added, Removed Release
}

// Covers reports whether a release has it.
func (l Lifetime) Covers(r Release) bool { return r >= l.Added && (l.Removed == 0 || r < l.Removed) }

// An API is one version of a built-in kind.
type API struct {
	APIVersion, Kind string
	Lifetime
}

//go:embed tables/history.txt
var historyText string

// APIs returns every version of a built-in kind, in whichever group, that some release has served.
// The caller must not change the slice.
func APIs(kind string) []API { return apisByKind()[kind] }

// Names returns the name of every built-in kind, sorted.
func Names() []string { return slices.Sorted(maps.Keys(apisByKind())) }

// NamesIn returns the names of the built-in kinds of a group, sorted. It is empty for any other group.
func NamesIn(group string) []string { return kindsByGroup()[group] }

var kindsByGroup = sync.OnceValue(func() map[string][]string {
	groups := map[string][]string{}
	for gk := range builtinKinds() {
		groups[gk.Group] = append(groups[gk.Group], gk.Kind)
	}
	for _, names := range groups {
		slices.Sort(names)
	}
	return groups
})

var apisByKind = sync.OnceValue(func() map[string][]API {
	apis := map[string][]API{}
	for line := range strings.Lines(historyText) {
		name, rest, _ := strings.Cut(line, " ")
		dot := strings.LastIndexByte(name, '.')
		// A field's name follows a second dot after the group.
		if dot < 0 || strings.Contains(name[strings.IndexByte(name, '/')+1:dot], ".") {
			continue
		}
		api := API{name[:dot], name[dot+1:], parseLifetime(rest)}
		apis[api.Kind] = append(apis[api.Kind], api)
	}
	return apis
})

// FieldLifetime tells which releases have a field of a built-in type. It knows of changes since 1.19,
// and also of fields that the schema no longer has.
func (s *Schema) FieldLifetime(field string) Lifetime {
	rest, _ := findLine(historyText, s.Name()+"."+field)
	return parseLifetime(rest)
}

func parseLifetime(text string) Lifetime {
	first, second, _ := strings.Cut(strings.TrimSpace(text), " ")
	added, _ := strconv.Atoi(first)
	removed, _ := strconv.Atoi(second)
	return Lifetime{Release(added), Release(removed)}
}

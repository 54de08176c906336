package kustomization

import (
	"regexp"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// Role is what a kustomization makes of a file or folder that it names.
type Role uint8

// The roles. A file that no kustomization names has none.
const (
	None Role = iota
	// Resource is a file of objects, a base or a component.
	Resource
	// Patch is a file that changes other objects.
	Patch
	// Config is a file that steers the build, such as a transformer.
	Config
	// Data is a file that a generator reads.
	Data
)

// A Use is one path in a kustomization.
type Use struct {
	Field Field
	Role  Role
	Node  *document.Node
	// Path is as it is written: relative to the kustomization, or a URL.
	Path string
}

// uses lists where a kustomization names files: a list of paths, or of maps with a path under a key.
var uses = []struct {
	field Field
	key   string
	role  Role
}{
	{Resources, "", Resource}, {Bases, "", Resource}, {Components, "", Resource},
	{Patches, "", Patch}, {Patches, "path", Patch}, {PatchesStrategicMerge, "", Patch}, {PatchesJSON6902, "path", Patch},
	{Transformers, "", Config}, {Generators, "", Config}, {Validators, "", Config},
	{Configurations, "", Config}, {CRDs, "", Config}, {Replacements, "path", Config},
	{ConfigMapGenerator, "files", Data}, {ConfigMapGenerator, "envs", Data}, {ConfigMapGenerator, "env", Data},
	{SecretGenerator, "files", Data}, {SecretGenerator, "envs", Data}, {SecretGenerator, "env", Data},
	{HelmCharts, "valuesFile", Data}, {HelmCharts, "additionalValuesFiles", Data},
}

// Uses returns the paths that the kustomization at root names. Inline text is none.
func Uses(root *document.Node) []Use {
	var found []Use
	for _, use := range uses {
		for _, entry := range (View{root}).Items(use.field) {
			if use.key != "" {
				entry = document.GetFold(entry, use.key)
			}
			for _, n := range append([]*document.Node{entry}, document.Items(entry)...) {
				text := document.Text(n)
				if _, file, renamed := strings.Cut(text, "="); renamed && use.key == "files" {
					text = file
				}
				if text != "" && !Inline(text) {
					found = append(found, Use{use.field, use.role, n, text})
				}
			}
		}
	}
	if n := document.GetFold(View{root}.Get(OpenAPI), "path"); document.Text(n) != "" {
		found = append(found, Use{OpenAPI, Config, n, n.Value})
	}
	return found
}

// Inline reports whether an entry is YAML text rather than a path. Like kustomize it goes
// by whether the text parses as objects, not by whether such a file exists.
func Inline(entry string) bool {
	if !strings.ContainsAny(entry, ":\n") {
		return false
	}
	file, err := document.Parse("", []byte(entry))
	return strings.Contains(strings.TrimSpace(entry), "\n") || err == nil && len(file.Roots) > 0 && len(file.Roots[0].Content) > 0
}

var remote = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:git::|[a-z][a-z0-9+.-]*://|[a-z][a-z0-9-]*@|github\.com[/:])`)
})

// Remote reports whether kustomize would fetch the path, or clone it with git.
func Remote(path string) bool { return strings.ContainsAny(path, ":@/") && remote().MatchString(path) }

// OverHTTP reports whether kustomize tries a remote path as a file, before it tries git.
func OverHTTP(path string) bool {
	return strings.HasPrefix(path, "http://") || strings.HasPrefix(path, "https://")
}

// ReadByStep reports whether a generator or transformer reads the path, and not kustomize's loader of bases.
func (u Use) ReadByStep() bool { return u.Role == Patch || u.Role == Data || u.Field == Replacements }

// Package kustomization reads kustomization files, whose keys match in any letter case.
package kustomization

import (
	"path"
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
	// Field is the top-level key, in its documented spelling.
	Field string
	Role  Role
	Node  *document.Node
	// Path is as it is written: relative to the kustomization, or a URL.
	Path string
}

// uses lists where a kustomization names files: a list of paths, or of maps with a path under a key.
var uses = []struct {
	field, key string
	role       Role
}{
	{"resources", "", Resource}, {"bases", "", Resource}, {"components", "", Resource},
	{"patches", "", Patch}, {"patches", "path", Patch}, {"patchesStrategicMerge", "", Patch}, {"patchesJson6902", "path", Patch},
	{"transformers", "", Config}, {"generators", "", Config}, {"validators", "", Config},
	{"configurations", "", Config}, {"crds", "", Config}, {"replacements", "path", Config},
	{"configMapGenerator", "files", Data}, {"configMapGenerator", "envs", Data}, {"configMapGenerator", "env", Data},
	{"secretGenerator", "files", Data}, {"secretGenerator", "envs", Data}, {"secretGenerator", "env", Data},
	{"helmCharts", "valuesFile", Data}, {"helmCharts", "additionalValuesFiles", Data},
}

// Keys returns the top-level keys that a kustomization may have.
func Keys() []string {
	return strings.Fields(`apiVersion kind metadata openapi namePrefix nameSuffix namespace commonLabels labels
		commonAnnotations patchesStrategicMerge patchesJson6902 patches images imageTags replacements replicas vars
		sortOptions resources components crds bases configMapGenerator secretGenerator helmGlobals helmCharts
		helmChartInflationGenerator generatorOptions configurations generators transformers validators buildMetadata`)
}

// Uses returns the paths that the kustomization at root names. Inline text is none.
func Uses(root *document.Node) []Use {
	var found []Use
	for _, use := range uses {
		for _, entry := range document.Items(document.GetFold(root, use.field)) {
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
	if n := document.GetFold(document.GetFold(root, "openapi"), "path"); document.Text(n) != "" {
		found = append(found, Use{"openapi", Config, n, n.Value})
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

// Layers knows the role that the kustomizations among some resources give to each file.
type Layers struct {
	roles map[string]Role
	// placed holds the files and folders whose objects get a namespace from a kustomization.
	placed map[string]bool
}

// NewLayers reads the kustomizations among the resources.
func NewLayers(resources []*document.Resource) *Layers {
	l := &Layers{roles: map[string]Role{}, placed: map[string]bool{}}
	below := map[string][]string{}
	var placing []string
	for _, r := range resources {
		if !r.IsKustomization() {
			continue
		}
		dir := path.Dir(r.Path)
		for _, use := range Uses(r.Root) {
			file := path.Join(dir, use.Path)
			if l.roles[file] != Resource {
				l.roles[file] = use.Role
			}
			if use.Role == Resource {
				below[dir] = append(below[dir], file)
			}
		}
		if document.Text(document.GetFold(r.Root, "namespace")) != "" {
			placing = append(placing, dir)
		}
	}
	for i := 0; i < len(placing); i++ {
		if !l.placed[placing[i]] {
			l.placed[placing[i]], placing = true, append(placing, below[placing[i]]...)
		}
	}
	return l
}

// Role returns the role of the file that r came from.
func (l *Layers) Role(r *document.Resource) Role { return l.roles[r.Path] }

// Placed reports whether a kustomization sets the namespace of r.
func (l *Layers) Placed(r *document.Resource) bool { return l.placed[r.Path] }

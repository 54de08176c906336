package check

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// ConfigName is the name of the optional configuration file.
const ConfigName = ".krmpipe.yaml"

const off = "off"

// Config is a .krmpipe.yaml. The zero value is the default.
type Config struct {
	// dir is the absolute folder that its paths start from, and cwd the working directory.
	dir, cwd   string
	severities map[string]string
	exclude    []string
	scopes     map[kinds.GroupKind]kinds.Scope
	crds       []string
	// asked holds the paths of the check, from dir.
	asked []string
}

// FindConfig returns the nearest configuration file at or above dir, within its git repository, or "".
func FindConfig(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		if name := filepath.Join(dir, ConfigName); exists(name) {
			return name
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// ReadConfig reads the file called name, or gives the default for "". rules holds every rule's ID.
func ReadConfig(name string, rules []string) (*Config, []finding.Finding) {
	c := &Config{severities: map[string]string{}}
	if name == "" {
		return c, nil
	}
	file := &tree.File{Path: tree.Name(name)}
	if file.Read(); file.Doc == nil || len(file.Doc.Roots) == 0 {
		return c, file.Findings
	}
	c.dir, _ = filepath.Abs(filepath.Dir(name))
	c.cwd, _ = os.Getwd()
	r := &document.Resource{File: file.Doc, Root: file.Doc.Roots[0], Path: file.Path}
	faults := r.DuplicateKeys()
	s := function.Settings{Report: func(n *document.Node, f finding.Finding) { faults = append(faults, r.Locate(n, f)) }}.
		Strict(r.Root, "version", "severities", "exclude", "crds", function.NamespacedKinds, function.ClusterScopedKinds)
	if version := s.Text("version"); version != "" && version != "1" {
		s.Invalid("version", "1, in this release")
	}
	severities := s.Section("severities")
	choices := []string{string(finding.Error), string(finding.Warning), string(finding.Info), off}
	for key := range document.Fields(severities.Node) {
		if c.severities[key.Value] = severities.Text(key.Value); !slices.Contains(rules, key.Value) {
			severities.Report(key, unknownRule(key.Value, rules))
		} else if !slices.Contains(choices, c.severities[key.Value]) {
			severities.Invalid(key.Value, finding.Quoted(choices, "or"))
		}
	}
	for _, pattern := range s.List("exclude") {
		if pattern = strings.TrimRight(strings.TrimPrefix(pattern, "./"), "/"); !doublestar.ValidatePattern(pattern) {
			s.Invalid("exclude", "a list of paths, with * and **")
		}
		// As in .gitignore, a name with no slash counts at any depth.
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		c.exclude = append(c.exclude, strings.TrimPrefix(pattern, "/")+"/**")
	}
	for _, dir := range s.List("crds") {
		c.crds = append(c.crds, filepath.Join(c.dir, dir))
	}
	c.scopes = s.Scopes()
	return c, faults
}

// forPaths returns the configuration for a check of some paths.
func (c *Config) forPaths(paths []string) *Config {
	narrowed := *c
	for _, name := range paths {
		narrowed.asked = append(narrowed.asked, c.inside(name))
	}
	return &narrowed
}

// inside returns a path as the patterns spell it.
func (c *Config) inside(name string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(c.cwd, name)
	}
	inside, _ := filepath.Rel(c.dir, name)
	return filepath.ToSlash(inside)
}

// excludes waives a pattern below a path that was asked for and matches it, which would otherwise pass unread.
func (c *Config) excludes(name string) bool {
	if len(c.exclude) == 0 || name == Stdin {
		return false
	}
	name = c.inside(name)
	return slices.ContainsFunc(c.exclude, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, name) && !slices.ContainsFunc(c.asked, func(asked string) bool {
			return strings.HasPrefix(name+"/", asked+"/") && doublestar.MatchUnvalidated(pattern, asked)
		})
	})
}

// apply drops the findings of excluded files and of rules that are off, and sets the severity of the rest.
func (c *Config) apply(findings []finding.Finding) []finding.Finding {
	for i, f := range findings {
		if severity := c.severities[f.Rule]; severity == off || c.excludes(f.File) {
			findings[i].Ignored = true
		} else if severity != "" {
			findings[i].Severity = finding.Severity(severity)
		}
	}
	return findings
}

package config

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A Statement is what the user says of the objects at a path.
type Statement struct {
	// Namespace is what their applier gives to objects that have none, or "".
	Namespace string
	// Deployed is set if they are applied as they are.
	Deployed bool
	// Closed is set if all that they refer to must be in the repository.
	Closed bool
	// Together is the folder whose packages are applied as one, as the configuration spells it, or "".
	Together string
}

// A pathEntry speaks of the folders and files that fit its pattern, and of all below them.
type pathEntry struct {
	pattern    string
	namespace  string
	deployed   *bool
	closed     *bool
	together   bool
	severities severities
}

func readPathEntry(s function.Settings, rules []string) pathEntry {
	entry := pathEntry{
		pattern:    path.Clean(strings.TrimPrefix(s.Text("path"), "/")),
		namespace:  s.Text("namespace"),
		together:   s.Bool("together"),
		severities: readSeverities(s, rules),
	}
	if s.Get("deployed") != nil {
		entry.deployed = new(s.Bool("deployed"))
	}
	if s.Get("closed") != nil {
		entry.closed = new(s.Bool("closed"))
	}
	if s.Text("path") == "" {
		s.Report(s.Node, function.ConfigInvalid.New("the entry names no path").WithHint("add `path: .` for all of the repository"))
	} else if !doublestar.ValidatePattern(entry.pattern) {
		s.Invalid("path", "a path, with * and **")
	}
	if entry.namespace != "" && !kinds.ValidNamespace(entry.namespace) {
		s.Invalid("namespace", "the name of a namespace")
	}
	return entry
}

// match returns the outermost folder or file on the way to name that fits the pattern, or "".
func (e pathEntry) match(name string) string {
	if name == ".." || strings.HasPrefix(name, "../") {
		return ""
	}
	found := ""
	for ; ; name = path.Dir(name) {
		// A star does not stand for the top folder.
		if name == e.pattern || name != "." && doublestar.MatchUnvalidated(e.pattern, name) {
			found = name
		}
		if name == path.Dir(name) {
			return found
		}
	}
}

// At returns what the user says of a file or folder. A later entry overrides an earlier one.
func (c *Config) At(name string) Statement {
	s := Statement{Namespace: c.Namespace}
	for _, entry := range c.paths {
		matched := entry.match(c.inside(name))
		if matched == "" {
			continue
		}
		s.Namespace = cmp.Or(entry.namespace, s.Namespace)
		if entry.deployed != nil {
			s.Deployed = *entry.deployed
		}
		if entry.closed != nil {
			s.Closed = *entry.closed
		}
		if entry.together {
			s.Together = matched
		}
	}
	return s
}

func readExclusion(s function.Settings, pattern string) string {
	pattern = strings.TrimRight(strings.TrimPrefix(pattern, "./"), "/")
	if !doublestar.ValidatePattern(pattern) {
		s.Invalid("exclude", "a list of paths, with * and **")
	}
	// As in .gitignore, a name with no slash counts at any depth.
	if !strings.Contains(pattern, "/") {
		pattern = "**/" + pattern
	}
	return strings.TrimPrefix(pattern, "/") + "/**"
}

// Excludes reports whether a file is left out. A pattern is waived below a path that the user
// named and that it matches, which would otherwise pass unread.
func (c *Config) Excludes(name string) bool {
	if len(c.exclude) == 0 || name == finding.Stdin {
		return false
	}
	name = c.inside(name)
	return slices.ContainsFunc(c.exclude, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, name) && !slices.ContainsFunc(c.named, func(named string) bool {
			return strings.HasPrefix(name+"/", named+"/") && doublestar.MatchUnvalidated(pattern, named)
		})
	})
}

// Severity returns the severity that the user gives to a rule in a file, or "".
func (c *Config) Severity(rule, file string) finding.Severity {
	severity := c.severities[rule]
	for _, entry := range c.paths {
		if own := entry.severities[rule]; own != "" && entry.match(c.inside(file)) != "" {
			severity = own
		}
	}
	return severity
}

// Apply drops the findings of excluded files and of rules that are off, and gives the rest the
// user's severities. It reuses the slice.
func (c *Config) Apply(findings []finding.Finding) []finding.Finding {
	for i, f := range findings {
		findings[i].Severity = cmp.Or(c.Severity(f.Rule, f.File), f.Severity)
	}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Severity == Off || c.Excludes(f.File) })
}

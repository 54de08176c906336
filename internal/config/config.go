// Package config reads .krmpipe.yaml, in which a user says what the files alone do not show.
package config

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// Name is the name of the optional configuration file.
const Name = ".krmpipe.yaml"

// RuleUnknown is the rule of a rule ID that does not exist.
var RuleUnknown = finding.Rule{ID: "rule-unknown", Severity: finding.Error, Summary: "An ignore annotation or .krmpipe.yaml names a rule that does not exist."}

// The keys of the file, and of an entry of its paths. docs/krmpipe.schema.json has the same.
var (
	Keys     = []string{"version", "severities", "exclude", "paths", "baseline", "imagePrefixes", "crds", "schemas", function.NamespacedKinds, function.ClusterScopedKinds, function.KubernetesVersion}
	PathKeys = []string{"path", "namespace", "deployed", "together", "closed", "severities"}
)

// Config is a .krmpipe.yaml.
type Config struct {
	// File names the file, or is "" for the default.
	File string
	// Namespace is what the command line gives to objects that have none.
	Namespace string
	// Baseline is the path of the baseline's file, or "".
	Baseline      string
	ImagePrefixes []string
	Scopes        map[kinds.GroupKind]kinds.Scope
	// Release is that of the cluster, from the command line or else from the file, or 0.
	Release kinds.Release

	// statedRelease is that of the command line.
	statedRelease kinds.Release
	// chosen is set if the user named the file.
	chosen bool
	// home is the repository or folder that the file lies in.
	home *repository.Repository
	// crds and schemas hold absolute paths.
	crds, schemas []string
	// dir is the absolute folder that its paths start from, and cwd the working directory.
	dir, cwd string
	// rules holds the ID of every rule.
	rules      []string
	severities severities
	exclude    []string
	paths      []pathEntry
	// named holds the paths that the user gave, from dir.
	named []string
}

// Find returns the nearest configuration file at or above dir, within its git repository, or "".
func Find(dir string) string {
	for ; ; dir = filepath.Dir(dir) {
		name := filepath.Join(dir, Name)
		if info, err := os.Stat(name); err == nil && !info.IsDir() {
			return name
		}
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil || dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// Read reads the configuration called name for a run on the named paths, or gives the default
// for "". One that the user did not choose may not lead out of its repository. rules holds every rule's ID.
func Read(name string, chosen bool, named, rules []string) (*Config, []finding.Finding) {
	return read(repository.Open, name, chosen, named, rules)
}

// In returns the configuration as another state of its repository has it, or c if it is not valid there.
func (c *Config) In(r *repository.Repository) *Config {
	name := c.File
	if !r.Exists(name) {
		name = ""
	}
	other, faults := read(r.OpenAlso, name, c.chosen, r.Named, c.rules)
	if finding.Failed(faults) {
		return c
	}
	other.Override(c.Namespace, c.statedRelease)
	return other
}

// Override adds what the command line says, which may be nothing.
func (c *Config) Override(namespace string, release kinds.Release) {
	c.Namespace, c.statedRelease, c.Release = namespace, release, cmp.Or(release, c.Release)
}

func read(open func([]string) (*repository.Repository, error), name string, chosen bool, named, rules []string) (*Config, []finding.Finding) {
	c := &Config{rules: rules, chosen: chosen}
	if name == "" {
		return c, nil
	}
	var err error
	c.home, err = open([]string{filepath.Dir(name)})
	if err != nil {
		return c, []finding.Finding{tree.Fault(name, err)}
	}
	c.File = c.home.Name(name)
	file := &tree.File{Path: c.File}
	if chosen {
		file.Fill(tree.ReadBytes(c.home.FS, file.Path))
	} else {
		c.home.Fill("", file)
	}
	if file.Doc == nil || len(file.Doc.Roots) == 0 {
		return c, file.Findings
	}
	c.cwd, c.dir = c.home.Real("."), c.home.Real(filepath.Dir(name))
	for _, name := range named {
		c.named = append(c.named, c.inside(name))
	}

	r := &document.Resource{File: file.Doc, Root: file.Doc.Roots[0], Path: file.Path}
	faults := r.DuplicateKeys()
	s := function.Settings{Report: func(n *document.Node, f finding.Finding) { faults = append(faults, r.Locate(n, f)) }}.Strict(r.Root, Keys...)
	if version := s.Text("version"); version != "" && version != "1" {
		s.Invalid("version", "1, in this release")
	}
	c.severities = readSeverities(s, rules)
	for _, pattern := range s.List("exclude") {
		c.exclude = append(c.exclude, readExclusion(s, pattern))
	}
	for _, entry := range s.Sections("paths", PathKeys...) {
		c.paths = append(c.paths, readPathEntry(entry, rules))
	}
	for _, dir := range s.List("crds") {
		c.crds = append(c.crds, filepath.Join(c.dir, dir))
	}
	for _, dir := range s.List("schemas") {
		c.schemas = append(c.schemas, filepath.Join(c.dir, dir))
	}
	if name := s.Text("baseline"); name != "" {
		if !filepath.IsLocal(name) {
			s.Invalid("baseline", "a path below this file's folder")
		}
		c.Baseline = filepath.Join(filepath.Dir(file.Path), name)
	}
	c.ImagePrefixes, c.Scopes = s.List("imagePrefixes"), s.Scopes()
	c.Release = s.Release()
	return c, faults
}

func (c *Config) absolute(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(c.cwd, name)
}

// inside returns a path as the patterns spell it.
func (c *Config) inside(name string) string {
	inside, _ := filepath.Rel(c.dir, c.absolute(name))
	return filepath.ToSlash(inside)
}

// CheckIgnores reports the rules that an object's annotation waives, and that do not exist.
func (c *Config) CheckIgnores(r *document.Resource) []finding.Finding {
	var findings []finding.Finding
	for _, id := range r.IgnoredRules() {
		if !slices.Contains(c.rules, id) {
			n, f := r.Annotation(document.IgnoreAnnotation), unknownRule(id, c.rules)
			if near := finding.Nearest(id, c.rules); near != "" {
				f = f.WithGuess(r.ReplaceEdit(n, id, near))
			}
			findings = append(findings, r.Locate(n, f))
		}
	}
	return findings
}

func unknownRule(id string, known []string) finding.Finding {
	f := RuleUnknown.New("there is no rule %q", id).WithHint("krmpipe explain lists the rules").About(id)
	if finding.Nearest(id, known) != "" {
		f.Hint = finding.Suggest(id, known)
	}
	return f
}

// Off is the severity of a rule that is not reported.
const Off finding.Severity = "off"

// severities holds the severity that the user gives to each rule.
type severities map[string]finding.Severity

func readSeverities(parent function.Settings, rules []string) severities {
	s, all := parent.Section("severities"), severities{}
	choices := []string{string(finding.Error), string(finding.Warning), string(finding.Info), string(Off)}
	for key := range document.Fields(s.Node) {
		severity := s.Text(key.Value)
		if !slices.Contains(rules, key.Value) {
			s.Report(key, unknownRule(key.Value, rules))
		} else if !slices.Contains(choices, severity) {
			s.Invalid(key.Value, finding.Quoted(choices, "or"))
		}
		all[key.Value] = finding.Severity(severity)
	}
	return all
}

package flux

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// ignoreFiles caches the patterns of the .sourceignore files from a top folder down to another.
type ignoreFiles map[[2]string][]gitignore.Pattern

// An ignoreMatcher tells what source-controller leaves out of a source's artifact.
type ignoreMatcher struct {
	*repository.Repository
	files ignoreFiles
	top   string
	// own holds the patterns of the source's spec.ignore, and defaults Flux's.
	own, defaults []gitignore.Pattern
	// isGit is set if source-controller makes the artifact, and not some job that pushes it.
	isGit bool
}

func (files ignoreFiles) matcher(r *repository.Repository, top string, s source) ignoreMatcher {
	return ignoreMatcher{
		Repository: r, files: files, top: top, defaults: sourceignore.DefaultPatterns(nil),
		own:   sourceignore.ReadPatterns(strings.NewReader(document.Text(spec(s.object, "ignore"))), nil),
		isGit: strings.HasPrefix(s.key, "GitRepository/") || s.object != nil && s.object.Kind() == "GitRepository",
	}
}

// patternsIn returns those of the files that apply in a folder, given from the top.
func (m ignoreMatcher) patternsIn(dir string) []gitignore.Pattern {
	key := [2]string{m.top, dir}
	if known, ok := m.files[key]; ok {
		return known
	}
	var above []gitignore.Pattern
	var domain []string
	if dir != "." {
		above, domain = m.patternsIn(path.Dir(dir)), strings.Split(dir, "/")
	}
	text := m.Read(path.Join(m.top, dir, sourceignore.IgnoreFile)).Data
	m.files[key] = append(slices.Clip(above), sourceignore.ReadPatterns(bytes.NewReader(text), domain)...)
	return m.files[key]
}

func (m ignoreMatcher) matches(name string, alwaysDefaults bool) bool {
	inside, ok := m.Below(m.top, name)
	if !ok {
		return false
	}
	patterns := slices.Concat(m.patternsIn(path.Dir(inside)), m.own)
	// Any pattern of the user's replaces the defaults.
	if alwaysDefaults || len(patterns) == 0 {
		patterns = slices.Concat(m.defaults, patterns)
	}
	return gitignore.NewMatcher(patterns).Match(strings.Split(inside, "/"), false)
}

// skips reports a file that is not listed for a folder with no kustomization. It errs towards
// skipping. A folder is never skipped, since a later pattern can bring back a file in it.
func (m ignoreMatcher) skips(name string, isDir bool) bool { return !isDir && m.matches(name, true) }

// drops reports a file that is sure to be left out.
func (m ignoreMatcher) drops(name string) bool {
	return m.isGit && m.matches(name, false) && m.matches(name, true)
}

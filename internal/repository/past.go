package repository

import (
	"errors"
	"fmt"
	"slices"

	"github.com/krmpipe/krmpipe/internal/history"
)

// A Past is a repository as it was at a commit. What git ignores is as it is now.
type Past struct {
	*Repository
	// Commit is the start of the commit's hash.
	Commit string
	// Changed holds the names of the files and links that have been added, changed or removed since, sorted.
	Changed []string
	// Unread holds the submodules whose earlier commit is not at hand. They are taken as they are now.
	Unread []string

	comparison *comparison
}

// Since returns the repository as it was at the merge base of HEAD and a revision. The caller must close it.
func (r *Repository) Since(revision string) (*Past, error) {
	git, err := r.onlyGit()
	if err != nil {
		return nil, err
	}
	c := &comparison{Repository: r, entries: map[string]*entry{}}
	past := &Past{comparison: c}
	work, err := c.open(git)
	if err != nil {
		return nil, err
	}
	base, err := work.history.MergeBase(revision)
	if err == nil {
		err = work.compareCommit(base)
	}
	if err != nil {
		_ = past.Close() // it has read no file yet
		return nil, err
	}
	past.Repository, past.Commit, past.Unread = r.overlaid(c.entries), history.Short(base), c.unread
	past.Changed = slices.Sorted(slices.Values(c.changed))
	return past, nil
}

// onlyGit returns the one git repository that all the named paths are in.
func (r *Repository) onlyGit() (*Git, error) {
	for _, root := range r.Roots {
		if root.Git == nil {
			return nil, fmt.Errorf("%s is not in a git repository, so it has no history to compare with", root.Name)
		}
	}
	if len(r.Roots) != 1 {
		return nil, errors.New("the paths must all be in one git repository, whose history is compared")
	}
	git := r.Roots[0].Git
	extensions := git.settings().Section("extensions")
	if format := extensions.Option("objectformat"); format != "" && format != "sha1" {
		return nil, fmt.Errorf("the repository has %s hashes, and only the history of one with SHA-1 hashes can be read", format)
	}
	if format := extensions.Option("refstorage"); format != "" && format != "files" {
		return nil, fmt.Errorf("the repository keeps its branches in a %s, which cannot be read; run git refs migrate --ref-format=files", format)
	}
	return git, nil
}

// Close lets go of git's files. It returns an error if an earlier file could not be read from
// them, in which case nothing that was worked out from the past can be trusted.
func (p *Past) Close() error {
	for _, h := range p.comparison.histories {
		h.Close()
	}
	if err := p.comparison.fault.Load(); err != nil {
		return *err
	}
	return nil
}

// unreadable explains why the earlier version of a path cannot be read.
func (r *Repository) unreadable(name string, err error) error {
	name = r.relative(name)
	if errors.Is(err, history.ErrMissing) {
		return fmt.Errorf("this clone lacks the earlier version of %s, and nothing is fetched; clone without --filter, or let git diff REF fetch what differs", name)
	}
	return fmt.Errorf("read the earlier version of %s from git: %w", name, err)
}

package history

import (
	"fmt"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// The marks of a commit in the search for a merge base.
const (
	fromHead = 1 << iota
	fromOther
	// belowCommon is for an ancestor of a commit that both sides have.
	belowCommon
)

// MergeBase returns the latest commit that both HEAD and a revision descend from. The library's
// own search reads all of the history, and fails on a shallow clone.
func (h *History) MergeBase(text string) (plumbing.Hash, error) {
	head, err := h.Resolve("HEAD")
	if err != nil {
		return head, err
	}
	other, err := h.Resolve(text)
	if err != nil || other == head {
		return other, err
	}
	s := search{History: h, marks: map[plumbing.Hash]int{}}
	s.mark(head, fromHead)
	s.mark(other, fromOther)
	common := s.run()
	switch {
	case s.err != nil:
		return plumbing.ZeroHash, s.err
	case common.IsZero() && len(h.shallow) > 0:
		return plumbing.ZeroHash, fmt.Errorf("this clone is shallow, and its history ends before HEAD and %q meet; %s", text, deepen)
	case common.IsZero():
		return common, fmt.Errorf("HEAD and %q have no commit in common", text)
	}
	return common, nil
}

// A search goes down from two commits, the latest first, as git's does.
type search struct {
	*History
	marks map[plumbing.Hash]int
	// queue holds the commits whose marks are yet to be passed to their parents, the latest last.
	queue []*object.Commit
	err   error
}

func (s *search) mark(id plumbing.Hash, marks int) {
	if s.err != nil || s.marks[id]&marks == marks {
		return
	}
	s.marks[id] |= marks
	var commit *object.Commit
	if commit, s.err = s.commit(id); s.err == nil {
		at, _ := slices.BinarySearchFunc(s.queue, commit, func(a, b *object.Commit) int { return a.Committer.When.Compare(b.Committer.When) })
		s.queue = slices.Insert(s.queue, at, commit)
	}
}

// run returns the first common commit that is no ancestor of another, or the zero hash.
func (s *search) run() plumbing.Hash {
	var common []plumbing.Hash
	isOpen := func(id plumbing.Hash) bool { return s.marks[id]&belowCommon == 0 }
	for s.err == nil && slices.ContainsFunc(s.queue, func(c *object.Commit) bool { return isOpen(c.Hash) }) {
		commit := s.queue[len(s.queue)-1]
		s.queue = s.queue[:len(s.queue)-1]
		marks := s.marks[commit.Hash]
		if marks == fromHead|fromOther {
			common, marks = append(common, commit.Hash), marks|belowCommon
		}
		if slices.Contains(s.shallow, commit.Hash) {
			continue
		}
		for _, parent := range commit.ParentHashes {
			s.mark(parent, marks)
		}
	}
	if i := slices.IndexFunc(common, isOpen); i >= 0 {
		return common[i]
	}
	return plumbing.ZeroHash
}

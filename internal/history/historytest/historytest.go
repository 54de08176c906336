// Package historytest makes git repositories for tests, with no git program.
package historytest

import (
	"errors"
	"time"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// Commit commits all that is in a folder, which it makes a repository if it is none yet. The
// commit follows HEAD, unless parents are given. Equal calls give equal hashes.
func Commit(dir string, parents ...plumbing.Hash) (plumbing.Hash, error) {
	repository, err := git.PlainInit(dir, false)
	if errors.Is(err, git.ErrRepositoryAlreadyExists) {
		repository, err = git.PlainOpen(dir)
	}
	if err != nil {
		return plumbing.ZeroHash, err
	}
	// Each commit is a minute later than the one before.
	when := time.Unix(1e9, 0).UTC()
	if head, err := repository.Head(); err == nil {
		if last, err := repository.CommitObject(head.Hash()); err == nil {
			when = last.Committer.When.Add(time.Minute)
		}
	}
	files, err := repository.Worktree()
	if err == nil {
		err = files.AddWithOptions(&git.AddOptions{All: true})
	}
	if err != nil {
		return plumbing.ZeroHash, err
	}
	return files.Commit("test", &git.CommitOptions{Parents: parents, AllowEmptyCommits: true, Author: &object.Signature{Name: "test", When: when}})
}

package history

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/krmpipe/krmpipe/internal/history/historytest"
)

// A sample is this history, with HEAD at topic.
//
//	root - fork - main1 - main2      origin/main
//	          \       \
//	          topic1 - merge - topic
type sample struct {
	dir     string
	commits map[string]plumbing.Hash
}

func newSample(t testing.TB) sample {
	t.Helper()
	s := sample{t.TempDir(), map[string]plumbing.Hash{}}
	for _, line := range []string{"root", "fork root", "topic1 fork", "main1 fork", "main2 main1", "merge topic1 main1", "topic merge"} {
		names := strings.Fields(line)
		var parents []plumbing.Hash
		for _, parent := range names[1:] {
			parents = append(parents, s.commits[parent])
		}
		var err error
		if s.commits[names[0]], err = historytest.Commit(s.dir, parents...); err != nil {
			t.Fatal(err)
		}
	}
	s.write(t, "packed-refs", s.commits["main2"].String()+" refs/remotes/origin/main\n")
	repository, err := git.PlainOpen(s.dir)
	if err == nil {
		_, err = repository.CreateTag("v1", s.commits["fork"], &git.CreateTagOptions{Message: "one", Tagger: &object.Signature{Name: "test"}})
	}
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s sample) write(t testing.TB, name, text string) {
	t.Helper()
	name = filepath.Join(s.dir, ".git", name)
	_ = os.MkdirAll(filepath.Dir(name), 0o777) // the write tells
	if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
}

func (s sample) open(t testing.TB) *History {
	t.Helper()
	h, err := Open(filepath.Join(s.dir, ".git"), filepath.Join(s.dir, ".git"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(h.Close)
	return h
}

// expect takes want for the name of a commit, or else for a part of the error.
func (s sample) expect(t *testing.T, find func(string) (plumbing.Hash, error), cases map[string]string) {
	t.Helper()
	for revision, want := range cases {
		got, err := find(revision)
		if id, isCommit := s.commits[want]; isCommit && (err != nil || got != id) || !isCommit && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s gives %s, %v; want %s", revision, got, err, want)
		}
	}
}

func TestResolve(t *testing.T) {
	s := newSample(t)
	tree, _ := s.open(t).TreeOf(s.commits["root"])
	s.expect(t, s.open(t).Resolve, map[string]string{
		"HEAD": "topic", "@": "topic", "master": "topic", "refs/heads/master": "topic", "HEAD^0": "topic", "HEAD~0": "topic",
		"HEAD^": "merge", "HEAD~2": "topic1", "HEAD^^2": "main1", "origin/main~": "main1", "v1": "fork", "v1^": "root",
		s.commits["fork"].String(): "fork", s.commits["fork"].String()[:7]: "fork", strings.ToUpper(s.commits["fork"].String()[:8]): "fork",

		"main": `did you mean "origin/main"?`, "origin/mian": `did you mean "origin/main"?`, "release": "fetch it first", "config": "fetch it first",
		strings.Repeat("0", 40): "has no branch, tag or commit", tree.String(): "names no commit", "HEAD~9": "has 0 parents", "HEAD^2": "has 1 parent",
		"HEAD@{1}": "is not a branch", "a..b": "is not a branch", "../config": "is not a branch", "~1": "is not a branch", "": "is not a branch",
	})
}

func TestMergeBase(t *testing.T) {
	s := newSample(t)
	s.expect(t, s.open(t).MergeBase, map[string]string{"HEAD": "topic", "origin/main": "main1", "v1": "fork", "HEAD~2": "topic1"})

	s.write(t, "HEAD", s.commits["topic1"].String()+"\n")
	s.expect(t, s.open(t).MergeBase, map[string]string{"origin/main": "fork", "master": "topic1"})
}

func TestShallowClone(t *testing.T) {
	s := newSample(t)
	s.write(t, "shallow", s.commits["merge"].String()+"\n"+s.commits["main2"].String()+"\n")
	s.expect(t, s.open(t).MergeBase, map[string]string{
		"HEAD^": "merge", "origin/main": "shallow, and its history ends before HEAD and", "HEAD~2": `shallow, and its history ends before "HEAD~2"`, "release": "it is shallow",
	})
}

func TestBorrowedObjects(t *testing.T) {
	lender := newSample(t)
	s := sample{t.TempDir(), lender.commits}
	s.write(t, "HEAD", s.commits["topic"].String()+"\n")
	s.write(t, "objects/info/alternates", filepath.Join(lender.dir, ".git", "objects")+"\n")
	s.expect(t, s.open(t).MergeBase, map[string]string{s.commits["main2"].String()[:8]: "main1"})
}

func FuzzResolve(f *testing.F) {
	s := newSample(f)
	h := s.open(f)
	for _, seed := range []string{"HEAD^^2~1", "origin/main", "v1^0", "abcd", "../HEAD", "@~999999999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, revision string) {
		id, err := h.Resolve(revision)
		if _, unreadable := h.commit(id); err == nil && unreadable != nil {
			t.Errorf("%q gives %s, which is no commit", revision, id)
		}
	})
}

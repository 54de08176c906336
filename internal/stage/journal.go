package stage

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The journal has the first name while files are staged, and the second once all are.
const (
	stagingJournal   = ".krmpipe-staging"
	committedJournal = ".krmpipe-committed"
)

// An entry records one step.
type entry struct {
	// Target is relative to the journal's folder.
	Target string `json:"target"`
	// Staged is the name of the new content, in the target's folder.
	Staged string `json:"staged"`
	// Old is the SHA-256 of the content that may be replaced. It is empty for a new file.
	Old    []byte `json:"old,omitempty"`
	Remove bool   `json:"remove,omitempty"`
	// Discard is set if the target is to stay as it is.
	Discard bool `json:"discard,omitempty"`
}

func digest(data []byte) []byte {
	sum := sha256.Sum256(data)
	return sum[:]
}

func (a *Area) writeJournal(steps []*step) error {
	entries := make([]entry, len(steps))
	for i, s := range steps {
		target := strings.TrimPrefix(s.target[len(a.root):], string(filepath.Separator))
		entries[i] = entry{Target: target, Staged: filepath.Base(s.staged), Remove: s.Remove, Discard: s.discard}
		if s.Info != nil || s.made {
			entries[i].Old = digest(s.Old)
		}
	}
	data, err := json.Marshal(entries)
	if err == nil {
		err = create(filepath.Join(a.root, stagingJournal), data, nil)
	}
	if err != nil {
		return fmt.Errorf("write the journal of changes in %s: %w", a.display(a.root), reason(err))
	}
	return nil
}

func (a *Area) commitJournal() error {
	return os.Rename(filepath.Join(a.root, stagingJournal), filepath.Join(a.root, committedJournal))
}

func (a *Area) dropJournal(name string) error {
	return removeIfThere(filepath.Join(a.root, name))
}

func removeIfThere(name string) error {
	if err := os.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// readJournal returns the entries of a journal in the root, as they are written.
func (a *Area) readJournal(name string) ([]entry, error) {
	name = filepath.Join(a.root, name)
	if info, err := os.Lstat(name); err != nil {
		return nil, err
	} else if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	data, err := os.ReadFile(name)
	if err != nil {
		return nil, reason(err)
	}
	var entries []entry
	// A journal that is cut short was being written, so nothing was staged yet.
	if json.Unmarshal(data, &entries) != nil && filepath.Base(name) == committedJournal {
		return nil, errors.New("it is damaged")
	}
	return entries, nil
}

// locate returns the real path of an entry's target. Anyone can commit a journal to a
// repository, so it refuses what no run would have written.
func (a *Area) locate(e entry) (string, error) {
	target, err := a.resolve(filepath.Join(a.root, e.Target), false)
	if err != nil {
		return "", fmt.Errorf("it names %q: %w", e.Target, err)
	}
	inGit := slices.Contains(strings.Split(strings.ToLower(target[len(a.root):]), string(filepath.Separator)), ".git")
	ours, _ := filepath.Match(".krmpipe-*.staged", e.Staged)
	if inGit || !ours || filepath.Base(e.Staged) != e.Staged || !filepath.IsLocal(e.Target) {
		return "", fmt.Errorf("its entry for %q is not one that krmpipe writes", e.Target)
	}
	return target, nil
}

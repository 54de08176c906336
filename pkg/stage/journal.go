package stage

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// The journal has the first name while files are staged, and the second once all are.
const (
	stagingJournal   = ".krmpipe-staging"
	committedJournal = ".krmpipe-committed"
)

// An entry records one step. Paths are relative to the area.
type entry struct {
	Target string `json:"target"`
	// Staged is the name of the new content, in the target's folder. It is empty for a removal.
	Staged string `json:"staged,omitempty"`
	// Old is the SHA-256 of the content that may be replaced. It is empty for a new file.
	Old []byte `json:"old,omitempty"`
}

func digest(data []byte) []byte {
	sum := sha256.Sum256(data)
	return sum[:]
}

func (a *Area) writeJournal(steps []*step) error {
	entries := make([]entry, len(steps))
	for i, s := range steps {
		entries[i].Target = strings.TrimPrefix(s.target[len(a.root):], string(filepath.Separator))
		if !s.Remove {
			entries[i].Staged = filepath.Base(s.staged)
		}
		if s.Info != nil {
			entries[i].Old = digest(s.Old)
		}
	}
	data, err := json.Marshal(entries)
	if err == nil {
		err = create(filepath.Join(a.root, stagingJournal), data, nil)
	}
	if err != nil {
		return fmt.Errorf("write the journal of changes: %w", err)
	}
	return nil
}

func (a *Area) commitJournal() error {
	return os.Rename(filepath.Join(a.root, stagingJournal), filepath.Join(a.root, committedJournal))
}

func (a *Area) dropJournal() error {
	return errors.Join(removeIfThere(filepath.Join(a.root, committedJournal)), removeIfThere(filepath.Join(a.root, stagingJournal)))
}

func removeIfThere(name string) error {
	if err := os.Remove(name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// recover completes a committed journal, and clears what an uncommitted one staged.
func (a *Area) recover() error {
	for _, journal := range []string{committedJournal, stagingJournal} {
		data, err := os.ReadFile(filepath.Join(a.root, journal))
		if err != nil {
			continue
		}
		// A journal that is cut short was being written, so nothing was staged yet.
		var entries []entry
		_ = json.Unmarshal(data, &entries)
		for _, e := range entries {
			if err := a.replay(e, journal == committedJournal); err != nil {
				return fmt.Errorf("finish the interrupted write of %s: %w", e.Target, err)
			}
		}
		if err := os.Remove(filepath.Join(a.root, journal)); err != nil {
			return err
		}
	}
	return nil
}

// replay finishes one entry, unless its file was edited since.
func (a *Area) replay(e entry, committed bool) error {
	target, err := a.resolve(filepath.Join(a.root, e.Target), false)
	if err != nil {
		return err
	}
	now, err := os.ReadFile(target)
	untouched := err == nil && bytes.Equal(digest(now), e.Old) || errors.Is(err, fs.ErrNotExist) && e.Old == nil
	if e.Staged == "" {
		if committed && untouched {
			return removeIfThere(target)
		}
		return nil
	}
	if ours, _ := filepath.Match(".krmpipe-*.staged", e.Staged); !ours {
		return errors.New("the journal is damaged")
	}
	staged := filepath.Join(filepath.Dir(target), e.Staged)
	if committed && untouched {
		if err := os.Rename(staged, target); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return removeIfThere(staged)
}

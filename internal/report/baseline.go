package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

const baselineVersion = 1

// stdin stands for the input stream where a finding names its file. It is no path.
const stdin = "<stdin>"

// baselineFile is the stored form. Its paths are relative to its own folder.
type baselineFile struct {
	Version  int             `json:"version"`
	Findings []baselineEntry `json:"findings"`
}

type baselineEntry struct {
	identity
	Count int `json:"count"`
}

// A Baseline is the findings that a repository has accepted for now.
type Baseline struct {
	dir    string
	counts map[identity]int
}

// NewBaseline accepts the findings, for a file that is to be called name.
func NewBaseline(name string, findings []finding.Finding) *Baseline {
	dir, _ := filepath.Abs(filepath.Dir(name))
	b := &Baseline{dir: dir, counts: map[identity]int{}}
	for _, f := range findings {
		b.counts[b.identityOf(f)]++
	}
	return b
}

// ReadBaseline reads the file called name.
func ReadBaseline(name string) (*Baseline, error) {
	data, err := os.ReadFile(name)
	if err == nil {
		data, err = document.UTF8(data)
	}
	if err != nil {
		return nil, fmt.Errorf("read the baseline: %w", err)
	}
	var stored baselineFile
	// The version is read even if the rest has another shape, as that of a newer one may.
	if err := json.Unmarshal(data, &stored); stored.Version > baselineVersion {
		return nil, fmt.Errorf("read %s: its version %d needs a newer krmpipe", name, stored.Version)
	} else if err != nil || stored.Version < 1 || stored.Findings == nil {
		return nil, fmt.Errorf("read %s: it is not a baseline; make one with --write-baseline", name)
	}
	b := NewBaseline(name, nil)
	for _, entry := range stored.Findings {
		b.counts[entry.identity] += entry.Count
	}
	return b, nil
}

func (b *Baseline) identityOf(f finding.Finding) identity {
	id := identityOf(f)
	absolute, _ := filepath.Abs(f.File)
	if inside, err := filepath.Rel(b.dir, absolute); err == nil && f.File != "" && f.File != stdin {
		id.File = filepath.ToSlash(inside)
	}
	// JSON stores each byte that is not UTF-8 as U+FFFD, and so does this conversion.
	id.File = string([]rune(id.File))
	return id
}

// Bytes returns the stored form, sorted so that it diffs well.
func (b *Baseline) Bytes() []byte {
	stored := baselineFile{Version: baselineVersion, Findings: []baselineEntry{}}
	for id, count := range b.counts {
		stored.Findings = append(stored.Findings, baselineEntry{id, count})
	}
	slices.SortFunc(stored.Findings, func(a, b baselineEntry) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Field, b.Field))
	})
	var data bytes.Buffer
	_ = encodeJSON(&data, stored) // plain values into memory cannot fail
	return data.Bytes()
}

// Subtract returns the findings beyond the baseline, and uses the baseline up.
func (b *Baseline) Subtract(findings []finding.Finding) []finding.Finding {
	return slices.DeleteFunc(findings, func(f finding.Finding) bool {
		id := b.identityOf(f)
		b.counts[id]--
		return b.counts[id] >= 0
	})
}

package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// Stale marks an entry of a baseline that accepts more than is found.
var Stale = finding.Rule{ID: "baseline-stale", Severity: finding.Info, Summary: "An entry of the baseline matches no finding any more."}

// baselineVersion is the version that is written. Version 1 has no subjects.
const baselineVersion = 2

// baselineFile is the stored form. Its paths are relative to its own folder.
type baselineFile struct {
	Version  int             `json:"version"`
	Findings []baselineEntry `json:"findings"`
}

type baselineEntry struct {
	fault
	Count int `json:"count"`
}

// A fault is what an entry of a baseline accepts.
type fault struct {
	identity
	Subject string `json:"subject,omitempty"`
}

// A Baseline is the findings that a repository has accepted for now.
type Baseline struct {
	// name is the file's name in findings, and dir its absolute folder.
	name, dir string
	version   int
	counts    map[fault]int
	// places holds where each entry stands in the file that was read.
	places map[fault]finding.Position
}

// NewBaseline accepts the findings, for a file that is to be called name. What was merely not checked is left out.
func NewBaseline(name string, findings []finding.Finding) *Baseline {
	dir, _ := filepath.Abs(filepath.Dir(name))
	b := &Baseline{name: tree.Name(name), dir: dir, version: baselineVersion, counts: map[fault]int{}, places: map[fault]finding.Position{}}
	for _, f := range findings {
		if !isGap(f) {
			b.counts[b.faultOf(f)]++
		}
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
	err = json.Unmarshal(data, &stored)
	if stored.Version > baselineVersion {
		return nil, fmt.Errorf("read %s: its version %d needs a newer krmpipe", name, stored.Version)
	}
	if err != nil || stored.Version < 1 || stored.Findings == nil {
		return nil, fmt.Errorf("read %s: it is not a baseline; make one with --write-baseline", name)
	}
	b := NewBaseline(name, nil)
	b.version = stored.Version
	var nodes []*document.Node
	if file, err := document.Parse(name, data); err == nil {
		nodes = document.Items(file.Roots[0], "findings")
	}
	for i, entry := range stored.Findings {
		b.counts[entry.fault] += entry.Count
		place := finding.Position{File: b.name}
		if i < len(nodes) {
			place.Line, place.Column = nodes[i].Line, nodes[i].Column
		}
		b.places[entry.fault] = place
	}
	return b, nil
}

// HasSubjects is false for a version 1 baseline, whose entries each accept any fault of their rule and field.
func (b *Baseline) HasSubjects() bool { return b.version > 1 }

func (b *Baseline) faultOf(f finding.Finding) fault {
	id := fault{identity: identityOf(f)}
	if b.HasSubjects() {
		id.Subject = asStored(f.Subject)
	}
	if f.File != "" && f.File != finding.Stdin {
		id.File = b.inside(f.File)
	}
	return id
}

// inside returns a path as the baseline spells it.
func (b *Baseline) inside(name string) string {
	absolute, _ := filepath.Abs(name)
	if inside, err := filepath.Rel(b.dir, absolute); err == nil {
		name = filepath.ToSlash(inside)
	}
	return asStored(name)
}

// asStored replaces each byte that is not UTF-8 by U+FFFD, as JSON does.
func asStored(text string) string { return string([]rune(text)) }

// Bytes returns the stored form, sorted so that it diffs well.
func (b *Baseline) Bytes() []byte {
	stored := baselineFile{Version: b.version, Findings: []baselineEntry{}}
	for id, count := range b.counts {
		stored.Findings = append(stored.Findings, baselineEntry{id, count})
	}
	slices.SortFunc(stored.Findings, func(a, b baselineEntry) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name),
			cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Field, b.Field), cmp.Compare(a.Subject, b.Subject))
	})
	var data bytes.Buffer
	_ = encodeJSON(&data, stored) // plain values into memory cannot fail
	return data.Bytes()
}

// Subtract returns the findings beyond the baseline, and uses the baseline up. What was not checked always stays.
func (b *Baseline) Subtract(findings []finding.Finding) []finding.Finding {
	findings = slices.DeleteFunc(findings, func(f finding.Finding) bool { return !isGap(f) && b.use(f) })
	// An entry for what has since become a mere gap is not stale.
	for _, f := range findings {
		if isGap(f) {
			b.use(f)
		}
	}
	return findings
}

// use takes a finding off its entry, and reports whether that still accepted one.
func (b *Baseline) use(f finding.Finding) bool {
	id := b.faultOf(f)
	b.counts[id]--
	return b.counts[id] >= 0
}

// StaleEntries reports the entries that [Baseline.Subtract] has not used up, if their files lie
// under the paths that were checked. The path "-" is the input stream.
func (b *Baseline) StaleEntries(paths []string) []finding.Finding {
	var findings []finding.Finding
	for id, left := range b.counts {
		if left <= 0 || !slices.ContainsFunc(paths, func(checked string) bool { return b.covers(checked, id.File) }) {
			continue
		}
		stale := Stale.New("the entry for %s is stale: it accepts %s more than the check has", id, finding.Count(left, "finding"))
		findings = append(findings, stale.WithHint("remove it or lower its count, or write the baseline again").At(b.places[id]))
	}
	return finding.Sorted(findings)
}

// covers reports whether checking a path checks the file of an entry.
func (b *Baseline) covers(checked, file string) bool {
	if checked == "-" || file == finding.Stdin {
		return checked == "-" && file == finding.Stdin
	}
	top, _ := filepath.Abs(checked)
	below, err := filepath.Rel(top, filepath.Join(b.dir, file))
	return file != "" && err == nil && filepath.IsLocal(below)
}

// String describes the fault for a message.
func (f fault) String() string {
	words := []string{f.Rule}
	if f.Subject != "" {
		words = append(words, fmt.Sprintf("about %q", f.Subject))
	}
	if f.Kind != "" {
		words = append(words, fmt.Sprintf("of %s %q", f.Kind, f.Name))
	}
	return strings.Join(append(words, "in", f.File), " ")
}

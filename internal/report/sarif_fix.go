package report

import (
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/krmpipe/krmpipe/internal/secrets"
	"github.com/krmpipe/krmpipe/internal/stage"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// The parts of SARIF that describe a fix.
type (
	sarifFix struct {
		Description sarifText     `json:"description"`
		Changes     []sarifChange `json:"artifactChanges"`
	}
	sarifChange struct {
		Artifact     sarifArtifact      `json:"artifactLocation"`
		Replacements []sarifReplacement `json:"replacements"`
	}
	sarifArtifact struct {
		URI string `json:"uri"`
	}
	sarifReplacement struct {
		Deleted  sarifRegion `json:"deletedRegion"`
		Inserted sarifText   `json:"insertedContent"`
	}
	sarifRegion struct {
		StartLine   int `json:"startLine"`
		StartColumn int `json:"startColumn"`
		EndLine     int `json:"endLine"`
		EndColumn   int `json:"endColumn"`
	}
)

func artifactOf(file string) sarifArtifact { return sarifArtifact{(&url.URL{Path: file}).String()} }

// sarifFixes returns a finding's fix as replacements of text. There is none if that text may be secret.
func (r Report) sarifFixes(f finding.Finding, index func() *secrets.Index) []sarifFix {
	if r.Preview == nil || !f.Fix.Applicable() {
		return nil
	}
	fix := sarifFix{Description: sarifText{"The repair that krmpipe fix makes."}}
	if !f.Fix.Safe {
		fix.Description.Text = "The guess that krmpipe fix --unsafe makes."
	}
	for _, change := range r.Preview(f.Fix) {
		replacements := replacementsOf(change, index())
		if replacements == nil {
			return nil
		}
		fix.Changes = append(fix.Changes, sarifChange{artifactOf(change.Path), replacements})
	}
	if fix.Changes == nil {
		return nil
	}
	return []sarifFix{fix}
}

func replacementsOf(change stage.Change, index *secrets.Index) []sarifReplacement {
	after, err := document.Parse(change.Path, change.New)
	if err != nil || !utf8.Valid(change.Old) {
		return nil
	}
	old, secret := strings.TrimPrefix(string(change.Old), "\ufeff"), secretLines(after, index)
	var replacements []sarifReplacement
	shift := 0 // how far lines have moved in the replacements so far
	for _, edit := range udiff.Lines(old, string(after.Source())) {
		var region sarifRegion
		region.StartLine, region.StartColumn = positionAfter(old[:edit.Start])
		region.EndLine, region.EndColumn = positionAfter(old[:edit.End])
		line := region.StartLine + shift
		for range strings.Lines(edit.New) {
			if secret[line] {
				return nil
			}
			line++
		}
		shift += strings.Count(edit.New, "\n") - (region.EndLine - region.StartLine)
		replacements = append(replacements, sarifReplacement{region, sarifText{edit.New}})
	}
	return replacements
}

// positionAfter returns the line and column, from 1, of what follows text.
func positionAfter(text string) (line, column int) {
	return strings.Count(text, "\n") + 1, utf8.RuneCountInString(text[strings.LastIndexByte(text, '\n')+1:]) + 1
}

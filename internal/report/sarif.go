package report

import (
	"cmp"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/internal/secrets"
	"github.com/krmpipe/krmpipe/internal/version"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// The parts of SARIF 2.1.0 that are written.
type (
	sarifLog struct {
		Schema  string     `json:"$schema"`
		Version string     `json:"version"`
		Runs    []sarifRun `json:"runs"`
	}
	sarifRun struct {
		Tool struct {
			Driver struct {
				Name    string      `json:"name"`
				Version string      `json:"version"`
				Rules   []sarifRule `json:"rules"`
			} `json:"driver"`
		} `json:"tool"`
		ColumnKind string        `json:"columnKind"`
		Results    []sarifResult `json:"results"`
	}
	sarifRule struct {
		ID          string    `json:"id"`
		Description sarifText `json:"shortDescription"`
	}
	sarifText struct {
		Text string `json:"text"`
	}
	sarifResult struct {
		RuleID       string            `json:"ruleId"`
		Level        string            `json:"level"`
		Message      sarifText         `json:"message"`
		Locations    []sarifLocation   `json:"locations,omitempty"`
		Fingerprints map[string]string `json:"partialFingerprints"`
		Fixes        []sarifFix        `json:"fixes,omitempty"`
	}
	sarifLocation struct {
		Physical struct {
			Artifact sarifArtifact `json:"artifactLocation"`
			Region   struct {
				Line   int `json:"startLine"`
				Column int `json:"startColumn,omitempty"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

func (r Report) writeSARIF(w io.Writer) error {
	run := sarifRun{ColumnKind: "unicodeCodePoints", Results: []sarifResult{}}
	driver := &run.Tool.Driver
	driver.Name, driver.Version, driver.Rules = "krmpipe", version.Version, []sarifRule{}
	findings := r.listed()
	index := sync.OnceValue(func() *secrets.Index { return secrets.Find(r.Around()) })
	for i, fingerprint := range fingerprints(findings) {
		f := findings[i]
		if !slices.ContainsFunc(driver.Rules, func(rule sarifRule) bool { return rule.ID == f.Rule }) {
			driver.Rules = append(driver.Rules, sarifRule{f.Rule, sarifText{cmp.Or(r.summary(f.Rule), f.Rule)}})
		}
		result := sarifResult{
			RuleID:       f.Rule,
			Level:        [...]string{"error", "warning", "note"}[f.Severity.Rank()],
			Message:      sarifText{sarifLiteral(withHint(f))},
			Fingerprints: map[string]string{"krmpipe/v1": fingerprint},
			Fixes:        r.sarifFixes(f, index),
		}
		if f.File != "" {
			var at sarifLocation
			at.Physical.Artifact = artifactOf(f.File)
			at.Physical.Region.Line, at.Physical.Region.Column = max(f.Line, 1), f.Column
			result.Locations = []sarifLocation{at}
		}
		run.Results = append(run.Results, result)
	}
	return encodeJSON(w, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []sarifRun{run}})
}

// sarifLiteral keeps a viewer from taking `[text](address)` for a link, or `{0}` for a placeholder.
func sarifLiteral(text string) string {
	return strings.NewReplacer("](", `\](`, "{", "{{", "}", "}}").Replace(text)
}

func (r Report) summary(rule string) string {
	if i := slices.IndexFunc(r.Rules, func(known finding.Rule) bool { return known.ID == rule }); i >= 0 {
		return r.Rules[i].Summary
	}
	return ""
}

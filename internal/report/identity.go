package report

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"sync"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// An identity names a finding by what stays the same when lines move and messages are reworded.
type identity struct {
	Rule  string `json:"rule"`
	File  string `json:"file"`
	Kind  string `json:"kind,omitempty"`
	Name  string `json:"name,omitempty"`
	Field string `json:"field,omitempty"`
}

var listIndex = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[\d+\]`) })

func identityOf(f finding.Finding) identity {
	id := identity{Rule: f.Rule, File: f.File, Field: listIndex().ReplaceAllString(f.Field, "[]")}
	if f.Resource != nil {
		id.Kind, id.Name = f.Resource.Kind, f.Resource.Name
	}
	return id
}

// fingerprints returns, for each finding, a hash that no other has.
func fingerprints(findings []finding.Finding) []string {
	seen := map[identity]int{}
	prints := make([]string, len(findings))
	for i, f := range findings {
		id := identityOf(f)
		seen[id]++
		prints[i] = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %d", id, seen[id])))[:32]
	}
	return prints
}

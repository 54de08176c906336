package report

import (
	"slices"
	"testing"

	"github.com/krmpipe/krmpipe/internal/secrets"
	"github.com/krmpipe/krmpipe/internal/stage"
)

func TestReplacementsCoverTheChangedLinesAndNoSecret(t *testing.T) {
	const secret = "secretGenerator:\n- literals: [a=hunter]\n"
	for _, c := range []struct {
		old, updated string
		want         []sarifReplacement
	}{
		{"a: 1\nb: 2\nc: é", "a: 3\nb: 2\nc: 4", []sarifReplacement{{sarifRegion{1, 1, 2, 1}, sarifText{"a: 3\n"}}, {sarifRegion{3, 1, 3, 5}, sarifText{"c: 4"}}}},
		{secret + "a: 1\n", secret, []sarifReplacement{{sarifRegion{3, 1, 4, 1}, sarifText{""}}}},
		{"secretGenerator: []\n", "a: 1\n" + secret, nil},
	} {
		got := replacementsOf(stage.Change{Path: "a.yaml", Old: []byte(c.old), New: []byte(c.updated)}, secrets.Find(nil))
		if !slices.Equal(got, c.want) {
			t.Errorf("%q to %q gives %+v", c.old, c.updated, got)
		}
	}
}

package applysetters

import (
	"slices"
	"strings"
	"testing"
)

func FuzzPattern(f *testing.F) {
	f.Add("${a}-${b}", "p-redis-bucket", "p|redis-bucket")
	f.Add("${image}:${tag}", "host:5000/web:1", "host:5000/web|")
	f.Add("${a}${b}${a}", "xyx", "${b}|é")
	f.Add("aa${ a }aa", "aaa", "a")
	f.Add("${a", "", "")
	f.Fuzz(func(t *testing.T, source, text, joined string) {
		p, err := parsePattern(source)
		if err != nil {
			return
		}
		p.splits(text, anything, func(values []string) bool {
			if got := p.expand(values); got != text {
				t.Fatalf("%q splits %q into %q, which expands to %q", source, text, values, got)
			}
			return true
		})

		want := make([]string, len(p.names))
		copy(want, strings.Split(joined, "|"))
		found := false
		finished := p.splits(p.expand(want), anything, func(values []string) bool {
			found = slices.Equal(values, want)
			return !found
		})
		if finished && !found {
			t.Fatalf("%q is not among the splits of %q by %q", want, p.expand(want), source)
		}
	})
}

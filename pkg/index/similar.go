package index

import (
	"hash/maphash"
	"iter"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// similarNames finds the names that are close to one, without comparing it with each. Two names
// that are one slip apart become equal when at most one letter is dropped from each.
type similarNames struct {
	seed  maphash.Seed
	names map[uint64][]string
}

func newSimilarNames(entries []Entry) similarNames {
	s := similarNames{maphash.MakeSeed(), map[uint64][]string{}}
	seen := map[string]bool{}
	for _, e := range entries {
		for _, name := range [...]string{e.Name, e.WrittenName()} {
			if seen[name] {
				continue
			}
			seen[name] = true
			for key := range s.keys(name) {
				s.names[key] = append(s.names[key], name)
			}
		}
	}
	return s
}

// keys yields the hashes of a name in lower case, whole and less each one of its letters.
func (s similarNames) keys(name string) iter.Seq[uint64] {
	const longestName = 253
	return func(yield func(uint64) bool) {
		lower := strings.ToLower(name[:min(len(name), longestName)])
		shorter := make([]byte, 0, len(lower))
		for i := range len(lower) {
			shorter = append(append(shorter[:0], lower[:i]...), lower[i+1:]...)
			if !yield(maphash.Bytes(s.seed, shorter)) {
				return
			}
		}
		yield(maphash.String(s.seed, lower))
	}
}

func (s similarNames) to(name string) []string {
	var found []string
	for key := range s.keys(name) {
		names := s.names[key]
		for _, other := range names[:min(len(names), mostEntries)] {
			if !slices.Contains(found, other) && IsSlip(name, other) {
				found = append(found, other)
			}
		}
	}
	return found
}

// commonWords are words of names that are one letter apart, and mean different things.
var commonWords = strings.Fields("api app dev dex dns mdns ftp sftp http https pv pvc rpc grpc ssh ssl sso svc tls mtls")

// IsSlip reports whether a name is likely a misspelling of another, and not the next of a series
// such as peer-1 and peer-2, or db-ro and db-rw.
func IsSlip(name, other string) bool {
	// What counts as near goes by the length of the first word.
	isNear := finding.Nearest(name, []string{other}) != "" || finding.Nearest(other, []string{name}) != "" || isSwappedPair(name, other)
	if !isNear || finding.SameButForDigits(name, other) {
		return false
	}
	isSeparator := func(r rune) bool { return strings.ContainsRune("-_.:/", r) }
	words, otherWords := strings.FieldsFunc(name, isSeparator), strings.FieldsFunc(other, isSeparator)
	switch {
	case strings.Join(words, "") == strings.Join(otherWords, ""):
		return true
	case len(words) != len(otherWords):
		return len(name)-len(other) <= 1 && len(other)-len(name) <= 1
	}
	for i, word := range words {
		if !strings.EqualFold(word, otherWords[i]) && areBothWords(word, otherWords[i]) {
			return false
		}
	}
	return true
}

// areBothWords reports whether two words that differ may each be meant. Any one or two letters may be.
func areBothWords(a, b string) bool {
	return max(len(a), len(b)) <= 2 && !isSwappedPair(a, b) || slices.Contains(commonWords, a) && slices.Contains(commonWords, b)
}

func isSwappedPair(a, b string) bool { return len(a) == 2 && b == a[1:]+a[:1] }

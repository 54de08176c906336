package finding

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// longestWord bounds the quadratic cost of comparing words; Kubernetes names end at 253.
const longestWord = 320

// Nearest returns the candidate that word is most likely a misspelling of, or "".
// Letter case costs nothing, and a tie goes to the earlier candidate.
func Nearest(word string, candidates []string) string {
	if len(word) > longestWord {
		return ""
	}
	lower := strings.ToLower(word)
	best, least := "", min(utf8.RuneCountInString(word)/3, 3)+1
	for _, candidate := range candidates {
		if candidate == word || max(len(candidate)-len(word), len(word)-len(candidate)) >= least {
			continue
		}
		if d := distance(lower, strings.ToLower(candidate)); d < least {
			best, least = candidate, d
		}
	}
	return best
}

// distance is the edit distance, with two swapped neighbours counted as one slip.
func distance(a, b string) int {
	d := levenshtein.ComputeDistance(a, b)
	if d == 2 && len(a) == len(b) {
		i := 0
		for a[i] == b[i] {
			i++
		}
		if a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:] {
			return 1
		}
	}
	return d
}

// SameButForDigits tells a series, such as peer-01 and peer-02, from a misspelling.
func SameButForDigits(a, b string) bool {
	letters := func(word string) string { return strings.Join(strings.FieldsFunc(word, unicode.IsDigit), "") }
	return letters(a) == letters(b)
}

// Suggest gives the hint for an unknown word: the nearest known one, or else all of them.
func Suggest(word string, known []string) string {
	if near := Nearest(word, known); near != "" {
		return fmt.Sprintf("did you mean %q?", near)
	}
	return "use " + Quoted(known, "or")
}

// Quoted lists words for a message, as in `"a", "b" or "c"`. A long list is cut short.
func Quoted(words []string, conjunction string) string {
	const most = 12
	var quoted []string
	for _, word := range words[:min(len(words), most)] {
		quoted = append(quoted, strconv.Quote(word))
	}
	if len(words) > most {
		quoted = append(quoted, fmt.Sprintf("%d more", len(words)-most))
	}
	if len(quoted) < 2 {
		return strings.Join(quoted, "")
	}
	last := len(quoted) - 1
	return strings.Join(quoted[:last], ", ") + " " + conjunction + " " + quoted[last]
}

// Count gives a number with its noun, as in "1 file" and "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Enumerate joins one or more phrases, as in "a, b and c".
func Enumerate(phrases []string) string {
	last := len(phrases) - 1
	if last == 0 {
		return phrases[0]
	}
	return strings.Join(phrases[:last], ", ") + " and " + phrases[last]
}

// Some returns the first few phrases, and in place of two or more others their number.
func Some(phrases []string, few int) []string {
	if len(phrases) <= few+1 {
		return phrases
	}
	return append(phrases[:few:few], fmt.Sprintf("%d more", len(phrases)-few))
}

package change

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// A likeness is what two findings must share to be one fault at two commits. Lines move, so they never count.
type likeness struct {
	rule                       string
	severity                   finding.Severity
	kind, field, subject       string
	file, name, message, quote string
}

var listIndex = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[\d+\]`) })

func likenessOf(f finding.Finding) likeness {
	l := likeness{
		rule: f.Rule, severity: f.Severity, field: listIndex().ReplaceAllString(f.Field, "[]"), subject: f.Subject,
		file: f.File, message: f.Message, quote: strings.TrimSpace(f.Excerpt),
	}
	if f.Resource != nil {
		l.kind, l.name = f.Resource.Kind, f.Resource.Name
	}
	return l
}

// These each forget what one sort of change alters, while the fault stays.
func unchanged(l likeness) likeness { return l }

func reworded(l likeness) likeness {
	l.message, l.quote = "", ""
	return l
}

func moved(l likeness) likeness {
	l.file, l.message = "", ""
	return l
}

func renamed(l likeness) likeness {
	l.name, l.message = "", ""
	return l
}

func regraded(l likeness) likeness {
	l.severity = ""
	return reworded(l)
}

// Subtract returns the findings that were not there before. What was not checked is never taken
// away, and an error that has become a warning is not new.
func Subtract(after, before []finding.Finding) []finding.Finding {
	fresh, used := slices.Clone(after), make([]bool, len(before))
	for _, loosen := range []func(likeness) likeness{unchanged, reworded, moved, renamed, regraded} {
		unused := map[likeness][]int{}
		for i, f := range before {
			if key := loosen(likenessOf(f)); !used[i] {
				unused[key] = append(unused[key], i)
			}
		}
		fresh = slices.DeleteFunc(fresh, func(f finding.Finding) bool {
			key := loosen(likenessOf(f))
			alike, isGap := unused[key], f.Gap.What != "" && f.Severity == finding.Info
			if isGap || len(alike) == 0 || f.Severity.Rank() < before[alike[0]].Severity.Rank() {
				return false
			}
			used[alike[0]], unused[key] = true, alike[1:]
			return true
		})
	}
	return fresh
}

// Known holds the faults that a repository had at an earlier commit.
type Known map[likeness]bool

// NewKnown takes the earlier findings and the present ones. One that is no longer in its file may be in any other.
func NewKnown(before, after []finding.Finding) Known {
	stays := map[likeness]bool{}
	for _, f := range after {
		stays[reworded(likenessOf(f))] = true
	}
	known := Known{}
	for _, f := range before {
		l := likenessOf(f)
		if known[reworded(l)] = true; !stays[reworded(l)] {
			known[moved(l)] = true
		}
	}
	return known
}

// Has reports whether a finding is one of them.
func (k Known) Has(f finding.Finding) bool {
	return k[reworded(likenessOf(f))] || k[moved(likenessOf(f))]
}

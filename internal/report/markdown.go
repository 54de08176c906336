package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// longestMarkdown leaves room for a last line within the 65,536 characters of a comment on GitHub.
const longestMarkdown = 65_000

// A page is Markdown that keeps within the limit.
type page struct{ strings.Builder }

// add writes a block if it fits, and reports whether it does.
func (p *page) add(block string, room int) bool {
	fits := p.Len()+len(block) <= room
	if fits {
		p.WriteString(block)
	}
	return fits
}

// prose returns text that stays text: it makes no markup, link or emoji, and notifies nobody.
func prose(text string) string {
	var out strings.Builder
	for _, r := range finding.Printable(text) {
		if strings.ContainsRune("\\`*_[]<>&|~$!", r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	// A backslash does not keep these from being linked. A word joiner does, and cannot be seen.
	const joiner = "&#8288;"
	return strings.NewReplacer("@", "@"+joiner, "#", "#"+joiner, "://", ":"+joiner+"//", "www.", "www"+joiner+".").Replace(out.String())
}

// fenceFor returns at least some backticks, and more than any run of them in a text.
func fenceFor(text string, least int) string {
	run := 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}

// code returns text as a code span.
func code(text string) string {
	text = finding.Printable(text)
	fence := fenceFor(text, 1)
	if len(fence) > 1 || strings.TrimSpace(text) != text || text == "" {
		text = " " + text + " "
	}
	return fence + text + fence
}

// writeMarkdown writes the gravest findings first. Where there is no room for all of them in full,
// the rest get only their places, and then only a count.
func (r Report) writeMarkdown(w io.Writer) error {
	var p page
	fmt.Fprintf(&p, "### krmpipe: %s\n\n", r.tally())
	for line := range strings.Lines(r.Coverage()) {
		fmt.Fprintf(&p, "%s%s.\n\n", strings.ToUpper(line[:1]), prose(strings.TrimSpace(line[1:])))
	}
	findings := r.listed()
	slices.SortStableFunc(findings, func(a, b finding.Finding) int { return a.Severity.Rank() - b.Severity.Rank() })
	heads, reserved := make([]string, len(findings)), 0
	for i, f := range findings {
		heads[i] = fmt.Sprintf("- **%s** %s", f.Severity, code(f.Rule))
		if f.File != "" {
			heads[i] += " at " + code(fmt.Sprint(f.Position))
		}
		reserved += len(heads[i]) + 1
	}
	for i, f := range findings {
		reserved -= len(heads[i]) + 1
		if !p.add(heads[i]+markdownDetails(f), max(longestMarkdown-reserved, longestMarkdown/2)) && !p.add(heads[i]+"\n", longestMarkdown) {
			fmt.Fprintf(&p, "\nThere is no room for %s.\n", finding.Count(len(findings)-i, "more finding"))
			break
		}
	}
	_, err := io.WriteString(w, p.String()+"\n")
	return err
}

func markdownDetails(f finding.Finding) string {
	text := ": " + prose(f.Message) + "\n"
	if len(f.Builds) > 0 {
		text += "  - In " + prose(someBuilds(f.Builds)) + "\n"
	}
	if f.Hint != "" {
		text += "  - Hint: " + prose(f.Hint) + "\n"
	}
	return text
}

// WriteMarkdown writes the changes for a job's summary or a comment. A diff that there is no room for is only named.
func (c Changes) WriteMarkdown(w io.Writer) error {
	var p page
	all, counts := c.shared()
	fmt.Fprintf(&p, "### krmpipe: %s\n\n", prose(c.tally(counts)))
	for _, note := range c.Notes {
		p.add("Note: "+prose(note)+".\n\n", longestMarkdown/4)
	}
	for i, group := range all {
		const few = 20
		var head strings.Builder
		for _, each := range group.places[:min(len(group.places), few)] {
			fmt.Fprintf(&head, "- **%s** %s (%s)\n", group.verb, code(each.object), prose(finding.Enumerate(finding.Some(each.units, few))))
		}
		if more := len(group.places) - few; more > 0 {
			fmt.Fprintf(&head, "- and %s\n", finding.Count(more, "more object"))
		}
		// One large diff must leave room for the others.
		room := min(p.Len()+longestMarkdown/4, longestMarkdown*3/4)
		if !p.add(head.String()+"\n"+markdownDiff(group.lines), room) &&
			!p.add(fmt.Sprintf("%s\nThere is no room for this diff of %s.\n\n", &head, finding.Count(len(group.lines), "line")), longestMarkdown) {
			fmt.Fprintf(&p, "There is no room for %s.\n", finding.Count(len(all)-i, "more change"))
			break
		}
	}
	_, err := io.WriteString(w, p.String())
	return err
}

func markdownDiff(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	var text strings.Builder
	for _, line := range lines {
		text.WriteString(line[:1] + harmless(line[1:], line[0] == ' ') + "\n")
	}
	fence := fenceFor(text.String(), 3)
	return fence + "diff\n" + text.String() + fence + "\n\n"
}

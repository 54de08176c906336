// Package manual reads the Markdown in which rules are explained. A rule's section starts
// with `### rule-id`. Its example is a `diff` or `yaml` block for each file, whose first
// line is `# path`: the removed lines are the fault, and the added lines the repair. A
// `text` block holds the output, and an `sh` block the command, if the section needs its own.
package manual

import (
	"strings"
)

// Section returns the text under a rule's heading, or "".
func Section(markdown, rule string) string {
	_, text, found := strings.Cut(markdown, "\n### "+rule+"\n")
	if !found {
		return ""
	}
	var section strings.Builder
	fenced := false
	for line := range strings.Lines(text) {
		if fenced = fenced != strings.HasPrefix(line, "```"); !fenced && strings.HasPrefix(line, "##") {
			break
		}
		section.WriteString(line)
	}
	return strings.TrimSpace(section.String()) + "\n"
}

// An Example is what a rule's section shows. Files are keyed by path.
type Example struct {
	Broken, Repaired map[string]string
	Output           string
	// Command is "" unless the section gives one.
	Command string
}

// ExampleIn collects the blocks of a section.
func ExampleIn(section string) Example {
	e := Example{Broken: map[string]string{}, Repaired: map[string]string{}}
	parts := strings.Split("\n"+section, "\n```")
	for i := 1; i < len(parts); i += 2 {
		language, body, _ := strings.Cut(parts[i]+"\n", "\n")
		first, _, _ := strings.Cut(body, "\n")
		_, name, _ := strings.Cut(first, "# ")
		// JSON has no comments, so the line that names such a file is no part of it.
		if file, isJSON := strings.CutPrefix(first, " // "); isJSON {
			name, body = file, strings.TrimPrefix(body, first+"\n")
		}
		switch language {
		case "text":
			e.Output += body
		case "sh":
			e.Command = strings.TrimSpace(body)
		case "yaml":
			e.Broken[name], e.Repaired[name] = body, body
		case "diff":
			broken, repaired := Sides(body)
			// A file that only one side has is not there on the other.
			if broken != "" {
				e.Broken[name] += broken
			}
			if repaired != "" {
				e.Repaired[name] += repaired
			}
		}
	}
	return e
}

// Sides returns the two texts of a diff in which each line starts with -, + or a space.
func Sides(diff string) (minus, plus string) {
	for line := range strings.Lines(diff) {
		text := line[min(1, len(line)-1):]
		if line[0] != '+' {
			minus += text
		}
		if line[0] != '-' {
			plus += text
		}
	}
	return minus, plus
}

// FirstSentence returns the sentence that follows a README's title.
func FirstSentence(readme string) string {
	_, body, _ := strings.Cut(readme, "\n")
	words := strings.Fields(body)
	for i, word := range words {
		if strings.HasSuffix(word, ".") {
			return strings.Join(words[:i+1], " ")
		}
	}
	return strings.Join(words, " ")
}

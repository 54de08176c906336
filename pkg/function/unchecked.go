package function

import "github.com/krmpipe/krmpipe/pkg/finding"

// Unchecked starts a finding for something that is left out. what and name are those of its [finding.Gap].
func Unchecked(what, name, format string, args ...any) finding.Finding {
	f := NotChecked.New(format, args...)
	f.Gap = finding.Gap{What: what, Name: name}
	return f
}

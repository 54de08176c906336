package finding

import "testing"

func TestNearest(t *testing.T) {
	known := []string{"namespace", "name", "member", "service-account-name", "id"}
	for word, want := range map[string]string{
		"namspace": "namespace", "anme": "name", "membr": "member", "NAME": "name", "ID": "id",
		"servie-account-name": "service-account-name", "ip": "", "region": "", "name": "",
	} {
		if got := Nearest(word, known); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
}

func TestSortedKeepsTheGravestOfRepeats(t *testing.T) {
	at := func(severity Severity, line int) Finding {
		return Rule{ID: "r", Severity: severity}.New("m").At(Position{File: "a", Line: line})
	}
	got := Sorted([]Finding{at(Warning, 10), at(Warning, 9), at(Error, 10)})
	if len(got) != 2 || got[0].Line != 9 || got[1].Severity != Error {
		t.Errorf("got %v", got)
	}
}

func TestTextCannotForgeLinesOrColours(t *testing.T) {
	f := Rule{ID: "r", Severity: Error}.New("%s", "a\n::error::\x1b[31mé").WithHint("b\rc").At(Position{File: "x.yaml", Line: 1, Column: 2})
	if got, want := f.Text(), "x.yaml:1:2: error: a\\n::error::\\x1b[31mé [r]\n  hint: b\\rc\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

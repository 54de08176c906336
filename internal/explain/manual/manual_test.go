package manual

import "testing"

func TestDescriptionIsFirstSentence(t *testing.T) {
	got := FirstSentence("# name\n\nFills metadata.name,\nand `more`. It also does this.\n")
	if want := "Fills metadata.name, and `more`."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

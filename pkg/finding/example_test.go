package finding_test

import (
	"fmt"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

func Example() {
	rule := finding.Rule{ID: "colour-unknown", Severity: finding.Error, Summary: "A colour is not in the palette."}
	f := rule.New("there is no colour %q", "gren").
		WithHint("%s", finding.Suggest("gren", []string{"red", "green"})).
		At(finding.Position{File: "app.yaml", Line: 7, Column: 11})
	fmt.Print(f.Text())
	// Output:
	// app.yaml:7:11: error: there is no colour "gren" [colour-unknown]
	//   hint: did you mean "green"?
}

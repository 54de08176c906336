package functiontest_test

import (
	"fmt"
	"testing"

	validatenamespace "github.com/krmpipe/krmpipe/functions/validate-namespace"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function/functiontest"
)

// A function's test is one line. It runs each testdata/*.txtar, and -update writes what they expect.
func ExampleCases() {
	testCases := func(t *testing.T) { functiontest.Cases(t, validatenamespace.Function) }
	_ = testCases // in a test file this is func TestCases
}

func ExampleText() {
	rule := finding.Rule{ID: "owner-missing", Severity: finding.Warning}
	fmt.Print(functiontest.Text([]finding.Finding{rule.New("nobody owns this").WithHint("add a label")}))
	// Output:
	// warning: nobody owns this [owner-missing]
	//   hint: add a label
}

package setannotations

import (
	"testing"

	"github.com/krmpipe/krmpipe/pkg/function/functiontest"
)

func TestCases(t *testing.T) { functiontest.Cases(t, Function) }

package applyreplacements

import (
	"testing"

	"github.com/krmpipe/krmpipe/pkg/function/functiontest"
)

func TestCases(t *testing.T) { functiontest.Cases(t, Function) }

func TestREADME(t *testing.T) { functiontest.Examples(t, Function) }

package checkwaitfor

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/function/functiontest"
)

func TestCases(t *testing.T) { functiontest.Cases(t, Function) }

func TestREADME(t *testing.T) { functiontest.Examples(t, Function) }

func TestCLIUtilsIsNotLinked(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "../../cmd/check-wait-for").Output()
	if err != nil || !strings.Contains(string(out), "/functions/check-wait-for\n") {
		t.Fatalf("list the program's packages: %v\n%s", err, out)
	}
	if strings.Contains(string(out), "sigs.k8s.io/cli-utils") {
		t.Error("the program links cli-utils")
	}
}

package command_test

import (
	"os"

	"github.com/krmpipe/krmpipe/pkg/command"
	"github.com/krmpipe/krmpipe/pkg/function"
)

func ExampleRun() {
	own := &function.Function{Name: "do-nothing", Doc: "Leaves everything as it is.\n", Run: func(*function.Pass) {}}
	command.Run([]*function.Function{own}, []string{"fn", "do-nothing", "--help"}, os.Stdin, os.Stdout, os.Stderr)
	// Output: Leaves everything as it is.
}

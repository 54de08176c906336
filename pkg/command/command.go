// Package command is the krmpipe command, for a program that builds its own functions into it.
package command

import (
	"io"
	"slices"

	"github.com/krmpipe/krmpipe/functions"
	"github.com/krmpipe/krmpipe/internal/cli"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// Run runs the command, and returns its exit status. The own functions join the built-in ones:
// a Kptfile's step runs one in-process by its bare name, and `check` runs those that are validators.
func Run(own []*function.Function, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	return cli.Run(slices.Concat(own, functions.All()), args, stdin, stdout, stderr)
}

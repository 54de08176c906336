// Package quiet keeps the interpreter from printing while the program starts.
//
// go.starlark.net reserves 4 GB of addresses then. Under `ulimit -v` it does without them, and
// logs a line that would open the output of every command. Go initializes packages that are
// ready in the order of their paths, so this one, which needs no more than log, comes first.
package quiet

import (
	"io"
	"log"
)

var usual io.Writer

func init() {
	usual = log.Writer()
	log.SetOutput(io.Discard)
}

// End gives the log its writer back. Call it from the init of a package that imports the interpreter.
func End() {
	if log.Writer() == io.Discard {
		log.SetOutput(usual)
	}
}

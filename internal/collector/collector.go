// Package collector keeps the garbage collector from running while a program starts. The
// libraries for custom resources allocate enough then to set it off, before main can tune it.
// Import it for its effect: it needs little, and so is initialised before them.
package collector

import (
	"os"
	"runtime/debug"
)

func init() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(200) // the first collection then waits for 8 MiB
	}
}

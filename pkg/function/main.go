package function

import (
	"os"
	"runtime/debug"
)

// Main is the whole of a function's main. It does not return.
func Main(f *Function) {
	TuneCollector()
	os.Exit(Serve(f, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// ballast counts as heap, but is never touched and so takes no memory.
var ballast []byte //nolint:unused // its size is its use

// TuneCollector suits the garbage collector to a short run, in which either nearly all that is
// allocated stays in use, or very little does. Both make frequent collections a waste, so each
// waits for 160 MiB plus three times what is in use. GOGC or GOMEMLIMIT in the environment turn this off.
func TuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(200)
		ballast = make([]byte, 80<<20)
	}
}

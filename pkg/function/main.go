package function

import (
	"os"
	"runtime"
	"runtime/debug"
)

// Main is the whole of a function's main. It does not return.
func Main(f *Function) {
	TuneCollector()
	os.Exit(Serve(f, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// TuneCollector suits the garbage collector to a short run, in which nearly all that is
// allocated stays in use: the first collection waits until the heap is large. GOGC and
// GOMEMLIMIT in the environment override it.
func TuneCollector() {
	const firstCollection = 160 << 20
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	percent, limit := debug.SetGCPercent(-1), debug.SetMemoryLimit(firstCollection)
	runtime.AddCleanup(new([64]byte), func(struct{}) {
		debug.SetGCPercent(percent)
		debug.SetMemoryLimit(limit)
	}, struct{}{})
}

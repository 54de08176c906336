package function

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Main is the whole of a function's main. It does not return.
func Main(f *Function) {
	TuneCollector()
	os.Exit(Serve(f, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// TuneCollector suits the garbage collector to a short run, in which either nearly all that is
// allocated stays in use, or very little does. Both make frequent collections a waste, so each
// waits for 160 MiB plus three times what is in use. Past 360 MiB, where memory starts to count in a
// CI job, it waits for 1.5 times what is in use. GOGC or GOMEMLIMIT in the environment turn this off.
func TuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(percentFor(0))
		go followHeap()
	}
}

// percentFor returns the GOGC for so many bytes in use. Go waits for at least 4 MiB times GOGC/100.
func percentFor(live uint64) int {
	const slack, ample, least = 160 << 20, 360 << 20, 4 << 20
	if live < least {
		return 100 * slack / least
	}
	goal := max(min(3*live+slack, ample), live*3/2)
	return int(100 * (goal - live) / live)
}

// followHeap sets GOGC anew after each collection. A ballast would do without that, but to
// allocate one sets off a collection, which takes a sixth of a small run.
func followHeap() {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	var last uint64
	for range time.Tick(20 * time.Millisecond) {
		metrics.Read(sample)
		if live := sample[0].Value.Uint64(); live != last {
			debug.SetGCPercent(percentFor(live))
			last = live
		}
	}
}

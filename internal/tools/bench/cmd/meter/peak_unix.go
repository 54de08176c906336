//go:build unix

package main

import (
	"os"
	"runtime"
	"syscall"
)

// peak returns the largest resident set, in bytes, of a finished process or
// of any one descendant that it waited for.
func peak(state *os.ProcessState) int64 {
	usage, ok := state.SysUsage().(*syscall.Rusage)
	if !ok {
		return 0
	}
	maxRSS := int64(usage.Maxrss) //nolint:unconvert // It is an int32 on 32-bit systems.
	if runtime.GOOS == "darwin" {
		return maxRSS
	}
	return maxRSS * 1024
}

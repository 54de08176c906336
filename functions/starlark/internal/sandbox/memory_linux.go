//go:build !race

package sandbox

import "syscall"

// refuseMemoryPast has the kernel stop a single step that asks for too much.
func refuseMemoryPast(bytes int) {
	// It fails only if the limit is lower already.
	_ = syscall.Setrlimit(syscall.RLIMIT_DATA, &syscall.Rlimit{Cur: uint64(bytes), Max: uint64(bytes)})
}

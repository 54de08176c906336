package function

import (
	"runtime"
	"runtime/debug"
	"syscall"
)

// useHugePages asks the kernel for huge pages under the heap's next bytes. Where it gives those
// only on request, page faults otherwise take a fifth of a run. Go has no call for that, so a block
// is allocated, marked and freed, and the heap grows into it. Nothing touches it until then.
func useHugePages(bytes int) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	_ = syscall.Madvise(make([]byte, bytes), syscall.MADV_HUGEPAGE) // a kernel without them is only slower
	runtime.GC()
}

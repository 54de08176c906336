//go:build !linux || race

package sandbox

// refuseMemoryPast leaves memory to the watch. Other kernels have no such limit on mapped
// memory, and the race detector maps far more than it uses.
func refuseMemoryPast(int) {}

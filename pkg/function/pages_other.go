//go:build !linux

package function

func useHugePages(int) {}

//go:build !unix

package main

import "os"

// peak returns 0: here the state of a finished process does not tell its memory.
func peak(*os.ProcessState) int64 { return 0 }

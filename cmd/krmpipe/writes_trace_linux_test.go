package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
	"unsafe"
)

// A tripwire is asked before each system call on a journal or a staged file. The call reads as
// "open NAME", "write NAME", "fsync NAME", "rename NAME" or "unlink NAME", and the process stands still until
// the answer, which is a signal to send it or 0.
type tripwire func(call string) syscall.Signal

// tripAt returns a tripwire that acts at the nth call, from 1, of that verb on a staged file.
func tripAt(verb string, n int, act func() syscall.Signal) tripwire {
	return func(call string) syscall.Signal {
		if strings.HasPrefix(call, verb) && strings.HasSuffix(call, ".staged") {
			if n--; n == 0 {
				return act()
			}
		}
		return 0
	}
}

func sending(signal syscall.Signal) func() syscall.Signal {
	return func() syscall.Signal { return signal }
}

// trace runs krmpipe under ptrace, so that a fault comes at an exact point with no hook in the product.
func (s *site) trace(wire tripwire) ending {
	s.t.Helper()
	// Only the thread that started a process may trace it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd, log := s.command(".")
	cmd.Env = append(cmd.Environ(), "GOMAXPROCS=1") // files are then written in order
	// With a group of its own, its threads can be waited for apart from the children of other tests.
	cmd.SysProcAttr.Ptrace, cmd.SysProcAttr.Setpgid = true, true
	if err := cmd.Start(); errors.Is(err, syscall.EPERM) {
		s.t.Skip("ptrace is not allowed here:", err)
	} else {
		s.must(err)
	}
	defer func() { _ = cmd.Process.Release() }()
	pid := cmd.Process.Pid
	var status syscall.WaitStatus
	_, err := syscall.Wait4(pid, &status, syscall.WALL, nil)
	s.must(err)
	const exitKill = 0x100000
	s.must(syscall.PtraceSetOptions(pid, syscall.PTRACE_O_TRACECLONE|syscall.PTRACE_O_TRACESYSGOOD|exitKill))
	s.must(syscall.PtraceSyscall(pid, 0))
	// After a signal the calling thread is held, while the others have time to take note of it.
	held, until := 0, time.Time{}
	for {
		flags := syscall.WALL
		if held != 0 && time.Now().After(until) {
			_, held = syscall.PtraceSyscall(held, 0), 0
		} else if held != 0 {
			flags |= syscall.WNOHANG
		}
		thread, err := syscall.Wait4(-pid, &status, flags, nil)
		if thread == 0 || errors.Is(err, syscall.EINTR) {
			time.Sleep(time.Millisecond)
			continue
		}
		s.must(err)
		if !status.Stopped() {
			if thread == pid {
				return ending{status.ExitStatus(), log()}
			}
			continue
		}
		pass := status.StopSignal()
		if pass == syscall.SIGTRAP|0x80 {
			if call := stagingCall(thread); call != "" {
				if signal := wire(call); signal != 0 {
					s.must(syscall.Kill(pid, signal))
					held, until = thread, time.Now().Add(300*time.Millisecond)
					continue
				}
			}
		}
		if pass&^0x80 == syscall.SIGTRAP || pass == syscall.SIGSTOP {
			pass = 0
		}
		_ = syscall.PtraceSyscall(thread, int(pass)) // the thread may have been killed meanwhile
	}
}

// stagingCall describes the call that a thread is entering, if it is on a journal or a staged file.
func stagingCall(thread int) string {
	const getSyscallInfo, entering = 0x420e, 1
	var info struct {
		op     uint8
		_      [23]byte
		number uint64
		args   [6]uint64
	}
	_, _, errno := syscall.Syscall6(syscall.SYS_PTRACE, getSyscallInfo, uintptr(thread), unsafe.Sizeof(info), uintptr(unsafe.Pointer(&info)), 0, 0)
	verb := map[uint64]string{
		syscall.SYS_OPENAT: "open", syscall.SYS_WRITE: "write", syscall.SYS_RENAMEAT: "rename", syscall.SYS_UNLINKAT: "unlink",
		syscall.SYS_FSYNC: "fsync",
	}[info.number]
	if errno != 0 || info.op != entering || verb == "" {
		return ""
	}
	var name string
	if verb == "write" || verb == "fsync" {
		name, _ = os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", thread, info.args[0]))
	} else {
		text := make([]byte, 512)
		_, _ = syscall.PtracePeekData(thread, uintptr(info.args[1]), text) // the name may end near the end of its page
		text, _, _ = bytes.Cut(text, []byte{0})
		name = string(text)
	}
	if name = filepath.Base(name); !strings.HasPrefix(name, ".krmpipe-") {
		return ""
	}
	return verb + " " + name
}

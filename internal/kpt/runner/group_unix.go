//go:build unix

package runner

import (
	"os/exec"
	"syscall"
)

// isolate gives the command a process group, and returns what kills that.
func isolate(cmd *exec.Cmd) (kill func() error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}

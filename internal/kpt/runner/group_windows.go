package runner

import (
	"os/exec"
	"strconv"
)

// isolate returns what kills the command and its children, if it still runs.
func isolate(cmd *exec.Cmd) (kill func() error) {
	return func() error {
		if cmd.ProcessState != nil {
			return nil
		}
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
}

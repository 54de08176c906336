// Package sandbox runs a script in a second process of the running program.
//
// One step of Starlark can take gigabytes or hours, as list(range(1 << 30)) does, and Go can
// neither stop a goroutine nor recover from a lack of memory. A process can be measured and ended.
package sandbox

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"os"
	"os/exec"
	"time"

	"github.com/krmpipe/krmpipe/functions/starlark/internal/wire"
)

// variable tells a process that it is the sandbox.
const variable = "KRMPIPE_STARLARK_SANDBOX"

// Run answers a request, which it asks for while the process starts. The error is no fault of the script.
func Run(ctx context.Context, request func() wire.Request) (wire.Response, error) {
	program, err := os.Executable()
	if err != nil {
		return wire.Response{}, fmt.Errorf("find the running program: %w", err)
	}
	running, kill := context.WithCancel(ctx)
	defer kill()
	var output bytes.Buffer
	cmd := exec.CommandContext(running, program)
	cmd.Env, cmd.Stdout = []string{variable + "=1", "TZ=UTC"}, &output
	input, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return wire.Response{}, fmt.Errorf("start a process for the script: %w", err)
	}
	asked := request()
	// The process watches its own limits, so that it can tell the line. This is for one that cannot.
	defer time.AfterFunc(asked.Limits.Time+2*grace, kill).Stop()
	_ = asked.Write(input) // if the process is gone, it gives no answer
	_ = input.Close()
	ended := cmd.Wait()

	var response wire.Response
	switch {
	case ctx.Err() != nil:
		return response, context.Cause(ctx)
	case ended == nil:
		err := gob.NewDecoder(&output).Decode(&response)
		return response, err
	case running.Err() != nil:
		return overLimit(tooSlow(asked.Limits)), nil
	}
	// Go ends a process that is refused memory or stack.
	return overLimit(tooLarge(asked.Limits)), nil
}

func overLimit(cause error) wire.Response {
	return wire.Response{Fault: &wire.Fault{Cause: wire.OverLimit, Message: cause.Error()}}
}

func tooSlow(limits wire.Limits) error {
	return fmt.Errorf("runs for longer than its limit of %s", limits.Time.Round(time.Second/10))
}

func tooLarge(limits wire.Limits) error {
	return fmt.Errorf("needs more memory than its limit of %d MiB", limits.Memory>>20)
}

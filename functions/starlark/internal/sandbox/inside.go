package sandbox

import (
	"context"
	"encoding/gob"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/krmpipe/krmpipe/functions/starlark/internal/quiet"
	"github.com/krmpipe/krmpipe/functions/starlark/internal/script"
	"github.com/krmpipe/krmpipe/functions/starlark/internal/wire"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// grace is how long a script has to stop at its next step, once it is past a limit.
const grace = time.Second

// The sandbox starts here and not in a main, so that any program which links the function has it.
func init() {
	quiet.End()
	if os.Getenv(variable) == "" {
		return
	}
	function.TuneCollector()
	request, err := wire.ReadRequest(os.Stdin)
	if err != nil || gob.NewEncoder(os.Stdout).Encode(watched(request)) != nil {
		os.Exit(1)
	}
	os.Exit(0)
}

// watched runs a script until it ends or passes a limit.
func watched(request wire.Request) wire.Response {
	limits := request.Limits
	debug.SetMemoryLimit(int64(limits.Memory)) // so that garbage does not count
	debug.SetMaxStack(limits.Memory)
	refuseMemoryPast(2 * limits.Memory)

	ctx, stop := context.WithCancelCause(context.Background())
	defer stop(nil)
	answer := make(chan wire.Response, 1)
	go func() { answer <- script.Run(ctx, request) }()
	deadline, tick := time.After(limits.Time), time.Tick(5*time.Millisecond)
	var patience <-chan time.Time
	for {
		select {
		case response := <-answer:
			return response
		case <-patience:
			return overLimit(context.Cause(ctx))
		case <-deadline:
			stop(tooSlow(limits))
		case <-tick:
			used := memoryInUse()
			if used > limits.Memory*3/2 {
				return overLimit(tooLarge(limits))
			} else if used > limits.Memory*9/8 {
				stop(tooLarge(limits))
			}
		}
		if ctx.Err() != nil && patience == nil {
			patience = time.After(grace)
		}
	}
}

func memoryInUse() int {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return int(samples[0].Value.Uint64() - samples[1].Value.Uint64())
}

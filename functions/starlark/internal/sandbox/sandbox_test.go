package sandbox

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/krmpipe/krmpipe/functions/starlark/internal/wire"
)

func asking(source string, limit time.Duration) func() wire.Request {
	return func() wire.Request {
		var items, config wire.Buffer
		items.Close(items.Open(wire.List))
		config.Close(config.Open(wire.Map))
		return wire.Request{Source: source, Items: wire.Value(items), Config: wire.Value(config), Limits: wire.Limits{Time: limit, Memory: 256 << 20}}
	}
}

func TestLimits(t *testing.T) {
	for name, test := range map[string]struct {
		source string
		time   time.Duration
		want   string
	}{
		"a loop":                {"while True: pass", time.Second / 10, "longer than its limit of 100ms"},
		"one endless step":      {"max(range(1 << 62))", time.Second / 10, "longer than its limit"},
		"a string that doubles": {"s = 'x'\nwhile True: s += s", time.Minute, "more memory than its limit of 256 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			response, err := Run(t.Context(), asking(test.source, test.time))
			if err != nil || response.Fault == nil || response.Fault.Cause != wire.OverLimit || !strings.Contains(response.Fault.Message, test.want) {
				t.Errorf("got %+v and the error %v, want %q", response.Fault, err, test.want)
			}
		})
	}
}

func TestAnInterruptIsNoFaultOfTheScript(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Second/10)
	defer cancel()
	if _, err := Run(ctx, asking("while True: pass", time.Hour)); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got the error %v", err)
	}
}

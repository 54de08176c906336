package cli

import (
	"bytes"
	"io"
	"testing"
	"testing/synctest"
	"time"

	"github.com/krmpipe/krmpipe/internal/kpt/pipeline"
)

func TestProgressWaitsASecondAndLeavesNoTrace(t *testing.T) {
	const line = "\r\x1b[K... 1s, 1 of 3 packages: slow in sh"
	for took, want := range map[time.Duration]string{900 * time.Millisecond: "", 1100 * time.Millisecond: line + "\r\x1b[K"} {
		synctest.Test(t, func(t *testing.T) {
			p := showProgress(io.Discard)
			p.expect(3)
			p.started(&pipeline.Step{Package: "a", Image: "quick"})()
			p.finished()
			p.started(&pipeline.Step{Package: "shop", Image: "example.com/slow:v1"})
			var terminal bytes.Buffer
			stopped := make(chan struct{})
			time.AfterFunc(took, func() { close(stopped) })
			p.print(&terminal, 36, stopped)
			if got := terminal.String(); got != want {
				t.Errorf("after %v it has printed %q, want %q", took, got, want)
			}
		})
	}
}

package cli

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/krmpipe/krmpipe/internal/kpt/pipeline"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// progress keeps one line of a terminal up to date, once a run has taken a second.
type progress struct {
	// stop erases the line. It may be called more than once.
	stop func()

	mu             sync.Mutex
	packages, done int
	running        map[*pipeline.Step]time.Time
}

// showProgress shows nothing unless w is a terminal that can erase a line.
func showProgress(w io.Writer) *progress {
	p := &progress{running: map[*pipeline.Step]time.Time{}, stop: func() {}}
	if !isTerminal(w) || os.Getenv("TERM") == "dumb" {
		return p
	}
	width, _, _ := term.GetSize(int(w.(*os.File).Fd()))
	stopped := make(chan struct{})
	var printer sync.WaitGroup
	printer.Go(func() { p.print(w, width, stopped) })
	p.stop = sync.OnceFunc(func() {
		close(stopped)
		printer.Wait()
	})
	return p
}

// print draws the line until stopped is closed. A width of 0 is unknown.
func (p *progress) print(w io.Writer, width int, stopped <-chan struct{}) {
	const erase, usualWidth = "\r\x1b[K", 80
	if width < 2 {
		width = usualWidth
	}
	start := time.Now()
	for wait := time.Second; ; wait = time.Second / 4 {
		select {
		case <-stopped:
			if wait < time.Second {
				fmt.Fprint(w, erase)
			}
			return
		case <-time.After(wait):
			// A line that wraps could not be erased.
			fmt.Fprintf(w, "%s%.*s", erase, width-1, finding.Printable(p.line(time.Since(start))))
		}
	}
}

// line names the step that has run for longest.
func (p *progress) line(elapsed time.Duration) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	text := elapsed.Truncate(time.Second).String()
	if p.packages > 1 {
		text += fmt.Sprintf(", %d of %d packages", p.done, p.packages)
	}
	var oldest *pipeline.Step
	for step, since := range p.running {
		if oldest == nil || since.Before(p.running[oldest]) {
			oldest = step
		}
	}
	if oldest != nil {
		text += fmt.Sprintf(": %s in %s", oldest, oldest.Package)
	}
	return "... " + text
}

func (p *progress) locked(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
}

// expect says how many packages there are, and finished that one more is done.
func (p *progress) expect(packages int) { p.locked(func() { p.packages = packages }) }

func (p *progress) finished() { p.locked(func() { p.done++ }) }

// started is [pipeline.Options.Started].
func (p *progress) started(step *pipeline.Step) (ended func()) {
	p.locked(func() { p.running[step] = time.Now() })
	return func() { p.locked(func() { delete(p.running, step) }) }
}

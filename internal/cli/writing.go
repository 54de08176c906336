package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/krmpipe/krmpipe/internal/report"
	"github.com/krmpipe/krmpipe/internal/stage"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// writing holds the flags of a command that changes files.
type writing struct {
	cmd         *cobra.Command
	check, diff bool
	// elsewhere is set if the result goes to another place than the files that were read.
	elsewhere bool
	// around returns the files that tell what a diff must hide.
	around func() []*document.File
	area   *stage.Area
}

func (w *writing) addFlags(cmd *cobra.Command) {
	w.cmd = cmd
	cmd.Flags().BoolVar(&w.check, "check", false, "write nothing, and fail if a file would change")
	cmd.Flags().BoolVar(&w.diff, "diff", false, "write nothing, and print what would change")
}

// open takes the folder for this run. If nothing is to be written, it only makes sure that no
// killed run left the files half old and half new. Call the result when done.
func (w *writing) open(ctx context.Context, dir string) (release func(), err error) {
	tell := func(line string) { fmt.Fprintln(w.cmd.ErrOrStderr(), finding.Printable(line)) }
	if w.check || w.diff || w.elsewhere {
		where, err := stage.Unfinished(ctx, dir, tell)
		if where != "" {
			err = fmt.Errorf("a write in %s is unfinished; run krmpipe %s without --check and --diff to settle it", finding.Printable(where), w.cmd.Name())
		}
		return func() {}, err
	}
	if w.area, err = stage.Open(ctx, dir, tell); err != nil {
		return nil, err
	}
	return w.area.Close, nil
}

// deliver writes or shows the changes, and returns the findings of --check.
func (w *writing) deliver(ctx context.Context, a *app, changes []stage.Change) ([]finding.Finding, error) {
	if w.area != nil {
		if err := w.area.Write(ctx, changes); err != nil {
			return nil, err
		}
		if err := context.Cause(ctx); err != nil {
			return nil, fmt.Errorf("%w; the write was completed first, and %s changed", err, finding.Count(len(changes), "file"))
		}
		fmt.Fprintf(a.stderr, "%s changed\n", finding.Count(len(changes), "file"))
		return nil, nil
	}
	var findings []finding.Finding
	for _, change := range changes {
		if w.check {
			findings = append(findings, report.Outdated(change, w.cmd.Name()))
		}
	}
	if w.diff {
		if err := report.Diff(a.stdout, changes, w.around()); err != nil {
			return nil, err
		}
	}
	fmt.Fprintf(a.stderr, "%s would change\n", finding.Count(len(changes), "file"))
	return findings, nil
}

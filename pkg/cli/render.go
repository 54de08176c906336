package cli

import (
	"bufio"
	"context"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/pipeline"
	"github.com/krmpipe/krmpipe/pkg/tree"
)

type renderCommand struct {
	*app
	reporting
	writing
	resultsDir string
}

func (a *app) renderCommand() *cobra.Command {
	c := &renderCommand{app: a}
	cmd := &cobra.Command{
		Use:   "render [DIR]",
		Short: "Run the pipelines of a kpt package in place",
		Long: `Run the pipelines of a kpt package and its subpackages, as kpt fn render does.

Only the bytes of changed values are rewritten. After an error, no file is.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return c.run(ctx, orHere(args)[0])
		},
	}
	c.reporting.addFlags(cmd)
	c.writing.addFlags(cmd)
	cmd.Flags().StringVar(&c.resultsDir, "results-dir", "", "write kpt's results.yaml into `DIR`")
	return cmd
}

func (c *renderCommand) run(ctx context.Context, dir string) error {
	if err := c.prepare(c.app, c.diff); err != nil {
		return err
	}
	release, err := c.open(ctx, dir)
	if err != nil {
		return err
	}
	defer release()
	root, err := tree.ReadPackage(dir)
	if err != nil {
		return err
	}
	result, err := pipeline.Render(ctx, root, pipeline.Options{Builtins: c.functions})
	if err != nil {
		return err
	}
	c.printRuns(result)
	if c.resultsDir != "" {
		if err := writeFile(filepath.Join(c.resultsDir, "results.yaml"), result.ResultList()); err != nil {
			return err
		}
	}
	if finding.Failed(result.Findings) {
		fmt.Fprintln(c.stderr, "no file changed")
		return c.finish(c.app, result.Findings)
	}
	changes, err := result.Changes()
	if err != nil {
		return err
	}
	drift, err := c.deliver(ctx, c.app, changes)
	if err != nil {
		return err
	}
	return c.finish(c.app, append(result.Findings, drift...))
}

func (c *renderCommand) printRuns(result *pipeline.Result) {
	log := bufio.NewWriter(c.stderr)
	for _, run := range result.Runs {
		verdict, summary := "ok  ", ""
		if finding.Failed(run.Findings) {
			verdict = "FAIL"
		} else if run.Summary != "" {
			summary = ": " + run.Summary
		}
		fmt.Fprintln(log, verdict, finding.Printable(run.Package+": "+run.Describe()+summary))
	}
	_ = log.Flush() // there is nowhere to report a broken stderr
}

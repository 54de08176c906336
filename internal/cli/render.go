package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	applysetters "github.com/krmpipe/krmpipe/functions/apply-setters"
	"github.com/krmpipe/krmpipe/internal/kpt/pipeline"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

type renderCommand struct {
	running
	set []string
}

func (a *app) renderCommand() *cobra.Command {
	c := &renderCommand{running: running{app: a}}
	cmd := &cobra.Command{
		Use:   "render [DIR...]",
		Short: "Run the pipelines of kpt packages in place",
		Long: `Run the pipelines of kpt packages and their subpackages, as kpt fn render does.
A folder with no Kptfile stands for the packages below it. Packages run in parallel.

krmpipe's own functions run in-process. Other images run in docker, podman or
nerdctl, as KRM_FN_RUNTIME says. Only the bytes of changed values are rewritten.
After an error, no file of that package is.`,
		Example: `  krmpipe render
  krmpipe render --check packages/
  krmpipe render shop --set env=prod --output shop-prod`,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return c.run(ctx, orHere(args))
		},
	}
	c.addFlags(cmd)
	cmd.Flags().BoolVar(&c.runner.AllowExec, "allow-exec", false, "run the programs that exec: steps name")
	cmd.Flags().StringArrayVar(&c.set, "set", nil, "write a setter's `NAME=VALUE` into the package's configuration first; may be repeated")
	return cmd
}

func (c *renderCommand) run(ctx context.Context, dirs []string) error {
	values, err := parsePairs(c.set, "--set")
	if err != nil {
		return err
	}
	folder := dirs[0]
	if len(dirs) > 1 {
		folder = commonFolder(dirs)
	}
	release, err := c.begin(ctx, folder, false)
	if err != nil {
		return err
	}
	defer release()
	shown := showProgress(c.stderr)
	defer shown.stop()
	packages, faults, err := tree.ReadPackages(dirs)
	if err != nil {
		return err
	}
	if err := give(packages, values); err != nil {
		return err
	}
	options, err := c.options(folder, shown)
	if err != nil {
		return err
	}
	shown.expect(len(packages))
	results, err := pipeline.RenderAll(ctx, packages, options, shown.finished)
	if err == nil {
		err = checkGiven(results, values)
	}
	if err != nil {
		return err
	}
	shown.stop()
	c.printLog(results)
	all := pipeline.Join(tree.Name(folder), results)
	all.Findings = append(all.Findings, faults...)
	return c.conclude(ctx, all, packages...)
}

func (c *renderCommand) printLog(results []*pipeline.Result) {
	log, rendered := bufio.NewWriter(c.stderr), 0
	for _, result := range results {
		printRuns(log, result)
		if !finding.Failed(result.Findings) {
			printNotGiven(log, result)
			rendered++
		}
	}
	if len(results) > 1 {
		fmt.Fprintf(log, "%d of %d packages rendered\n", rendered, len(results))
	}
	_ = log.Flush() // there is nowhere to report a broken stderr
}

func printNotGiven(log io.Writer, result *pipeline.Result) {
	if names := applysetters.NotGiven(result.Resources); len(names) > 0 {
		fmt.Fprintln(log, finding.Printable(fmt.Sprintf("%s: no value is given for %s, so the fields keep theirs", result.Dir(), finding.Quoted(names, "and"))))
	}
}

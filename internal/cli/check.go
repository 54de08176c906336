package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/krmpipe/krmpipe/internal/check"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

type checkCommand struct {
	*app
	reporting
	baselining
	options check.Options
	config  string
}

func (a *app) checkCommand() *cobra.Command {
	c := &checkCommand{app: a, options: check.Options{Functions: a.functions, Rules: a.rules().IDs()}}
	cmd := &cobra.Command{
		Use:   "check [PATH...|-]",
		Short: "Report every finding in packages, kustomizations and manifests",
		Long: `Find the kpt packages, kustomizations and plain manifests under the paths, render
or build each in memory, and run every validator on the result. With -, check
the output of helm template or kustomize build.

Nothing is changed or fetched, and nothing is run unasked.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return c.run(ctx, orHere(args))
		},
	}
	c.reporting.addFlags(cmd)
	c.baselining.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar((*string)(&c.failOn), "fail-on", string(finding.Error), "the least `SEVERITY` that fails: error, warning or info")
	flags.StringVar(&c.config, "config", "", "the configuration `FILE` (default: the nearest "+check.ConfigName+")")
	flags.BoolVar(&c.options.Runner.AllowExec, "allow-exec", false, "run the programs that Kptfiles name")
	flags.BoolVar(&c.options.Runner.AllowImages, "allow-images", false, "run the images that Kptfiles name and that are not built in")
	return cmd
}

func (c *checkCommand) run(ctx context.Context, paths []string) (err error) {
	if c.failOn.Rank() < 0 {
		return fmt.Errorf("there is no severity %q; use error, warning or info", c.failOn)
	}
	if err := c.prepare(c.app, false); err != nil {
		return err
	}
	if err := c.readBaseline(paths); err != nil {
		return err
	}
	if i := slices.Index(paths, "-"); i >= 0 {
		paths = slices.Delete(paths, i, i+1)
		if c.options.Stream, err = document.ReadStream(check.Stdin, c.stdin); err != nil {
			return err
		}
	}
	var faults []finding.Finding
	c.options.Config, faults = check.ReadConfig(cmp.Or(c.config, check.FindConfig(commonFolder(orHere(paths)))), c.options.Rules)
	if finding.Failed(faults) {
		defer func() { c.status = statusTrouble }()
		return c.finish(c.app, faults)
	}
	result, err := check.Run(ctx, paths, c.options)
	if err != nil {
		return err
	}
	fmt.Fprintf(c.stderr, "checked %s, %s and %s\n",
		finding.Count(result.Packages, "kpt package"), finding.Count(result.Kustomizations, "kustomization"), finding.Count(result.Files, "plain file"))
	findings, err := c.applyBaseline(c.app, slices.Concat(result.Findings, faults))
	if err != nil {
		return err
	}
	return c.finish(c.app, findings)
}

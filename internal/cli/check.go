package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/krmpipe/krmpipe/internal/check"
	"github.com/krmpipe/krmpipe/internal/fix"
	"github.com/krmpipe/krmpipe/internal/report"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/internal/secrets"
	"github.com/krmpipe/krmpipe/internal/stage"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

type checkCommand struct {
	*app
	reporting
	baselining
	configuring
	options check.Options
}

func (a *app) checkCommand() *cobra.Command {
	c := &checkCommand{app: a, options: check.Options{Functions: a.functions}}
	cmd := &cobra.Command{
		Use:   "check [PATH...|-]",
		Short: "Report every finding in packages, kustomizations and manifests",
		Long: `Find what Flux, Argo CD, kpt, kustomize or kubectl would apply from the paths,
build each set of objects in memory, and run every validator on it. With -,
check the output of helm template or kustomize build.

Nothing is changed or fetched, and nothing is run unasked.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return c.run(ctx, orHere(args))
		},
	}
	c.reporting.addFlags(cmd)
	c.baselining.addFlags(cmd)
	c.configuring.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar((*string)(&c.failOn), "fail-on", string(finding.Error), "the least `SEVERITY` that fails: error, warning or info")
	flags.BoolVar(&c.options.Runner.AllowExec, "allow-exec", false, "run the programs that Kptfiles name")
	flags.BoolVar(&c.options.Runner.AllowImages, "allow-images", false, "run the images that Kptfiles name and that are not built in")
	return cmd
}

func (c *checkCommand) run(ctx context.Context, paths []string) error {
	if c.failOn.Rank() < 0 {
		return fmt.Errorf("there is no severity %q; use error, warning or info", c.failOn)
	}
	if err := c.prepare(c.app, false); err != nil {
		return err
	}
	onDisk := slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return name == "-" })
	w, err := c.openWorkspace(c.app, onDisk)
	if err != nil {
		return err
	}
	if finding.Failed(w.faults) {
		defer func() { c.status = statusTrouble }()
		return c.finish(c.app, w.faults)
	}
	if err := c.readBaseline(paths, w.config.Baseline); err != nil {
		return err
	}
	if len(onDisk) < len(paths) {
		if c.options.Stream, err = document.ReadStream(finding.Stdin, c.stdin); err != nil {
			return err
		}
	}
	c.options.Config = w.config
	result, err := check.Run(ctx, w.repository, c.options)
	if err != nil {
		return err
	}
	if len(result.Units) == 0 && !finding.Failed(result.Findings) {
		return nothingToCheck(onDisk, result.Findings)
	}
	c.checked, c.sources = countUnits(result.Units), sourcesOf(w.repository, result.Units)
	secrets.Conceal(result.Findings, c.sources.Around)
	findings, err := c.applyBaseline(c.app, slices.Concat(result.Findings, w.faults))
	if err != nil {
		return err
	}
	return c.finish(c.app, w.config.Apply(findings)) // the user's severities hold for stale entries too
}

// sourcesOf gives a report the files of the units that were checked.
func sourcesOf(r *repository.Repository, checked []*units.Unit) report.Sources {
	return report.Sources{
		Preview: func(repair *finding.Fix) []stage.Change { return fix.Preview(r, repair) },
		Around: sync.OnceValue(func() []*document.File {
			var names []string
			for _, u := range checked {
				names = append(names, u.Files...)
			}
			return secrets.Around(r, names)
		}),
	}
}

// nothingToCheck is the error of paths that hold no unit, which is a mistake in a CI job and no pass.
func nothingToCheck(paths []string, passedOver []finding.Finding) error {
	errs := []error{fmt.Errorf("there is no package, kustomization or manifest to check in %s", finding.Quoted(paths, "or"))}
	for _, f := range passedOver[:min(len(passedOver), 3)] {
		errs = append(errs, fmt.Errorf("%s: %s; %s", f.File, f.Message, f.Hint))
	}
	return errors.Join(errs...)
}

func countUnits(all []*units.Unit) []report.Count {
	var counts []report.Count
	for _, u := range all {
		i := slices.IndexFunc(counts, func(c report.Count) bool { return c.What == u.Sort })
		if i < 0 {
			i, counts = len(counts), append(counts, report.Count{What: u.Sort})
		}
		counts[i].Number++
	}
	return counts
}

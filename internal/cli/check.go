package cli

import (
	"cmp"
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
	finder
	baselining
	since string
}

func (a *app) checkCommand() *cobra.Command {
	c := &checkCommand{finder: a.newFinder()}
	cmd := &cobra.Command{
		Use:   "check [PATH...|-]",
		Short: "Report every finding in packages, kustomizations and manifests",
		Long: `Find what Flux, Argo CD, kpt, kustomize or kubectl would apply from the paths,
build each set of objects in memory, and run every validator on it. With -,
check the output of helm template or kustomize build.

With --since, check only what has changed, and report only what is new. That
includes changes that the API server refuses, and data that would be deleted.

Nothing is changed, and nothing is fetched or run unasked.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("since") && (c.since == "" || slices.Contains(args, "-")) {
				return errors.New("--since needs a branch, a tag or a commit, and cannot check the input stream")
			}
			return c.execute(cmd, args, c.run)
		},
	}
	c.reporting.addFlags(cmd)
	c.baselining.addFlags(cmd)
	c.finder.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&c.since, "since", "", "check only what has changed since the merge base with the commit `REF`")
	cmd.MarkFlagsMutuallyExclusive("since", "write-baseline")
	flags.StringVar((*string)(&c.failOn), "fail-on", string(finding.Error), "the least `SEVERITY` that fails: error, warning or info")
	return cmd
}

func (c *checkCommand) run(ctx context.Context, paths []string) error {
	if c.failOn.Rank() < 0 {
		return fmt.Errorf("there is no severity %q; use error, warning or info", c.failOn)
	}
	onDisk := slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return name == "-" })
	w, err := c.open(onDisk, false)
	if w == nil {
		return err
	}
	if err := c.readBaseline(paths, w.config.Baseline); err != nil {
		return err
	}
	if len(onDisk) < len(paths) {
		if c.options.Stream, err = document.ReadStream(finding.Stdin, c.stdin); err != nil {
			return err
		}
	}
	result, err := c.check(ctx, w.repository)
	if err != nil {
		return err
	}
	if len(result.Units) == 0 && c.since == "" && !finding.Failed(result.Findings) {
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

func (c *checkCommand) check(ctx context.Context, r *repository.Repository) (*check.Result, error) {
	if c.since == "" {
		return check.Run(ctx, r, c.options)
	}
	past, err := r.Since(c.since)
	if err != nil {
		return nil, err
	}
	result, err := check.Since(ctx, past, r, c.options)
	c.comparison = comparisonWith(c.since, past)
	// The baseline's other entries are not stale, but merely old.
	c.covered = nil
	return result, cmp.Or(past.Close(), err)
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

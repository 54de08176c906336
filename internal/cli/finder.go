package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/krmpipe/krmpipe/internal/check"
	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/report"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/internal/secrets"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// finder is what check, build and diff share: the flags that say how units are found and built.
type finder struct {
	*app
	reporting
	configuring
	options      check.Options
	allowNetwork bool
}

func (a *app) newFinder() finder {
	return finder{app: a, options: check.Options{Functions: a.functions}}
}

func (f *finder) addFlags(cmd *cobra.Command) {
	f.configuring.addFlags(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.options.Runner.AllowExec, "allow-exec", false, "run the programs that Kptfiles and kustomizations name, and helm")
	flags.BoolVar(&f.options.Runner.AllowImages, "allow-images", false, "run the images that they name and that are not built in")
	flags.BoolVar(&f.allowNetwork, "allow-network", false, "fetch remote bases and charts")
}

// execute runs a command's work until a signal comes, and then removes what it has fetched.
func (f *finder) execute(cmd *cobra.Command, args []string, run func(context.Context, []string) error) (err error) {
	ctx, stop := interruptible(cmd.Context())
	defer stop()
	if f.allowNetwork {
		if f.options.Fetcher, err = kustomize.NewFetcher(); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, f.options.Fetcher.Close()) }()
	}
	return run(ctx, orHere(args))
}

// open returns the workspace of some paths, or nil if the command cannot go on. It has then
// reported why, or returns an error.
func (f *finder) open(paths []string, stdoutTaken bool) (*workspace, error) {
	if err := f.prepare(f.app, stdoutTaken); err != nil {
		return nil, err
	}
	w, err := f.openWorkspace(f.app, paths)
	if err != nil {
		return nil, err
	}
	if finding.Failed(w.faults) {
		defer func() { f.status = statusTrouble }()
		return nil, f.finish(f.app, w.faults)
	}
	f.options.Config = w.config
	return w, nil
}

// reportObstacles tells what keeps some units from being built in full, if anything does.
func (f *finder) reportObstacles(w *workspace, built []*units.Unit, findings []finding.Finding) error {
	if len(findings) == 0 {
		return nil
	}
	secrets.Conceal(findings, sourcesOf(w.repository, built).Around)
	return f.finish(f.app, findings)
}

func comparisonWith(revision string, past *repository.Past) *report.Comparison {
	return &report.Comparison{Since: revision, Commit: past.Commit, ChangedFiles: len(past.Changed)}
}

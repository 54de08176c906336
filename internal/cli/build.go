package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/krmpipe/krmpipe/internal/preview"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

type buildCommand struct {
	finder
	only            []string
	allowIncomplete bool
}

func (a *app) buildCommand() *cobra.Command {
	c := &buildCommand{finder: a.newFinder()}
	cmd := &cobra.Command{
		Use:   "build [PATH...]",
		Short: "Print what would be applied",
		Long: `Print the objects of the kpt packages, kustomizations, Flux Kustomizations, Argo CD
Applications and plain manifests at the paths, as their applier would send them.
The output is ready for kubectl apply -f -, and holds the values of Secrets.

Nothing is printed if any of them cannot be built, or only in part.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.execute(cmd, args, c.run)
		},
	}
	c.addFlags(cmd)
	cmd.Flags().StringArrayVar(&c.only, "unit", nil, "print only the unit that the Source comments call `NAME`; may be repeated")
	cmd.Flags().BoolVar(&c.allowIncomplete, "allow-incomplete", false, "print a build that lacks a remote base, a chart or a function that was not run")
	return cmd
}

func (c *buildCommand) run(ctx context.Context, paths []string) error {
	w, err := c.open(paths, true)
	if w == nil {
		return err
	}
	built, err := preview.BuildUnits(ctx, w.repository, c.options, c.only)
	if err != nil {
		return err
	} else if len(built.Units) == 0 {
		return fmt.Errorf("there is no package, kustomization or manifest to build in %s", finding.Quoted(paths, "or"))
	}
	c.listUnchecked = true
	if err := c.reportObstacles(w, built.Units, built.Findings); err != nil || c.status != 0 {
		return err
	}
	if len(built.Incomplete) > 0 && !c.allowIncomplete {
		return errors.New("nothing is printed, since the build of " + finding.Quoted(built.Incomplete, "and") + " is incomplete; --allow-incomplete prints the rest")
	}
	if len(built.Conflicts) > 0 {
		fmt.Fprintf(c.stderr, "warning: the output has %s in more than one version, such as %s; name one path, or choose with --unit\n",
			finding.Count(len(built.Conflicts), "object"), finding.Printable(built.Conflicts[0]))
	}
	_, err = c.stdout.Write(built.Stream)
	return err
}

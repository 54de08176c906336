package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/krmpipe/krmpipe/internal/preview"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

type diffCommand struct {
	finder
	since, format string
}

var diffFormats = []string{"text", "markdown"}

func (a *app) diffCommand() *cobra.Command {
	c := &diffCommand{finder: a.newFinder()}
	cmd := &cobra.Command{
		Use:   "diff --since REF [PATH...]",
		Short: "Show how what would be applied differs from a commit's",
		Long: `Build what the changes since a commit reach, as it was and as it is, and show the
difference by unit and object. The values of Secrets are hidden, and a change
that several units share is shown once.

The exit status is 0 whether or not anything differs, and 1 if a unit cannot be built.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.execute(cmd, args, c.run)
		},
	}
	c.addFlags(cmd)
	c.addUncheckedFlag(cmd)
	cmd.Flags().StringVar(&c.since, "since", "", "compare with the merge base of HEAD and the commit `REF`")
	cmd.Flags().StringVar(&c.format, "format", diffFormats[0], "the `FORMAT`: text or markdown")
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(diffFormats, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (c *diffCommand) run(ctx context.Context, paths []string) error {
	if c.since == "" {
		return errors.New("diff needs --since with a branch, a tag or a commit, such as origin/main or HEAD")
	} else if !slices.Contains(diffFormats, c.format) {
		return fmt.Errorf("there is no format %q for a diff; %s", c.format, finding.Suggest(c.format, diffFormats))
	}
	w, err := c.open(paths, true)
	if w == nil {
		return err
	}
	past, err := w.repository.Since(c.since)
	if err != nil {
		return err
	}
	diff, err := preview.DiffUnits(ctx, past, w.repository, c.options)
	if err := cmp.Or(past.Close(), err); err != nil {
		return err
	}
	diff.Comparison, diff.Colour = comparisonWith(c.since, past), takesColour(c.stdout)
	write := diff.WriteText
	if c.format == "markdown" {
		write = diff.WriteMarkdown
	}
	return errors.Join(write(c.stdout), c.reportObstacles(w, diff.Units, diff.Findings))
}

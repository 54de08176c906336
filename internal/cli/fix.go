package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/krmpipe/krmpipe/internal/fix"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

type fixCommand struct {
	*app
	reporting
	writing
}

func (a *app) fixCommand() *cobra.Command {
	c := &fixCommand{app: a}
	cmd := &cobra.Command{
		Use:   "fix [PATH...]",
		Short: "Modernise kustomizations, with every build proved unchanged",
		Long: `Repair bare strings under patches, and rewrite deprecated fields, in every
kustomization under the paths. Comments and all other lines stay.

Each kustomization, and each overlay that uses it, is built in memory before and
after. A field whose rewrite would change a build stays, and is reported.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return c.run(ctx, orHere(args))
		},
	}
	c.reporting.addFlags(cmd)
	c.writing.addFlags(cmd)
	return cmd
}

func orHere(paths []string) []string {
	if len(paths) == 0 {
		return []string{"."}
	}
	return paths
}

func (c *fixCommand) run(ctx context.Context, paths []string) error {
	if err := c.prepare(c.app, c.diff); err != nil {
		return err
	}
	// All files change as one, under a lock and a journal in this folder.
	folder := commonFolder(paths)
	if len(paths) > 1 && folder == filepath.Dir(folder) {
		return fmt.Errorf("the paths share no folder but %s; fix each by itself", folder)
	}
	release, err := c.open(ctx, folder)
	if err != nil {
		return err
	}
	defer release()
	r, err := repository.Open(paths)
	if err != nil {
		return err
	}
	result, err := fix.Run(ctx, r)
	if err != nil {
		return err
	}
	fmt.Fprintf(c.stderr, "%s to rewrite in %s\n", finding.Count(result.Rewritten, "field"), finding.Count(result.Found, "kustomization"))
	drift, err := c.deliver(ctx, c.app, result.Changes)
	if err != nil {
		return err
	}
	return c.finish(c.app, append(result.Findings, drift...))
}

// commonFolder returns the innermost folder that holds all the paths.
func commonFolder(paths []string) string {
	common, _ := filepath.Abs(paths[0])
	for _, name := range paths {
		name, _ = filepath.Abs(name)
		for ; common != filepath.Dir(common); common = filepath.Dir(common) {
			below, err := filepath.Rel(common, name)
			if info, statErr := os.Stat(common); err == nil && filepath.IsLocal(below) && statErr == nil && info.IsDir() {
				break
			}
		}
	}
	return common
}

package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/krmpipe/krmpipe/internal/check"
	"github.com/krmpipe/krmpipe/internal/fix"
	"github.com/krmpipe/krmpipe/internal/secrets"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

type fixCommand struct {
	*app
	reporting
	writing
	configuring
	unsafe bool
}

func (a *app) fixCommand() *cobra.Command {
	c := &fixCommand{app: a}
	cmd := &cobra.Command{
		Use:   "fix [PATH...]",
		Short: "Apply the safe repairs, and modernise kustomizations",
		Long: `Repair the findings under the paths that have a single right repair, and rewrite
the deprecated fields of kustomizations. Comments and all other lines stay.

A repair is kept only if a further check shows its finding gone and no new one.
A rewrite is kept only if the kustomization, and each overlay that uses it,
builds to the same output. What is not kept is reported.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return c.run(ctx, orHere(args))
		},
	}
	c.reporting.addFlags(cmd)
	c.writing.addFlags(cmd)
	c.configuring.addFlags(cmd)
	cmd.Flags().BoolVar(&c.unsafe, "unsafe", false, "also apply the repairs that are guesses")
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
	w, err := c.openWorkspace(c.app, paths)
	if err != nil {
		return err
	}
	if finding.Failed(w.faults) {
		defer func() { c.status = statusTrouble }()
		return c.finish(c.app, w.faults)
	}
	result, err := fix.Run(ctx, w.repository, fix.Options{Options: check.Options{Functions: c.functions, Config: w.config}, Unsafe: c.unsafe})
	if err != nil {
		return err
	}
	c.announce(result)
	c.around = sync.OnceValue(func() []*document.File { return secrets.Around(w.repository, w.repository.List().Files) })
	secrets.Conceal(result.Findings, c.around)
	drift, err := c.deliver(ctx, c.app, result.Changes)
	if err != nil {
		return err
	}
	return c.finish(c.app, slices.Concat(result.Findings, w.faults, drift))
}

// announce says what is to change, and what --unsafe would add.
func (c *fixCommand) announce(result *fix.Result) {
	for _, f := range result.Repaired {
		fmt.Fprintln(c.stderr, "repair", finding.Printable(fmt.Sprintf("%s: %s [%s]", f.Position, f.Message, f.Rule)))
	}
	fmt.Fprintf(c.stderr, "%s to rewrite in %s\n", finding.Count(result.Rewritten, "field"), finding.Count(result.Kustomizations, "kustomization"))
	if result.Guesses > 0 {
		fmt.Fprintf(c.stderr, "--unsafe would guess at the repair of %s\n", finding.Count(result.Guesses, "more finding"))
	}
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

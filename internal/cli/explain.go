package cli

import (
	"fmt"
	"runtime"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/krmpipe/krmpipe/internal/explain"
	"github.com/krmpipe/krmpipe/internal/version"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

func (a *app) rules() explain.List { return explain.All(a.functions) }

func (a *app) explainCommand() *cobra.Command {
	all := a.rules()
	return &cobra.Command{
		Use:       "explain [RULE]",
		Short:     "Show a rule's cause, example and repair, or list the rules",
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: all.IDs(),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
				for _, rule := range all {
					fmt.Fprintf(table, "%s\t%s\t%s\n", rule.ID, rule.Severity, rule.Summary)
				}
				return table.Flush()
			}
			i := slices.Index(all.IDs(), args[0])
			if near := finding.Nearest(args[0], all.IDs()); i < 0 && near != "" {
				return fmt.Errorf("there is no rule %q; did you mean %q?", args[0], near)
			} else if i < 0 {
				return fmt.Errorf("there is no rule %q; krmpipe explain lists them", args[0])
			}
			_, err := fmt.Fprintf(a.stdout, "%s (%s): %s\n\n%s", all[i].ID, all[i].Severity, all[i].Summary, all[i].Section())
			return err
		},
	}
}

func (a *app) versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		Run: func(*cobra.Command, []string) {
			fmt.Fprintf(a.stdout, "krmpipe %s %s/%s\n", version.Version, runtime.GOOS, runtime.GOARCH)
		},
	}
}

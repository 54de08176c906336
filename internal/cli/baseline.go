package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/krmpipe/krmpipe/internal/report"
	"github.com/krmpipe/krmpipe/internal/stage"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// baselining holds the flags that accept known findings.
type baselining struct {
	baseline, writeBaseline string
	accepted                *report.Baseline
	// covered holds the paths of the check, as the user gave them.
	covered []string
}

func (b *baselining) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&b.baseline, "baseline", "", "report only the findings that are not in `FILE`")
	cmd.Flags().StringVar(&b.writeBaseline, "write-baseline", "", "accept the present findings, and write them to `FILE`")
	cmd.MarkFlagsMutuallyExclusive("baseline", "write-baseline")
}

// readBaseline opens the baseline, if there is one, before any work is done on the paths.
// configured is the one that counts unless a flag names another.
func (b *baselining) readBaseline(paths []string, configured string) (err error) {
	b.covered = slices.Clone(paths)
	if b.baseline == "" && b.writeBaseline == "" {
		b.baseline = configured
	}
	if b.baseline != "" {
		b.accepted, err = report.ReadBaseline(b.baseline)
	}
	return err
}

// applyBaseline writes the baseline if asked to, and returns the findings beyond it and its stale entries.
func (b *baselining) applyBaseline(a *app, findings []finding.Finding) ([]finding.Finding, error) {
	if b.writeBaseline != "" {
		b.accepted = report.NewBaseline(b.writeBaseline, findings)
		if err := stage.Replace(b.writeBaseline, b.accepted.Bytes()); err != nil {
			return nil, err
		}
	}
	if b.accepted == nil {
		return findings, nil
	}
	all := len(findings)
	findings = b.accepted.Subtract(findings)
	fmt.Fprintf(a.stderr, "%s in the baseline\n", finding.Count(all-len(findings), "finding"))
	if !b.accepted.HasSubjects() {
		fmt.Fprintln(a.stderr, "a version 1 baseline cannot tell two faults in one field apart; write it again with --write-baseline")
	}
	return append(findings, b.accepted.StaleEntries(b.covered)...), nil
}

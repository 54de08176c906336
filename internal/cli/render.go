package cli

import (
	"bufio"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/krmpipe/krmpipe/internal/config"
	"github.com/krmpipe/krmpipe/internal/kpt/pipeline"
	"github.com/krmpipe/krmpipe/internal/kpt/runner"
	"github.com/krmpipe/krmpipe/internal/secrets"
	"github.com/krmpipe/krmpipe/internal/stage"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// The values of --output that name no folder, as in kpt.
const (
	outputList   = "stdout"
	outputStream = "unwrap"
)

type renderCommand struct {
	*app
	reporting
	writing
	runner             runner.Options
	useImages          bool
	prefixes           []string
	output, resultsDir string
}

func (a *app) renderCommand() *cobra.Command {
	c := &renderCommand{app: a, runner: runner.Options{AllowImages: true}}
	cmd := &cobra.Command{
		Use:   "render [DIR]",
		Short: "Run the pipelines of a kpt package in place",
		Long: `Run the pipelines of a kpt package and its subpackages, as kpt fn render does.

krmpipe's own functions run in-process. Other images run in docker, podman or
nerdctl, as KRM_FN_RUNTIME says. Only the bytes of changed values are rewritten.
After an error, no file is.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return c.run(ctx, orHere(args)[0])
		},
	}
	c.reporting.addFlags(cmd)
	c.writing.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&c.output, "output", "o", "", "leave the package as it is, and write to a new `DIR`, to \"stdout\" as a ResourceList, or \"unwrap\" as documents")
	flags.StringVar(&c.resultsDir, "results-dir", "", "write kpt's results.yaml into `DIR`")
	flags.BoolVar(&c.runner.AllowExec, "allow-exec", false, "run the programs that exec: steps name")
	flags.BoolVar(&c.runner.AllowNetwork, "allow-network", false, "give containers the host's network")
	flags.StringVar(&c.runner.Pull, "image-pull-policy", runner.PullPolicies()[0], "pull images: "+strings.Join(runner.PullPolicies(), ", "))
	flags.DurationVar(&c.runner.Timeout, "timeout", runner.DefaultTimeout, "the time that each program or container has")
	flags.BoolVar(&c.useImages, "use-images", false, "run the named images even where a function is built in")
	flags.StringArrayVar(&c.prefixes, "image-prefix", nil, "run the built-in functions in place of their images under `HOST/PATH` too; may be repeated")
	cmd.MarkFlagsMutuallyExclusive("output", "check")
	cmd.MarkFlagsMutuallyExclusive("output", "diff")
	return cmd
}

func (c *renderCommand) run(ctx context.Context, dir string) error {
	policies := runner.PullPolicies()
	policy := slices.IndexFunc(policies, func(name string) bool { return strings.EqualFold(name, c.runner.Pull) })
	if policy < 0 {
		return fmt.Errorf("there is no pull policy %q; %s", c.runner.Pull, finding.Suggest(c.runner.Pull, policies))
	}
	c.runner.Pull = policies[policy]
	if err := c.prepare(c.app, c.diff || c.output == outputList || c.output == outputStream); err != nil {
		return err
	}
	c.elsewhere = c.output != ""
	release, err := c.open(ctx, dir)
	if err != nil {
		return err
	}
	defer release()
	root, err := tree.ReadPackage(dir)
	if err != nil {
		return err
	}
	// Most of the configuration is about checking, so its faults are for check to report.
	configured, _ := config.Read(config.Find(commonFolder([]string{dir})), false, nil, c.rules().IDs())
	known, _, err := configured.Known(nil)
	if err != nil {
		return err
	}
	options := pipeline.Options{Builtins: c.functions, Prefixes: slices.Concat(c.prefixes, configured.ImagePrefixes), Known: known, UseImages: c.useImages, Runner: c.runner, Started: c.progress()}
	result, err := pipeline.Render(ctx, root, options)
	if err != nil {
		return err
	}
	c.printRuns(result)
	c.around = func() []*document.File {
		var files []*document.File
		for _, file := range root.AllFiles() {
			files = append(files, file.Doc)
		}
		return files
	}
	secrets.Conceal(result.Findings, c.around)
	if c.resultsDir != "" {
		if err := stage.Replace(filepath.Join(c.resultsDir, tree.ResultsFile), result.ResultList()); err != nil {
			return err
		}
	}
	drift, err := c.save(ctx, result)
	if err != nil {
		return err
	}
	return c.finish(c.app, append(result.Findings, drift...))
}

func (c *renderCommand) save(ctx context.Context, result *pipeline.Result) (drift []finding.Finding, err error) {
	switch {
	case !result.Saved, c.output != "" && finding.Failed(result.Findings):
		fmt.Fprintln(c.stderr, "no file changed")
	case c.output == outputList:
		_, err = c.stdout.Write(result.List())
	case c.output == outputStream:
		_, err = c.stdout.Write(result.Stream())
	case c.output != "":
		files, err := result.Export()
		if err != nil {
			return nil, err
		}
		return nil, stage.Export(c.output, files)
	default:
		changes, err := result.Changes()
		if err != nil {
			return nil, err
		}
		return c.deliver(ctx, c.app, changes)
	}
	return nil, err
}

// progress returns what tells a terminal, every few seconds, of a step that is still running.
func (c *renderCommand) progress() func(*pipeline.Step) func() {
	if !isTerminal(c.stderr) {
		return nil
	}
	return func(step *pipeline.Step) func() {
		var printer sync.WaitGroup
		start, ended := time.Now(), make(chan struct{})
		printer.Go(func() {
			for wait := time.Second; ; wait = 5 * time.Second {
				select {
				case <-ended:
					return
				case <-time.After(wait):
					fmt.Fprintln(c.stderr, "... ", finding.Printable(step.Package+": "+step.Describe()), "has run for", time.Since(start).Round(time.Second))
				}
			}
		})
		return func() {
			close(ended)
			printer.Wait()
		}
	}
}

func (c *renderCommand) printRuns(result *pipeline.Result) {
	log := bufio.NewWriter(c.stderr)
	for _, run := range result.Runs {
		verdict, summary := "ok  ", ""
		if finding.Failed(run.Findings) {
			verdict = "FAIL"
		} else if run.Unwanted {
			verdict, summary = "skip", ": its `when` does not hold"
		} else if run.Summary != "" {
			summary = ": " + run.Summary
		}
		fmt.Fprintln(log, verdict, finding.Printable(run.Package+": "+run.Describe()+summary))
		for line := range strings.Lines(run.Stderr) {
			fmt.Fprintln(log, "     |", finding.Printable(strings.TrimRight(line, "\r\n")))
		}
	}
	if result.Saved {
		printIdentityChanges(log, result.IdentityChanges())
	}
	_ = log.Flush() // there is nowhere to report a broken stderr
}

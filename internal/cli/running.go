package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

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

// running holds what render and eval share: they run functions on files, and save what comes of it.
type running struct {
	*app
	reporting
	writing
	runner             runner.Options
	useImages          bool
	prefixes           []string
	output, resultsDir string
}

func (c *running) addFlags(cmd *cobra.Command) {
	c.runner.AllowImages = true
	c.reporting.addFlags(cmd)
	c.writing.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&c.output, "output", "o", "", "leave the package as it is, and write to a new `DIR`, to \"stdout\" as a ResourceList, or \"unwrap\" as documents")
	flags.StringVar(&c.resultsDir, "results-dir", "", "write kpt's results.yaml into `DIR`")
	flags.BoolVar(&c.runner.AllowNetwork, "allow-network", false, "give containers the host's network")
	flags.StringVar(&c.runner.Pull, "image-pull-policy", runner.PullPolicies()[0], "pull images: "+strings.Join(runner.PullPolicies(), ", "))
	flags.DurationVar(&c.runner.Timeout, "timeout", runner.DefaultTimeout, "the time that each program or container has")
	flags.BoolVar(&c.useImages, "use-images", false, "run the named images even where a function is built in")
	flags.StringArrayVar(&c.prefixes, "image-prefix", nil, "run the built-in functions in place of their images under `HOST/PATH` too; may be repeated")
	cmd.MarkFlagsMutuallyExclusive("output", "check")
	cmd.MarkFlagsMutuallyExclusive("output", "diff")
}

// begin checks the flags, and takes the folder. stream says that stdin is read, and the result
// goes to stdout. Call release when done.
func (c *running) begin(ctx context.Context, dir string, stream bool) (release func(), err error) {
	policies := runner.PullPolicies()
	policy := slices.IndexFunc(policies, func(name string) bool { return strings.EqualFold(name, c.runner.Pull) })
	if policy < 0 {
		return nil, fmt.Errorf("there is no pull policy %q; %s", c.runner.Pull, finding.Suggest(c.runner.Pull, policies))
	}
	c.runner.Pull = policies[policy]
	if err := c.prepare(c.app, stream && !c.check || c.diff || c.output == outputList || c.output == outputStream); err != nil {
		return nil, err
	}
	if stream {
		return func() {}, nil
	}
	c.elsewhere = c.output != ""
	return c.open(ctx, dir)
}

// options takes image prefixes and what is known of kinds from the configuration. The rest of that
// is about checking, so its faults are for check to report.
func (c *running) options(dir string, shown *progress) (pipeline.Options, error) {
	configured, _ := config.Read(config.Find(commonFolder([]string{dir})), false, nil, c.rules().IDs())
	known, _, err := configured.Known(nil)
	return pipeline.Options{
		Builtins: c.functions, Prefixes: slices.Concat(c.prefixes, configured.ImagePrefixes), Known: known,
		UseImages: c.useImages, Runner: c.runner, Started: shown.started,
	}, err
}

// conclude writes the results and the files, and reports. packages holds all that was read.
func (c *running) conclude(ctx context.Context, result *pipeline.Result, packages ...*tree.Package) error {
	c.around = func() []*document.File { return documentsOf(packages) }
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

func documentsOf(packages []*tree.Package) []*document.File {
	var files []*document.File
	for _, root := range packages {
		for _, file := range root.AllFiles() {
			files = append(files, file.Doc)
		}
	}
	return files
}

func (c *running) save(ctx context.Context, result *pipeline.Result) (drift []finding.Finding, err error) {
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
	case c.area == nil && !c.check && !c.diff:
		text, err := result.Text()
		if err == nil {
			_, err = c.stdout.Write(text)
		}
		return nil, err
	default:
		changes, err := result.Changes()
		if err != nil {
			return nil, err
		}
		return c.deliver(ctx, c.app, changes)
	}
	return nil, err
}

// printRuns logs the steps of a result, and what they do to the identity of objects.
func printRuns(log io.Writer, result *pipeline.Result) {
	for _, run := range result.Runs {
		printRun(log, run)
	}
	if result.Saved {
		printIdentityChanges(log, result.IdentityChanges())
	}
}

func printRun(log io.Writer, run pipeline.Run) {
	verdict, summary := "ok  ", ""
	switch {
	case finding.Failed(run.Findings):
		verdict = "FAIL"
	case run.Unwanted:
		verdict, summary = "skip", ": its `when` does not hold"
	case run.Summary != "":
		summary = ": " + run.Summary
	}
	fmt.Fprintln(log, verdict, finding.Printable(run.Package+": "+run.Describe()+summary))
	for line := range strings.Lines(run.Stderr) {
		fmt.Fprintln(log, "     |", finding.Printable(strings.TrimRight(line, "\r\n")))
	}
}

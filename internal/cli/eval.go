package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	kptfilev1 "github.com/kptdev/kpt/api/kptfile/v1"
	"github.com/spf13/cobra"

	"github.com/krmpipe/krmpipe/internal/kpt/pipeline"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

type evalCommand struct {
	running
	call       pipeline.Call
	configFile string
}

func (a *app) evalCommand() *cobra.Command {
	c := &evalCommand{running: running{app: a}}
	cmd := &cobra.Command{
		Use:   "eval NAME [DIR|FILE|-] [-- KEY=VALUE...]",
		Short: "Run one function over a folder or plain YAML, with no Kptfile",
		Long: `Run one function over a folder or a file in place, or from stdin to stdout.

NAME is a built-in function, or an image with a tag or a prefix. Its configuration is
a ConfigMap of the pairs after --, or the file of --fn-config.`,
		Example: `  krmpipe eval set-namespace app -- namespace=prod
  krmpipe eval set-labels --match-kind Deployment --diff -- team=shop
  helm template . | krmpipe eval starlark - --fn-config script.yaml`,
		RunE: func(cmd *cobra.Command, args []string) error {
			var pairs []string
			if dash := cmd.ArgsLenAtDash(); dash >= 0 {
				args, pairs = args[:dash], args[dash:]
			}
			if len(args) == 0 || len(args) > 2 || len(args) == 2 && looksLikePair(args[1]) {
				return errors.New("eval takes the name of a function and one path; put KEY=VALUE after --")
			}
			ctx, stop := interruptible(cmd.Context())
			defer stop()
			return c.run(ctx, args[0], orHere(args[1:])[0], pairs)
		},
	}
	c.addFlags(cmd)
	cmd.Flags().StringVar(&c.configFile, "fn-config", "", "the `FILE` that holds the function's configuration")
	addSelectorFlags(cmd, &c.call.Match, "match", "take only resources with this")
	addSelectorFlags(cmd, &c.call.Exclude, "exclude", "leave out resources with this")
	return cmd
}

// addSelectorFlags adds those of kpt fn eval.
func addSelectorFlags(cmd *cobra.Command, s *kptfilev1.Selector, prefix, usage string) {
	flags := cmd.Flags()
	flags.StringVar(&s.APIVersion, prefix+"-api-version", "", usage+" `APIVERSION`")
	flags.StringVar(&s.Kind, prefix+"-kind", "", usage+" `KIND`")
	flags.StringVar(&s.Name, prefix+"-name", "", usage+" `NAME`")
	flags.StringVar(&s.Namespace, prefix+"-namespace", "", usage+" `NAMESPACE`")
	flags.StringToStringVar(&s.Labels, prefix+"-labels", nil, usage+" label, as `KEY=VALUE`; may be repeated")
	flags.StringToStringVar(&s.Annotations, prefix+"-annotations", nil, usage+" annotation, as `KEY=VALUE`; may be repeated")
}

func looksLikePair(arg string) bool {
	_, err := os.Stat(arg)
	return err != nil && strings.Contains(arg, "=")
}

func (c *evalCommand) run(ctx context.Context, name, path string, pairs []string) (err error) {
	if err := c.checkName(name); err != nil {
		return err
	}
	c.call.Image = name
	if c.call.Config, err = c.readConfig(pairs); err != nil {
		return err
	}
	folder := "."
	if path != "-" {
		folder = commonFolder([]string{path})
	} else if c.output != "" && c.output != outputList && c.output != outputStream {
		return errors.New("the result of a stream goes to stdout; redirect that in place of --output")
	}
	release, err := c.begin(ctx, folder, path == "-")
	if err != nil {
		return err
	}
	defer release()
	shown := showProgress(c.stderr)
	defer shown.stop()
	root, err := c.read(path)
	if err != nil {
		return err
	}
	options, err := c.options(folder, shown)
	if err != nil {
		return err
	}
	result, err := pipeline.Eval(ctx, root, c.call, options)
	shown.stop()
	if err != nil {
		return err
	}
	log := bufio.NewWriter(c.stderr)
	printRuns(log, result)
	_ = log.Flush() // there is nowhere to report a broken stderr
	return c.conclude(ctx, result, root)
}

// checkName keeps a misspelt name from being pulled as an image.
func (c *evalCommand) checkName(name string) error {
	var names []string
	for _, f := range c.functions {
		names = append(names, f.Name)
		for _, image := range f.StandsInFor {
			if image.Name == name {
				return nil
			}
		}
	}
	if !slices.Contains(names, name) && !strings.ContainsAny(name, ":/@") {
		return fmt.Errorf("there is no built-in function %q; %s", name, finding.Suggest(name, names))
	}
	if kptfilev1.ValidateFunctionImageURL(name) != nil {
		return fmt.Errorf("%q is not the name of an image", name)
	}
	return nil
}

// readConfig returns nil if there is no configuration.
func (c *evalCommand) readConfig(args []string) (*document.Resource, error) {
	pairs, err := parsePairs(args, "the function")
	switch {
	case err != nil, c.configFile == "" && pairs == nil:
		return nil, err
	case c.configFile == "":
		return configMapOf(pairs), nil
	case pairs != nil:
		return nil, errors.New("give the configuration either with --fn-config or after --")
	}
	file := &tree.File{Path: tree.Name(c.configFile)}
	file.Read()
	if file.Doc == nil && len(file.Findings) > 0 {
		return nil, file.Findings[0]
	}
	if len(file.Resources) != 1 {
		return nil, fmt.Errorf("%s holds %s, and a function takes one", file.Path, finding.Count(len(file.Resources), "resource"))
	}
	return file.Resources[0], nil
}

// configMapOf wraps arguments as kpt does.
func configMapOf(pairs []pair) *document.Resource {
	root, data := document.NewStrings("apiVersion", "v1", "kind", "ConfigMap"), document.NewMap()
	for _, p := range pairs {
		document.Add(data, p.key, document.NewString(p.value))
	}
	document.Add(root, "metadata", document.NewStrings("name", "function-input"))
	document.Add(root, "data", data)
	return &document.Resource{File: &document.File{}, Root: root}
}

func (c *evalCommand) read(path string) (root *tree.Package, err error) {
	if path == "-" {
		path = "the input"
		root, err = tree.ReadStream(c.stdin)
	} else {
		root, err = tree.ReadAll(path)
	}
	if err == nil && len(root.Resources()) == 0 && !finding.Failed(root.Faults()) {
		err = fmt.Errorf("there is no resource in %s", path)
	}
	return root, err
}

// Package cli is the krmpipe command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/krmpipe/krmpipe/internal/version"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// The exit statuses besides 0.
const (
	statusFindings = 1
	statusTrouble  = 2
)

// An app is one run of the command.
type app struct {
	functions      []*function.Function
	stdin          io.Reader
	stdout, stderr io.Writer
	status         int
}

// Run runs the command with the built-in functions, and returns its exit status.
func Run(functions []*function.Function, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{functions: functions, stdin: stdin, stdout: stdout, stderr: stderr}
	root := &cobra.Command{
		Use:           "krmpipe",
		Short:         "Render and check kpt packages and kustomizations, with no container engine",
		Version:       version.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(a.renderCommand(), a.evalCommand(), a.settersCommand(), a.checkCommand(), a.fixCommand(), a.buildCommand(), a.diffCommand(), a.fnCommand(), a.explainCommand(), a.versionCommand())
	root.SetArgs(append([]string{}, args...)) // nil would mean the process's own
	root.SetOut(stdout)
	root.SetErr(stderr)
	if err := root.Execute(); err != nil {
		// Errors quote paths and arguments, and no line of theirs may pass for one of a CI runner's.
		for line := range strings.Lines(err.Error()) {
			fmt.Fprintln(stderr, "krmpipe:", finding.Printable(strings.TrimSuffix(line, "\n")))
		}
		return statusTrouble
	}
	return a.status
}

// interruptible returns a context that the first SIGINT, SIGTERM or SIGHUP cancels, so that the
// run can end in good order. The second ends the process.
func interruptible(parent context.Context) (context.Context, context.CancelFunc) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // under nohup it must stay so
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(parent, signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func (a *app) fnCommand() *cobra.Command {
	var names []string
	for _, f := range a.functions {
		names = append(names, f.Name)
	}
	return &cobra.Command{
		Use:                "fn NAME",
		Short:              "Run one function, with a ResourceList on stdin and stdout",
		Long:               "Run one function, with a ResourceList on stdin and stdout.\n\nNAME is " + finding.Quoted(names, "or") + ".\n`krmpipe fn NAME --help` prints its manual.",
		ValidArgs:          names,
		DisableFlagParsing: true,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("fn needs the name of a function: " + finding.Quoted(names, "or"))
			} else if args[0] == "--help" || args[0] == "-h" {
				return cmd.Help()
			}
			i := slices.Index(names, args[0])
			if i < 0 {
				return fmt.Errorf("there is no function %q; %s", args[0], finding.Suggest(args[0], names))
			}
			a.status = function.Serve(a.functions[i], args[1:], a.stdin, a.stdout, a.stderr)
			return nil
		},
	}
}

package pipeline

import (
	"context"
	"path"

	"github.com/krmpipe/krmpipe/pkg/function"
)

// A Plugin is a function that a kustomization asks for: an image, or else a program.
type Plugin struct {
	Image string
	// Command holds the program and its arguments, and Env further variables. It runs in Dir.
	Command, Env []string
	Dir          string
}

func (o Options) stepOf(plugin Plugin) *Step {
	step := &Step{Image: plugin.Image, plugin: &plugin}
	if plugin.Image != "" {
		step.findBuiltin(o)
		return step
	}
	step.Exec = plugin.Command[0]
	if words := plugin.Command; len(words) == 3 && path.Base(words[0]) == "krmpipe" && words[1] == "fn" {
		for _, f := range o.Builtins {
			if f.Name == words[2] {
				step.Builtin = f
			}
		}
	}
	return step
}

// BuiltinFor returns the function that runs in-process for a plugin, or nil.
func (o Options) BuiltinFor(plugin Plugin) *function.Function { return o.stepOf(plugin).Builtin }

// Allows reports whether a plugin is built in, or is one that the user has let run.
func (o Options) Allows(plugin Plugin) bool {
	return o.BuiltinFor(plugin) != nil || plugin.Image == "" && o.Runner.AllowExec || plugin.Image != "" && o.Runner.AllowImages
}

// RunPlugin runs a function, which edits the input's resources in place.
func (o Options) RunPlugin(ctx context.Context, plugin Plugin, in function.Input) function.Outcome {
	run := Run{Step: o.stepOf(plugin)}
	in.Known, in.Image, in.Version = o.Known, run.standsInFor, run.version
	if run.Builtin != nil {
		return run.Builtin.Apply(ctx, in)
	}
	o.SkipUnasked = false
	(&renderer{Options: o}).runExternal(ctx, &run, in)
	return run.Outcome
}

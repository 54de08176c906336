package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"strings"
)

const (
	// rewrittenMark is what the parse-files baseline is told to append to a file.
	rewrittenMark = "# rewritten"
	// imageVariable names the catalog's images, with {} in place of the function.
	imageVariable = "BENCH_CATALOG_IMAGE"
)

// A runtimeOf returns the line by which a Kptfile names a function.
type runtimeOf func(function string) string

func builtIn(function string) string     { return "image: localhost/krmpipe/" + function }
func catalogExec(function string) string { return "exec: catalog-" + function }

// A layout is the Kptfiles and configurations that run some steps over a workload.
type layout struct {
	steps []step
	files func(workload, runtimeOf) workload
}

func renderSteps() []step { return []step{applySetters(), setNamespace()} }

// onePackage runs all steps at the root.
func onePackage(steps ...step) layout {
	return layout{steps, func(_ workload, runtime runtimeOf) workload { return pipelineFiles(".", runtime, steps...) }}
}

// packagePerFile makes each file's folder a subpackage that has its own setters.
// The root sets the namespace of them all.
func packagePerFile(w workload, runtime runtimeOf) workload {
	files := pipelineFiles(".", runtime, setNamespace())
	for _, f := range w {
		files = append(files, pipelineFiles(path.Dir(f.path), runtime, applySetters())...)
	}
	return files
}

// render prepares runs that each get a fresh package, so that its files really change.
func (l layout) render(runtime runtimeOf, args ...string) func(workload, string) (trial, error) {
	return func(w workload, dir string) (trial, error) {
		return inPlace(w, dir, l.files(w, runtime), args, func(output []byte) error { return checkSteps(w, output, l.steps...) })
	}
}

func renderContenders(l layout, kpt contender) []contender {
	return []contender{
		{name: "`krmpipe render`", role: ours, programs: []string{"krmpipe"}, prepare: l.render(builtIn, "render")},
		rewriteFloor(),
		kpt,
	}
}

// execContenders render beside kpt, which runs the catalog's functions as programs, up to a size.
func execContenders(l layout, largest int) []contender {
	kpt := contender{name: "`kpt fn render`", role: peer, programs: []string{"kpt"}, prepare: l.render(catalogExec, "fn", "render", "--allow-exec")}
	for _, s := range l.steps {
		kpt.programs = append(kpt.programs, "catalog-"+s.function)
	}
	return renderContenders(l, kpt.upTo(largest))
}

// containerContenders render beside kpt, which runs the catalog's images. None is ever pulled.
func containerContenders(l layout) []contender {
	pattern := os.Getenv(imageVariable)
	image := func(function string) string { return strings.ReplaceAll(pattern, "{}", function) }
	engine := cmp.Or(os.Getenv("KRM_FN_RUNTIME"), "docker")
	inContainer := func(function string) string { return "image: " + image(function) }
	return renderContenders(l, contender{
		name:     "`kpt fn render` with containers",
		role:     peer,
		programs: []string{"kpt", engine},
		prepare:  l.render(inContainer, "fn", "render", "--image-pull-policy", "never"),
		largest:  1_000,
		missing: func(ctx context.Context) error {
			if !strings.Contains(pattern, "{}") {
				return fmt.Errorf("%s does not name the images, with {} in place of the function", imageVariable)
			}
			for _, s := range l.steps {
				if err := exec.CommandContext(ctx, engine, "image", "inspect", image(s.function)).Run(); err != nil {
					return fmt.Errorf("find the image %s in %s: %w", image(s.function), engine, err)
				}
			}
			return nil
		},
	})
}

// rewriteFloor reads, parses, writes and renames every file.
func rewriteFloor() contender {
	rewrite := func(w workload, dir string) (trial, error) {
		return inPlace(w, dir, nil, []string{rewrittenMark}, func(output []byte) error {
			return errors.Join(checkResources(w, output), checkCount(output, rewrittenMark, len(w)))
		})
	}
	return contender{name: "floor: parse and write", role: baseline, programs: []string{"parse-files"}, prepare: rewrite}
}

// inPlace writes the workload and the extra files into dir, for a command that
// edits them there. It hands check the workload's files as the command left them.
func inPlace(w workload, dir string, extra workload, args []string, check func(output []byte) error) (trial, error) {
	if err := w.write(dir); err != nil {
		return trial{}, err
	}
	if err := extra.write(dir); err != nil {
		return trial{}, err
	}
	return trial{args: args, check: func([]byte) error {
		output, err := w.readBack(dir)
		if err != nil {
			return err
		}
		return check(output)
	}}, nil
}

// pipelineFiles are a Kptfile in dir and its steps' configurations.
func pipelineFiles(dir string, runtime runtimeOf, steps ...step) workload {
	var kptfile strings.Builder
	fmt.Fprintf(&kptfile, `apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: %s
  annotations:
    config.kubernetes.io/local-config: "true"
pipeline:
  mutators:
`, path.Base(path.Join("shop", dir)))
	var files workload
	for _, s := range steps {
		fmt.Fprintf(&kptfile, "  - %s\n    configPath: %s\n", runtime(s.function), s.configPath)
		files = append(files, file{path.Join(dir, s.configPath), []string{s.config}})
	}
	return append(files, file{path.Join(dir, "Kptfile"), []string{kptfile.String()}})
}

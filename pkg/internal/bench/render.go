package main

import (
	"fmt"
	"strings"
)

// rewrittenMark is what the rewrite-files baseline is told to append to a file.
const rewrittenMark = "# rewritten"

// renderContenders render a package whose pipeline has the steps as mutators.
// Each run gets a fresh package, so that its files really change.
func renderContenders(steps ...step) []contender {
	render := func(runtime string, args ...string) func(workload, string) (trial, error) {
		return func(w workload, dir string) (trial, error) {
			check := func(output []byte) error { return checkSteps(w, output, steps...) }
			return inPlace(w, dir, pipelineFiles(runtime, steps), args, check)
		}
	}
	rewrite := func(w workload, dir string) (trial, error) {
		return inPlace(w, dir, nil, []string{rewrittenMark}, func(output []byte) error {
			if err := checkResources(w, output); err != nil {
				return err
			}
			return checkCount(output, rewrittenMark, len(w))
		})
	}
	kpt := []string{"kpt"}
	for _, s := range steps {
		kpt = append(kpt, "catalog-"+s.function)
	}
	return []contender{
		{"`krmpipe render`", ours, []string{"krmpipe"}, render("image: localhost/krmpipe/", "render")},
		{"`kpt fn render --allow-exec`", peer, kpt, render("exec: catalog-", "fn", "render", "--allow-exec")},
		{"baseline: read, parse, write and rename", baseline, []string{"rewrite-files"}, rewrite},
	}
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

// pipelineFiles are a Kptfile and its steps' configurations. The runtime is
// what stands before a function's name in the Kptfile.
func pipelineFiles(runtime string, steps []step) workload {
	var kptfile strings.Builder
	kptfile.WriteString(`apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: shop
  annotations:
    config.kubernetes.io/local-config: "true"
pipeline:
  mutators:
`)
	var files workload
	for _, s := range steps {
		fmt.Fprintf(&kptfile, "  - %s%s\n    configPath: %s\n", runtime, s.function, s.configPath)
		files = append(files, file{s.configPath, []string{s.config}})
	}
	return append(files, file{"Kptfile", []string{kptfile.String()}})
}

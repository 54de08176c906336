package main

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// checkContenders check a tree that has no fault. Units says what the report must name as checked.
func checkContenders(units func(workload) string) []contender {
	check := readOnly([]string{"check"}, func(w workload, output []byte) error {
		// Findings would make it a measure of the report.
		return errors.Join(checkCount(output, " "+units(w), 1), checkCount(output, "0 errors, 0 warnings", 1))
	})
	parse := readOnly(nil, func(w workload, output []byte) error {
		documents := 0
		for _, f := range w {
			documents += len(f.resources)
		}
		return checkCount(output, fmt.Sprintf("parsed %d documents", documents), 1)
	})
	return []contender{
		{name: "`krmpipe check`", role: ours, programs: []string{"krmpipe"}, prepare: check},
		{name: "floor: parse", role: baseline, programs: []string{"parse-files"}, prepare: parse},
	}
}

// buildContenders check a tree of kustomizations, beside kustomize building each root, on all cores.
func buildContenders() []contender {
	// Only whole lines keep the output of two builds apart.
	loop := fmt.Sprintf(`ls -d */prod | xargs -n 1 -P %d sh -c 'kustomize build "$0" | grep --line-buffered "%s"'`, runtime.NumCPU(), stamp)
	build := readOnly([]string{"-c", loop}, func(w workload, output []byte) error {
		return checkCount(output, stamp, w.count(stamp)*w.count(overlayMark)/w.count(baseMark))
	})
	kustomize := contender{name: "`kustomize build`", role: peer, programs: []string{"sh", "kustomize"}, prepare: build}
	return append(checkContenders(allOverlays), kustomize.upTo(1_000))
}

func plainFiles(w workload) string { return finding.Count(len(w), "plain file") }

func allOverlays(w workload) string { return finding.Count(w.count(overlayMark), "kustomization") }

// onePackageChecked names a root with all its subpackages.
func onePackageChecked(workload) string { return "1 kpt package" }

// packaged adds a layout's Kptfiles to a shape.
func packaged(shape func(size int) workload, files func(workload, runtimeOf) workload) func(size int) workload {
	return func(size int) workload {
		w := shape(size)
		return append(w, files(w, builtIn)...)
	}
}

// readOnly prepares runs of a command that reads the workload's files and prints its answer.
func readOnly(args []string, check func(w workload, output []byte) error) func(workload, string) (trial, error) {
	return func(w workload, dir string) (trial, error) {
		return trial{args: args, withStderr: true, check: func(output []byte) error { return check(w, output) }}, w.write(dir)
	}
}

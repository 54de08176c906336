// Bench measures the time and peak memory of krmpipe's programs beside their
// peers (kpt, its catalog, kustomize) and beside baselines that do the
// least such a program can do. It prints Markdown tables.
//
// Run it with "make bench". What is measured is listed in scenarios.go.
//
// Peers are taken from PATH: kpt, kustomize, and each function of the catalog under the
// name catalog-<function>. The catalog's images must be in the engine that KRM_FN_RUNTIME
// names, or in docker. BENCH_CATALOG_IMAGE names them, with {} in place of the function:
//
//	BENCH_CATALOG_IMAGE='localhost/catalog/{}:latest' make bench
//
// A peer that is missing is reported and left out.
// The exit status is 1 when a contender fails or one of ours is missing.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
)

func main() {
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr))
}

func run(args []string, stdout, stderr io.Writer) int {
	opts, err := parseOptions(args, stderr)
	if errors.Is(err, flag.ErrHelp) {
		return 0
	}
	if err != nil {
		return 2 // The flag package has printed it.
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	if opts.write != "" {
		err = writeWorkloads(opts, stdout)
	} else {
		err = benchmark(ctx, opts, stdout, stderr)
	}
	if err != nil {
		fmt.Fprintln(stderr, "bench:", err)
		return 1
	}
	return 0
}

// benchmark prints a table for each chosen scenario, and progress on stderr.
func benchmark(ctx context.Context, opts options, stdout, stderr io.Writer) (err error) {
	scratch, err := os.MkdirTemp("", "krmpipe-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	if err := buildHelpers(ctx, scratch); err != nil {
		return err
	}
	r := runner{
		places:    places{bin: opts.bin, helpers: scratch},
		scratch:   scratch,
		runs:      opts.runs,
		budget:    opts.budget,
		unlimited: opts.unlimited,
	}

	printMethod(stdout)
	var failures []error
	for _, s := range opts.scenarios {
		fmt.Fprintf(stdout, "\n### %s\n\n%s\n\n", s.name, s.about)
		var present []contender
		for _, c := range s.contenders {
			if err := r.places.ready(ctx, c); err != nil {
				fmt.Fprintf(stdout, "Not measured: %s (%v).\n\n", c.name, err)
				if c.role != peer {
					failures = append(failures, fmt.Errorf("%s: %w", c.name, err))
				}
				continue
			}
			present = append(present, c)
		}
		s.contenders = present

		var heats []heat
		for _, size := range opts.sizesOf(s) {
			fmt.Fprintf(stderr, "measuring %s at %s resources\n", s.name, thousands(size))
			h, err := r.runHeat(ctx, s, size)
			if err != nil {
				return err
			}
			for _, o := range h.outcomes {
				if o.err != nil {
					failures = append(failures, fmt.Errorf("%s: %s at %s resources: %w", s.name, o.name, thousands(size), o.err))
				}
			}
			heats = append(heats, h)
		}
		printTable(stdout, present, heats)
	}
	return errors.Join(failures...)
}

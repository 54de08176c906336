package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

type options struct {
	scenarios []scenario
	sizes     []int // nil means each scenario's own
	unlimited bool
	runs      int
	budget    time.Duration
	bin       string
	write     string
}

// parseOptions reads the command line. It prints any error on stderr itself.
func parseOptions(args []string, stderr io.Writer) (options, error) {
	o := options{scenarios: scenarios(), runs: 11}
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(stderr)
	flags.Func("run", "only the scenarios that match this `regexp`: "+scenarioNames(), func(s string) (err error) {
		o.scenarios, err = matchScenarios(s)
		return err
	})
	flags.Func("sizes", "numbers of resources, as a comma-separated `list` (default: each scenario's own)", func(s string) error {
		o.sizes = nil
		for field := range strings.SplitSeq(s, ",") {
			size, err := parseCount(field)
			if err != nil {
				return err
			}
			o.sizes = append(o.sizes, size)
		}
		return nil
	})
	flags.Func("runs", fmt.Sprintf("`number` of timed runs of each contender at each size (default %d)", o.runs), func(s string) (err error) {
		o.runs, err = parseCount(s)
		return err
	})
	flags.DurationVar(&o.budget, "budget", time.Second,
		fmt.Sprintf("time for one contender at one size; a slow one gets fewer runs, and just one above %v", onceAbove))
	flags.BoolVar(&o.unlimited, "unlimited", false, "run slow peers at every size, which can take many minutes and gigabytes")
	flags.StringVar(&o.bin, "bin", "bin", "`folder` that holds krmpipe's programs")
	flags.StringVar(&o.write, "write", "", "measure nothing: write the inputs into this `folder` and print their commands, for profiling")
	if err := flags.Parse(args); err != nil {
		return o, err
	}
	if flags.NArg() > 0 {
		err := fmt.Errorf("unexpected argument %q; choose scenarios with -run", flags.Arg(0))
		fmt.Fprintln(stderr, err)
		return o, err
	}
	return o, nil
}

func (o options) sizesOf(s scenario) []int {
	if o.sizes != nil {
		return o.sizes
	}
	return s.sizes
}

func parseCount(s string) (int, error) {
	n, err := strconv.Atoi(strings.TrimSpace(s))
	if err != nil || n < 1 {
		return 0, fmt.Errorf("%q is not a whole number above 0", s)
	}
	return n, nil
}

func matchScenarios(pattern string) ([]scenario, error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, err
	}
	matched := slices.DeleteFunc(scenarios(), func(s scenario) bool { return !re.MatchString(s.name) })
	if len(matched) == 0 {
		return nil, errors.New("no scenario matches")
	}
	return matched, nil
}

func scenarioNames() string {
	var names []string
	for _, s := range scenarios() {
		names = append(names, s.name)
	}
	return strings.Join(names, ", ")
}

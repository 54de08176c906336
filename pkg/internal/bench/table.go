package main

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"strconv"
	"time"
)

// A heat is how all contenders did at one size.
type heat struct {
	size     int
	outcomes []outcome
}

func printMethod(w io.Writer) {
	fmt.Fprintf(w, `Medians of interleaved runs, each checked for the right output; %s/%s, %d cores, %s.
Peak memory is the resident set of the largest single process, so kpt and its functions are not added up.
A ratio is that row's figure divided by krmpipe's: above 1, krmpipe is faster or smaller.
`, runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
}

func printTable(w io.Writer, heats []heat) {
	fmt.Fprintln(w, "| Resources | Contender | Runs | Wall time | Peak memory | Time ratio | Memory ratio |")
	fmt.Fprintln(w, "|--:|---|--:|--:|--:|--:|--:|")
	for _, h := range heats {
		var reference sample
		for _, o := range h.outcomes {
			if o.err != nil {
				fmt.Fprintf(w, "| %s | %s | failed | - | - | - | - |\n", thousands(h.size), o.name)
				continue
			}
			m := median(o.samples)
			if o.role == ours {
				reference = m
			}
			fmt.Fprintf(w, "| %s | %s | %d | %s | %s | %s | %s |\n",
				thousands(h.size), o.name, len(o.samples), duration(m.wall), megabytes(m.peak),
				ratio(m.wall, reference.wall), ratio(m.peak, reference.peak))
		}
	}
}

// median takes time and memory apart from each other. It needs a sample.
func median(samples []sample) sample {
	var walls []time.Duration
	var peaks []int64
	for _, s := range samples {
		walls, peaks = append(walls, s.wall), append(peaks, s.peak)
	}
	return sample{middle(walls), middle(peaks)}
}

func middle[T ~int64](values []T) T {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

func duration(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.2f s", d.Seconds())
}

func megabytes(n int64) string {
	if n == 0 {
		return "-"
	}
	return fmt.Sprintf("%.0f MB", float64(n)/1e6)
}

func ratio[T ~int64](value, reference T) string {
	if reference == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2fx", float64(value)/float64(reference))
}

func thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}

package main

import (
	"fmt"
	"io"
	"runtime"
	"slices"
	"strconv"
	"strings"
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
In brackets is a figure divided by krmpipe's: above 1, krmpipe is faster or smaller.
A floor only parses, or parses and writes back, with the same YAML library; each file or stream is parsed on one core.
A slow contender is "left out" of the larger sizes, and a run of over %v is made once.
`, runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version(), onceAbove)
}

// printTable prints a row for each heat, whose outcomes are in the order of the contenders.
func printTable(w io.Writer, contenders []contender, heats []heat) {
	header := []string{"Resources"}
	for _, c := range contenders {
		header = append(header, c.name)
		if c.role != baseline {
			header = append(header, "memory")
		}
	}
	printRow(w, header)
	fmt.Fprintln(w, "|"+strings.Repeat("--:|", len(header)))
	for _, h := range heats {
		row := []string{thousands(h.size)}
		var reference sample
		for _, o := range h.outcomes {
			wall, peak := "left out", "-"
			switch {
			case o.err != nil:
				wall = "failed"
			case len(o.samples) > 0:
				m := median(o.samples)
				wall, peak = duration(m.wall)+ratio(m.wall, reference.wall), megabytes(m.peak)+ratio(m.peak, reference.peak)
				if o.role == ours {
					reference = m
				}
			}
			row = append(row, wall)
			if o.role != baseline {
				row = append(row, peak)
			}
		}
		printRow(w, row)
	}
}

func printRow(w io.Writer, cells []string) {
	fmt.Fprintf(w, "| %s |\n", strings.Join(cells, " | "))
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

// ratio is what follows a figure: nothing, if there is no reference.
func ratio[T ~int64](value, reference T) string {
	if reference == 0 {
		return ""
	}
	return fmt.Sprintf(" (%.2fx)", float64(value)/float64(reference))
}

func thousands(n int) string {
	if n < 1000 {
		return strconv.Itoa(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}

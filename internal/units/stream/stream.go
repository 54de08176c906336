// Package stream makes a unit of what is piped into a command.
package stream

import (
	"context"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// Finder takes Data, unless it is nil, for one set of objects.
type Finder struct{ Data []byte }

// Find implements [units.Finder].
func (f Finder) Find(_ context.Context, s *units.Survey) ([]*units.Unit, error) {
	if f.Data == nil {
		return nil, nil
	}
	load := func(context.Context) (*units.Set, error) {
		file := &tree.File{Path: finding.Stdin}
		file.Parse(f.Data)
		set := &units.Set{Objects: file.Resources, Findings: file.Findings, Target: s.Target(function.Unknown, ".")}
		if len(file.Resources) == 0 && !finding.Failed(file.Findings) {
			set.Findings = append(set.Findings, function.InputInvalid.New("the input holds no resource").
				WithHint("check that the command before the pipe succeeded").At(finding.Position{File: finding.Stdin, Line: 1, Column: 1}))
		}
		return set, nil
	}
	return []*units.Unit{{Sort: "stream", Path: finding.Stdin, Load: load}}, nil
}

package document

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// The limits on one file or stream. Within them, every walk of its nodes ends soon.
const (
	MaxBytes = 256 << 20
	MaxDepth = 500
	// MaxAliasGrowth bounds the bytes that aliases stand for, beyond aliasRatio times the text's own.
	MaxAliasGrowth = 1 << 20
	aliasRatio     = 10
	// nodeWeight is what a node counts for besides its text, about the indentation and punctuation it takes.
	nodeWeight = 8
)

// CheckSize returns a [finding.Finding] if a file of that size must not be read.
func CheckSize(name string, size int64) error {
	if size <= MaxBytes {
		return nil
	}
	return OverLimit.New("the file is larger than the limit of %d MiB", MaxBytes>>20).
		At(finding.Position{File: name, Line: 1, Column: 1})
}

// ReadStream reads all of r, or refuses with a [finding.Finding] once it passes [MaxBytes].
func ReadStream(name string, r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxBytes+1))
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	return data, CheckSize(name, int64(len(data)))
}

// AliasGrowth returns how much of [MaxAliasGrowth] the documents of a text of that size use,
// for a caller that expands many texts at once. Past a limit its error is a [finding.Finding].
func AliasGrowth(name string, roots []*Node, textSize int) (int, error) {
	var s survey
	if n, fault := s.run(roots, textSize); n != nil {
		return 0, fault.At(finding.Position{File: name, Line: n.Line, Column: n.Column})
	}
	return max(MaxAliasGrowth-s.budget, 0), nil
}

func tooDeep() finding.Finding {
	return OverLimit.New("the file nests deeper than the limit of %d levels", MaxDepth)
}

// A survey is the one walk that follows parsing. It enforces the limits and notes repeated keys.
type survey struct {
	// shift is added to each line, for text that was cut from a larger file.
	shift   int
	repeats bool

	budget   int
	anchored map[*Node]extent
	culprit  *Node
	fault    finding.Finding
}

// extent is the size and height of a node with its aliases expanded.
type extent struct{ size, height int }

// run returns the first node that breaks a limit, or nil.
func (s *survey) run(roots []*Node, textSize int) (*Node, finding.Finding) {
	s.budget += aliasRatio * textSize
	if s.shift == 0 {
		s.budget += MaxAliasGrowth
	}
	for _, root := range roots {
		s.walk(root, 0)
	}
	return s.culprit, s.fault
}

func (s *survey) walk(n *Node, depth int) extent {
	if s.shift != 0 { // otherwise the nodes may be shared
		n.Line += s.shift
	}
	e := extent{size: nodeWeight + len(n.Value)}
	switch n.Kind {
	case yaml.AliasNode:
		var complete bool
		if e, complete = s.anchored[n.Alias]; !complete {
			s.refuse(n, OverLimit.New("alias *%s is part of the value that it stands for, and so expands without end", n.Value))
		}
		if s.budget -= e.size; s.budget < 0 {
			s.refuse(n, OverLimit.New("aliases expand past the limit of %d times the file's size plus %d MiB", aliasRatio, MaxAliasGrowth>>20))
		}
	case yaml.MappingNode:
		s.repeats = s.repeats || repeatedKeys(n) != nil
	}
	if depth+e.height > MaxDepth {
		s.refuse(n, tooDeep())
	}
	for _, child := range n.Content {
		if s.culprit != nil {
			break
		}
		inner := s.walk(child, depth+1)
		e = extent{e.size + inner.size, max(e.height, inner.height+1)}
	}
	if n.Anchor != "" {
		if s.anchored == nil {
			s.anchored = map[*Node]extent{}
		}
		s.anchored[n] = e
	}
	return e
}

func (s *survey) refuse(n *Node, fault finding.Finding) {
	if s.culprit == nil {
		s.culprit, s.fault = n, fault
	}
}

// CheckValue returns the limit that YAML inside a string breaks, or nil. Other faults do not count.
func CheckValue(text string) error {
	_, err := Parse("", []byte(text))
	if fault, ok := errors.AsType[finding.Finding](err); ok && fault.Rule == OverLimit.ID {
		return errors.New(strings.Replace(fault.Message, "the file", "it", 1))
	}
	return nil
}

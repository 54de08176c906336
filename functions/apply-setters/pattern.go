package applysetters

import (
	"errors"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// A pattern is text with setters in it, such as `${image}:${tag}`.
type pattern struct {
	// names lists each setter once. slots holds an index into it for each use, and literals
	// the text before, between and after the uses.
	names    []string
	slots    []int
	literals []string
	// parsed is the list or map that the value given last spells.
	given, parsed *document.Node
}

func parsePattern(text string) (*pattern, error) {
	p := &pattern{}
	for {
		literal, rest, found := strings.Cut(text, "${")
		p.literals = append(p.literals, literal)
		if !found {
			break
		}
		name, after, closed := strings.Cut(rest, "}")
		name = strings.TrimSpace(name)
		if !closed || strings.Contains(name, "${") {
			return nil, errors.New("has a ${ that is not closed")
		} else if name == "" {
			return nil, errors.New("has a setter with no name")
		}
		if !slices.Contains(p.names, name) {
			p.names = append(p.names, name)
		}
		p.slots, text = append(p.slots, slices.Index(p.names, name)), after
	}
	if len(p.slots) == 0 {
		return nil, errors.New("names no setter")
	}
	return p, nil
}

// whole reports whether the pattern is one setter and nothing else.
func (p *pattern) whole() bool { return len(p.slots) == 1 && p.literals[0]+p.literals[1] == "" }

// expand fills in values, given in the order of names. They are never expanded in their turn.
func (p *pattern) expand(values []string) string {
	var out strings.Builder
	for i, slot := range p.slots {
		out.WriteString(p.literals[i])
		out.WriteString(values[slot])
	}
	return out.String() + p.literals[len(p.slots)]
}

// A filter says whether the setter at an index of names may have a value.
type filter func(name int, value string) bool

// splits calls yield with each assignment of values that expands to text and passes the
// filter, until yield returns false. It reports false if there were too many ways to try.
func (p *pattern) splits(text string, allow filter, yield func(values []string) bool) bool {
	budget := 100_000
	values, bound := make([]string, len(p.names)), make([]bool, len(p.names))
	var match func(slot int, rest string) (goOn bool)
	match = func(slot int, rest string) bool {
		rest, ok := strings.CutPrefix(rest, p.literals[slot])
		if !ok || slot == len(p.slots) {
			return !ok || rest != "" || yield(values)
		}
		name, next := p.slots[slot], p.literals[slot+1]
		if bound[name] {
			rest, ok = strings.CutPrefix(rest, values[name])
			return !ok || match(slot+1, rest)
		}
		bound[name] = true
		defer func() { bound[name] = false }()
		end := 0
		if slot == len(p.slots)-1 {
			end = max(len(rest)-len(next), 0)
		}
		for ; end <= len(rest); end++ {
			skip := strings.Index(rest[end:], next)
			if skip < 0 {
				break
			}
			end += skip
			values[name] = rest[:end]
			if budget--; budget < 0 || allow(name, values[name]) && !match(slot+1, rest[end:]) {
				return false
			}
		}
		return true
	}
	match(0, text)
	return budget >= 0
}

// cutsPort reports whether the values take the colon of `host:5000/path` for one of the pattern's.
func (p *pattern) cutsPort(values []string) bool {
	for i, slot := range p.slots {
		port, _, hasPath := strings.Cut(values[slot], "/")
		if hasPath && port != "" && strings.Trim(port, "0123456789") == "" && strings.HasSuffix(p.literals[i], ":") {
			return true
		}
	}
	return false
}

package document

import (
	"iter"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A Path leads from a node to fields below it.
type Path []Segment

// A Segment is one step of a field path.
type Segment struct {
	// Key is a map's key or, for a list entry, the key that must have Value.
	Key, Value string
	// Index is the entry's position if InList is set and Key is not.
	Index  int
	InList bool
	// Each stands for every entry of a list, and for any other node itself.
	Each bool
}

// Through returns the path of keys in which a list, wherever it stands, means each of its entries.
func Through(keys ...string) Path {
	path := Path{{Each: true}}
	for _, key := range keys {
		path = append(path, Segment{Key: key}, Segment{Each: true})
	}
	return path
}

// ParsePath reads what [Resource.FieldPath] writes. A list entry may also be chosen by one of
// its fields, as in `containers[name=app].image`.
func ParsePath(path string) (segments Path, ok bool) {
	for path != "" {
		path = strings.TrimPrefix(path, ".")
		if !strings.HasPrefix(path, "[") {
			end := strings.IndexAny(path+".", ".[")
			segments, path = append(segments, Segment{Key: path[:end]}), path[end:]
			continue
		}
		inside, rest, closed := strings.Cut(path[1:], "]")
		if quotedKey, err := strconv.QuotedPrefix(path[1:]); err == nil {
			inside = quotedKey
			rest, closed = strings.CutPrefix(path[1+len(quotedKey):], "]")
		}
		segment := Segment{InList: true}
		var err error
		switch key, value, chosen := strings.Cut(inside, "="); {
		case len(inside) > 1 && inside[0] == '\'':
			segment = Segment{Key: strings.Trim(inside, "'")}
		case strings.HasPrefix(inside, `"`):
			segment.InList = false
			segment.Key, err = strconv.Unquote(inside)
		case chosen:
			segment.Key, segment.Value = key, value
		default:
			segment.Index, err = strconv.Atoi(inside)
		}
		if !closed || err != nil {
			return nil, false
		}
		segments, path = append(segments, segment), rest
	}
	return segments, len(segments) > 0
}

// In returns the node that the segment names in n, as it is written, or nil.
func (s Segment) In(n *Node) *Node {
	if !s.InList {
		_, value := Entry(n, s.Key)
		return value
	}
	for i, item := range Items(n) {
		if s.Key == "" && i == s.Index || s.Key != "" && Text(item, s.Key) == s.Value {
			return item
		}
	}
	return nil
}

// Follow yields the nodes that the path leads to from n, as they are written, so they may be aliases.
func (p Path) Follow(n *Node) iter.Seq[*Node] {
	return func(yield func(*Node) bool) { p.follow(n, yield) }
}

func (p Path) follow(n *Node, yield func(*Node) bool) bool {
	switch {
	case n == nil:
		return true
	case len(p) == 0:
		return yield(n)
	case !p[0].Each:
		return p[1:].follow(p[0].In(n), yield)
	case Resolve(n).Kind != yaml.SequenceNode:
		return p[1:].follow(n, yield)
	}
	for _, item := range Items(n) {
		if !p.follow(item, yield) {
			return false
		}
	}
	return true
}

// First returns the first node that [Path.Follow] yields, or nil.
func (p Path) First(n *Node) *Node {
	for found := range p.Follow(n) {
		return found
	}
	return nil
}

// Nearest returns the node at a path or, if that leads nowhere, the last one on the way.
func Nearest(n *Node, path string) *Node {
	segments, _ := ParsePath(path)
	for ; len(segments) > 0; segments = segments[:len(segments)-1] {
		if found := segments.First(n); found != nil {
			return found
		}
	}
	return n
}

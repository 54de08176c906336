package openapi

import (
	"strconv"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// A place is where a path ends, or the last node on its way that exists.
type place struct {
	// key is nil for an entry of a list, and for the node that the path starts from.
	key, value *document.Node
	// rest is the part of the path that does not exist, or "".
	rest string
}

// locate follows a path as the server's libraries write it: `a.b[0].c` or `a[b]`. They do not
// quote a key that has dots, so only the keys that exist tell where one ends.
func locate(n *document.Node, path string) place {
	path = strings.TrimPrefix(path, ".")
	best := place{value: n, rest: path}
	try := func(key, value *document.Node, rest string) {
		if rest != "" && rest[0] != '.' && rest[0] != '[' {
			return
		}
		found := place{key: key, value: value}
		if rest != "" {
			found = locate(value, rest)
		}
		if len(found.rest) < len(best.rest) {
			best = found
		}
	}
	if inside, rest, closed := strings.Cut(strings.TrimPrefix(path, "["), "]"); closed {
		if i, err := strconv.Atoi(inside); err == nil && i >= 0 && i < len(document.Items(n)) {
			try(nil, document.Items(n)[i], rest)
		}
	}
	for key, value := range document.Fields(n) {
		if rest, ok := strings.CutPrefix(path, key.Value); ok {
			try(key, value, rest)
		} else if strings.HasPrefix(path, "[") && strings.HasPrefix(path[1:], key.Value+"]") {
			try(key, value, path[len(key.Value)+2:])
		}
	}
	return best
}

package searchreplace

import "strings"

// A pattern is by-path, cut at its dots. The path of a field is cut likewise, also at the dots
// inside a key, and an entry of a list is spelt as in `containers[0]`.
type pattern []string

// matches reports whether the pattern stands for the whole of a path.
func (p pattern) matches(path []string) bool {
	// resume is the part after the last `**`, which has taken the path up to taken.
	at, resume, taken := 0, -1, 0
	for i := 0; i < len(path); {
		switch {
		case at < len(p) && p[at] == "**":
			at++
			resume, taken = at, i
		case at < len(p) && partMatches(p[at], path[i]):
			at, i = at+1, i+1
		case resume >= 0:
			taken++
			at, i = resume, taken
		default:
			return false
		}
	}
	for at < len(p) && p[at] == "**" {
		at++
	}
	return at == len(p)
}

func partMatches(want, have string) bool {
	if want == have || want == "*" {
		return true
	}
	wantKey, wantIndex, wantsEntry := strings.Cut(want, "[")
	key, index, isEntry := strings.Cut(have, "[")
	return wantsEntry && isEntry && (wantKey == "*" || wantKey == key) && (wantIndex == "*]" || wantIndex == index)
}

// keys returns the keys of the one field that the pattern names, or nil if it has a wildcard or an index.
func (p pattern) keys() []string {
	for _, part := range p {
		if part == "" || strings.ContainsAny(part, "*[") {
			return nil
		}
	}
	// A label or an annotation holds no map, so all that follows is its name.
	for i := 2; i < len(p); i++ {
		if p[i-2] == "metadata" && (p[i-1] == "labels" || p[i-1] == "annotations") {
			return append(p[:i:i], strings.Join(p[i:], "."))
		}
	}
	return p
}

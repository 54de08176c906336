package kinds

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
)

// Scope tells whether the objects of a kind live in a namespace.
type Scope uint8

// The scopes. The zero value is Unknown.
const (
	Unknown Scope = iota
	Namespaced
	Cluster
)

// String returns "Namespaced" or "Cluster", as a CRD spells them, or "Unknown".
func (s Scope) String() string {
	switch s {
	case Namespaced:
		return "Namespaced"
	case Cluster:
		return "Cluster"
	default:
		return "Unknown"
	}
}

// parseScope is the inverse of [Scope.String]. Like the API server, it minds letter case.
func parseScope(text string) Scope {
	switch text {
	case "Namespaced":
		return Namespaced
	case "Cluster":
		return Cluster
	default:
		return Unknown
	}
}

// GroupKind names a kind in all its versions. The core group is "".
type GroupKind struct{ Group, Kind string }

// String gives Kind.group, or the kind alone in the core group.
func (gk GroupKind) String() string { return strings.TrimSuffix(gk.Kind+"."+gk.Group, ".") }

// Builtin reports whether Kubernetes itself serves the kind, or once did.
func Builtin(gk GroupKind) bool { return builtinKinds()[gk].scope != Unknown }

var (
	//go:embed tables/builtin.txt
	builtinText string
	//go:embed tables/removed.txt
	removedText string
	//go:embed tables/operators.txt
	operatorsText string

	builtinKinds  = sync.OnceValue(func() scopeTable { return parseScopeTable(removedText, builtinText) })
	operatorKinds = sync.OnceValue(func() scopeTable { return parseScopeTable(operatorsText) })
)

// coreGroup stands for the empty group in a table.
const coreGroup = "core"

// A scopeTable holds lines of the form "group kind scope [version...]".
type scopeTable map[GroupKind]scopeRow

type scopeRow struct {
	scope Scope
	// versions are those that have a schema in the table of types.
	versions []string
}

func (r scopeRow) hasSchema(version string) bool { return slices.Contains(r.versions, version) }

func parseScopeTable(texts ...string) scopeTable {
	table := scopeTable{}
	for _, text := range texts {
		for line := range strings.Lines(text) {
			if strings.HasPrefix(line, "#") {
				continue
			}
			words := strings.Fields(line)
			if len(words) < 3 {
				continue
			}
			gk := GroupKind{words[0], words[1]}
			if gk.Group == coreGroup {
				gk.Group = ""
			}
			table[gk] = scopeRow{parseScope(words[2]), words[3:]}
		}
	}
	return table
}

// match returns the scope in the most specific row that covers a kind: its own, then "group *",
// then "*.suffix *" for ever shorter suffixes of the group.
func (t scopeTable) match(gk GroupKind) Scope {
	if row, ok := t[gk]; ok {
		return row.scope
	}
	if row, ok := t[GroupKind{gk.Group, "*"}]; ok {
		return row.scope
	}
	for _, suffix, ok := strings.Cut(gk.Group, "."); ok; _, suffix, ok = strings.Cut(suffix, ".") {
		if row, ok := t[GroupKind{"*." + suffix, "*"}]; ok {
			return row.scope
		}
	}
	return Unknown
}

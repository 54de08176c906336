package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
)

const historyFormat = `# Each line: a kind, or a type's field, then the minor release that added it and the one that removed it, or 0.
# Fields that came with their type and stayed are left out.
`

// A span holds the first and the last minor release that declare something.
type span struct{ first, last int }

type spans map[string]span

func (s spans) see(name string, minor int) { s[name] = span{cmp.Or(s[name].first, minor), minor} }

// within gives the releases that added and removed something, or 0 where it reaches the end of whole.
func (s span) within(whole span) (added, removed int) {
	if s.first > whole.first {
		added = s.first
	}
	if s.last < whole.last {
		removed = s.last + 1
	}
	return added, removed
}

// history compares the releases, of which the first is oldestMinor.
func history(apis []api) map[string]string {
	types, fields, served := spans{}, spans{}, map[string]*typeDecl{}
	all := span{oldestMinor, oldestMinor + len(apis) - 1}
	for i, declared := range apis {
		for _, decl := range declared.served {
			served[decl.pkg.apiVersion()+"."+decl.name] = decl
		}
		for name, definition := range declared.definitions {
			types.see(name, oldestMinor+i)
			if body, ok := strings.CutPrefix(definition, "object "); ok {
				for word := range strings.FieldsSeq(body) {
					fields.see(name+"."+word[:strings.IndexAny(word, "?:")], oldestMinor+i)
				}
			}
		}
	}
	rows := map[string]string{}
	for name, decl := range served {
		rows[name] = kindRow(decl, types[name], all)
	}
	for name, field := range fields {
		holder := types[name[:strings.LastIndexByte(name, '.')]]
		if added, removed := field.within(holder); holder.last == all.last && added+removed > 0 {
			rows[name] = fmt.Sprint(added, removed)
		}
	}
	return rows
}

// kindRow reads the markers by which the API server stops serving a version before its source is gone.
func kindRow(decl *typeDecl, declared, all span) string {
	const grace = 3 // releases from a beta's start to its deprecation, and from there to its removal
	markers := map[string]string{}
	for _, marker := range decl.markers {
		if rest, ok := strings.CutPrefix(marker, "+k8s:prerelease-lifecycle-gen:"); ok {
			key, value, _ := strings.Cut(rest, "=")
			markers[key] = value
		}
	}
	minor := func(key string) int {
		n, _ := strconv.Atoi(strings.TrimPrefix(markers[key], "1."))
		return n
	}
	added, removed := declared.within(all)
	added = cmp.Or(added, minor("introduced"))
	if isPrerelease := strings.ContainsAny(decl.pkg.version, "ab"); isPrerelease && minor("introduced") > 0 {
		planned := cmp.Or(minor("removed"), cmp.Or(minor("deprecated"), minor("introduced")+grace)+grace)
		removed = min(cmp.Or(removed, planned), planned)
	}
	return fmt.Sprint(added, removed)
}

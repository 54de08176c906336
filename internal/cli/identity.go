package cli

import (
	"fmt"
	"io"
	"strconv"

	"github.com/krmpipe/krmpipe/internal/kpt/pipeline"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// printIdentityChanges tells which objects an apply would delete. Names are often a setter's
// value, so this goes to the log and is no finding.
func printIdentityChanges(log io.Writer, changes []pipeline.IdentityChange) {
	const mostLines = 10
	if len(changes) == 0 {
		return
	}
	fmt.Fprintf(log, "the render changes the identity of %s; an apply deletes what was applied under the old one\n", finding.Count(len(changes), "object"))
	groups := groupMoves(changes)
	left := len(changes)
	for _, group := range groups[:min(len(groups), mostLines)] {
		fmt.Fprintln(log, "    ", finding.Printable(describeChanges(group)))
		left -= len(group)
	}
	if left > 0 {
		fmt.Fprintf(log, "     and %d more\n", left)
	}
}

// groupMoves makes one group of the objects that only go from one namespace to one other. Any
// other change is a group of its own. Moves come first, as they are few lines for many objects.
func groupMoves(changes []pipeline.IdentityChange) [][]pipeline.IdentityChange {
	var moves, others [][]pipeline.IdentityChange
	groupOf := map[[2]string]int{}
	for _, change := range changes {
		if !onlyMoves(change) {
			others = append(others, []pipeline.IdentityChange{change})
			continue
		}
		route := [2]string{change.Old.Namespace, change.New.Namespace}
		if _, known := groupOf[route]; !known {
			groupOf[route] = len(moves)
			moves = append(moves, nil)
		}
		moves[groupOf[route]] = append(moves[groupOf[route]], change)
	}
	return append(moves, others...)
}

func onlyMoves(change pipeline.IdentityChange) bool {
	return change.New != nil && change.New.GroupKind == change.Old.GroupKind && change.New.Name == change.Old.Name
}

func describeChanges(group []pipeline.IdentityChange) string {
	old, now := group[0].Old, group[0].New
	text := fmt.Sprintf("%s %q", old.Kind, old.Name)
	switch {
	case now == nil:
		return text + " is removed"
	case len(group) > 1:
		text += fmt.Sprintf(" and %d more move", len(group)-1)
	case onlyMoves(group[0]):
		text += " moves"
	case now.GroupKind != old.GroupKind:
		text += fmt.Sprintf(" becomes %s %q of group %q", now.Kind, now.Name, now.Group)
	default:
		text += fmt.Sprintf(" becomes %q", now.Name)
	}
	if now.Namespace == old.Namespace {
		return text
	}
	if !onlyMoves(group[0]) {
		text += " and moves"
	}
	return text + " from " + describeNamespace(old.Namespace) + " to " + describeNamespace(now.Namespace)
}

func describeNamespace(name string) string {
	if name == "" {
		return "no namespace"
	}
	return "namespace " + strconv.Quote(name)
}

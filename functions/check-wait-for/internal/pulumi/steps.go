package pulumi

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/theory/jsonpath"
	"github.com/theory/jsonpath/spec"
	legacy "k8s.io/client-go/util/jsonpath"

	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A step is one segment of a path, in whichever dialect that was written.
type step struct {
	kind stepKind
	name string
	// filter holds alternatives, each a set of tests that must all pass. An empty one may be anything.
	filter [][]test
}

type stepKind int

const (
	field stepKind = iota
	position
	filter
	// many is a wildcard, slice or union.
	many
	descend
)

// A test says that a member's field equals a literal.
type test struct {
	path    []step
	literal string
	kind    kinds.Type
}

// parseSteps parses the text between the braces with the parser that the provider links.
func parseSteps(path string, provider Version) ([]step, error) {
	if provider < rfc9535 {
		return parseLegacy(path)
	}
	if !strings.HasPrefix(path, "$") {
		path = "$" + path
	}
	parsed, err := jsonpath.Parse(path)
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "jsonpath: "))
	}
	var steps []step
	for _, segment := range parsed.Query().Segments() {
		s := step{kind: many}
		if segment.IsDescendant() {
			s.kind = descend
		} else if selectors := segment.Selectors(); len(selectors) == 1 {
			switch selector := selectors[0].(type) {
			case spec.Name:
				s = step{kind: field, name: string(selector)}
			case spec.Index:
				s.kind = position
			case spec.SliceSelector:
				// [0:1] and [-1:] select one member at most.
				if selector.Step() > 0 && (selector.Start() == -1 || selector.End() == selector.Start()+1) {
					s.kind = position
				}
			case *spec.FilterSelector:
				s = step{kind: filter, filter: alternatives(selector.LogicalOr)}
			}
		}
		steps = append(steps, s)
	}
	return steps, nil
}

// equality matches a comparison as the library prints it, which is its only way to show one.
var equality = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^@((?:\["[^"\\\]]*"\])*) == (".*"|true|false|-?[\d.]+)$`)
})

func alternatives(or spec.LogicalOr) [][]test {
	var all [][]test
	for _, and := range or {
		if paren, ok := and[0].(*spec.ParenExpr); ok && len(and) == 1 {
			all = append(all, alternatives(paren.LogicalOr)...)
			continue
		}
		var tests []test
		for _, expr := range and {
			match := equality().FindStringSubmatch(spec.And(expr).String())
			if match == nil {
				continue
			}
			t := test{literal: match[2], kind: kinds.Number}
			if text, err := strconv.Unquote(t.literal); err == nil {
				t.literal, t.kind = text, kinds.String
			} else if t.literal == "true" || t.literal == "false" {
				t.kind = kinds.Boolean
			}
			for name := range strings.FieldsFuncSeq(match[1], func(r rune) bool { return r == ']' }) {
				t.path = append(t.path, step{name: name[2 : len(name)-1]})
			}
			tests = append(tests, t)
		}
		all = append(all, tests)
	}
	return all
}

func parseLegacy(path string) (steps []step, err error) {
	parsed, err := legacy.Parse("", "{"+path+"}")
	if err != nil {
		return nil, err
	}
	for _, root := range parsed.Root.Nodes {
		if list, ok := root.(*legacy.ListNode); ok {
			steps = append(steps, legacySteps(list)...)
		}
	}
	return steps, nil
}

func legacySteps(list *legacy.ListNode) []step {
	var steps []step
	for _, node := range list.Nodes {
		switch node := node.(type) {
		case *legacy.ListNode:
			steps = append(steps, legacySteps(node)...)
		case *legacy.FieldNode:
			if node.Value != "" {
				steps = append(steps, step{name: node.Value})
			}
		case *legacy.ArrayNode:
			steps = append(steps, step{kind: map[bool]stepKind{true: position, false: many}[node.Params[1].Derived]})
		case *legacy.FilterNode:
			steps = append(steps, step{kind: filter, filter: [][]test{legacyTests(node)}})
		case *legacy.WildcardNode, *legacy.UnionNode:
			steps = append(steps, step{kind: many})
		default:
			steps = append(steps, step{kind: descend})
		}
	}
	return steps
}

func legacyTests(node *legacy.FilterNode) []test {
	if node.Operator != "==" || len(node.Right.Nodes) != 1 {
		return nil
	}
	t := test{path: legacySteps(node.Left)}
	switch literal := node.Right.Nodes[0].(type) {
	case *legacy.TextNode:
		t.literal, t.kind = literal.Text, kinds.String
	case *legacy.BoolNode:
		t.literal, t.kind = fmt.Sprint(literal.Value), kinds.Boolean
	case *legacy.IntNode:
		t.literal, t.kind = fmt.Sprint(literal.Value), kinds.Number
	default:
		return nil
	}
	return []test{t}
}

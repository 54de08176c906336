package template

import (
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// Execute runs a Go template, and returns the values that it read too. The result is [Unknown]
// if the template does not parse or passes a limit.
func Execute(text string, parameters *document.Node) (filled string, read []*document.Node) {
	tree := parse.New("")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", map[string]*parse.Tree{}); err != nil {
		return Unknown, nil
	}
	e := &execution{variables: []variable{{"$", parameters}}}
	e.list(tree.Root, parameters)
	if e.givenUp {
		return Unknown, nil
	}
	return e.out.String(), e.read
}

type execution struct {
	out       strings.Builder
	variables []variable
	read      []*document.Node
	steps     int
	// made is the size of all that functions have returned.
	made    int
	givenUp bool
}

type variable struct {
	name  string
	value *document.Node
}

func (e *execution) list(list *parse.ListNode, dot *document.Node) {
	e.steps++
	if list == nil {
		return
	}
	for _, n := range list.Nodes {
		e.steps++
		e.givenUp = e.givenUp || e.steps > maxSteps || e.out.Len() > maxText
		if e.givenUp {
			return
		}
		switch n := n.(type) {
		case *parse.TextNode:
			e.out.Write(n.Text)
		case *parse.ActionNode:
			value := e.pipeline(n.Pipe, dot)
			e.declare(n.Pipe, value)
			if len(n.Pipe.Decl) == 0 {
				e.out.WriteString(printed(value))
			}
		case *parse.IfNode:
			e.branch(&n.BranchNode, dot)
		case *parse.WithNode:
			e.branch(&n.BranchNode, dot)
		case *parse.RangeNode:
			e.branch(&n.BranchNode, dot)
		default:
			e.givenUp = true
		}
	}
}

func (e *execution) branch(b *parse.BranchNode, dot *document.Node) {
	scope := len(e.variables)
	value := e.pipeline(b.Pipe, dot)
	switch {
	case document.Text(value) == Unknown:
		e.out.WriteString(Unknown)
		// Either arm may have assigned to a variable.
		for i := 1; i < scope; i++ {
			e.variables[i].value = unknown()
		}
	case !isTrue(value):
		e.declare(b.Pipe, value)
		e.list(b.ElseList, dot)
	case b.NodeType == parse.NodeRange:
		e.loop(b, value)
	case b.NodeType == parse.NodeWith:
		e.declare(b.Pipe, value)
		e.list(b.List, value)
	default:
		e.declare(b.Pipe, value)
		e.list(b.List, dot)
	}
	e.variables = e.variables[:scope]
}

func (e *execution) loop(b *parse.BranchNode, over *document.Node) {
	var rounds [][2]*document.Node
	for i, item := range document.Items(over) {
		rounds = append(rounds, [2]*document.Node{document.NewPlain(strconv.Itoa(i)), document.Resolve(item)})
	}
	for key, value := range document.Fields(over) {
		rounds = append(rounds, [2]*document.Node{key, document.Resolve(value)})
	}
	if document.TypeOf(over) == document.Map {
		slices.SortFunc(rounds, func(a, b [2]*document.Node) int { return strings.Compare(a[0].Value, b[0].Value) })
	}
	// A number, or a text, has no entries.
	e.givenUp = e.givenUp || len(rounds) == 0
	scope := len(e.variables)
	for _, round := range rounds {
		e.declare(b.Pipe, round[2-len(b.Pipe.Decl):]...)
		e.list(b.List, round[1])
		e.variables = e.variables[:scope]
	}
}

func (e *execution) declare(pipe *parse.PipeNode, values ...*document.Node) {
	for i, declared := range pipe.Decl[:min(len(pipe.Decl), len(values))] {
		if pipe.IsAssign {
			e.variable(declared.Ident[0]).value = values[i]
		} else {
			e.variables = append(e.variables, variable{declared.Ident[0], values[i]})
		}
	}
}

func (e *execution) variable(name string) *variable {
	for i := range slices.Backward(e.variables) {
		if e.variables[i].name == name {
			return &e.variables[i]
		}
	}
	return &variable{name, unknown()}
}

func (e *execution) pipeline(pipe *parse.PipeNode, dot *document.Node) *document.Node {
	var piped []*document.Node
	for _, command := range pipe.Cmds {
		var arguments []*document.Node
		for _, argument := range command.Args[1:] {
			arguments = append(arguments, e.operand(argument, dot))
		}
		if function, isCall := command.Args[0].(*parse.IdentifierNode); isCall {
			piped = []*document.Node{e.call(function.Ident, append(arguments, piped...))}
		} else {
			piped = []*document.Node{e.operand(command.Args[0], dot)}
		}
	}
	return piped[0]
}

func (e *execution) operand(n parse.Node, dot *document.Node) *document.Node {
	switch n := n.(type) {
	case *parse.DotNode:
		return e.fields(dot, nil)
	case *parse.FieldNode:
		return e.fields(dot, n.Ident)
	case *parse.VariableNode:
		return e.fields(e.variable(n.Ident[0]).value, n.Ident[1:])
	case *parse.ChainNode:
		return e.fields(e.operand(n.Node, dot), n.Field)
	case *parse.PipeNode:
		return e.pipeline(n, dot)
	case *parse.IdentifierNode:
		return e.call(n.Ident, nil)
	case *parse.StringNode:
		return document.NewString(n.Text)
	case *parse.NumberNode, *parse.BoolNode:
		return document.NewPlain(n.String())
	}
	return nil
}

func (e *execution) fields(n *document.Node, keys []string) *document.Node {
	for _, key := range keys {
		n = field(n, key)
	}
	if n != nil {
		e.read = append(e.read, n)
	}
	return n
}

func (e *execution) call(name string, arguments []*document.Node) *document.Node {
	const maxMade = 16 * maxText
	if e.givenUp {
		return unknown()
	}
	result := call(name, arguments)
	if result == nil {
		return nil
	}
	for n := range document.Nodes(result) {
		e.made += 1 + len(n.Value)
		if e.made > maxMade {
			e.givenUp = true
			return unknown()
		}
	}
	return e.fields(result, nil)
}

func isTrue(n *document.Node) bool {
	switch document.TypeOf(n) {
	case document.Null:
		return false
	case document.Boolean:
		value, _ := document.ParseBool(n.Value)
		return value
	case document.Integer, document.Float:
		value, _ := strconv.ParseFloat(n.Value, 64)
		return value != 0
	case document.String:
		return n.Value != ""
	default:
		return len(n.Content) > 0
	}
}

// printed returns a value as Go prints it. Nobody means to print a list or a map that way.
func printed(n *document.Node) string {
	switch document.TypeOf(n) {
	case document.Null:
		return "<no value>"
	case document.Boolean:
		return strconv.FormatBool(isTrue(n))
	case document.List, document.Map:
		return Unknown
	default:
		return n.Value
	}
}

package script

import (
	"cmp"
	"maps"
	"regexp"
	"slices"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
)

// reModule gives the results of starlib's re, which are not those of Python's: Go's syntax, ${1}
// in a replacement, and no use of flags or of count.
func reModule() *starlarkstruct.Module {
	p := patterns{}
	methods := functions{"search": p.onText(search), "match": p.onText(match), "findall": p.onText(findAll), "split": p.split, "sub": p.sub}
	all := maps.Clone(methods)
	all["compile"] = func(c call) (starlark.Value, error) {
		re, err := p.unpack(c)
		if err != nil {
			return nil, err
		}
		return methods.bound(starlark.String(re.String())).module("regexp"), nil
	}
	return all.module("re")
}

// patterns holds those that a script has used, so that a loop compiles each once.
type patterns map[string]*regexp.Regexp

// unpack returns the pattern, which is the first argument. parameters names those between it and the flags.
func (p patterns) unpack(c call, parameters ...any) (*regexp.Regexp, error) {
	var pattern string
	err := c.unpack(slices.Concat([]any{"pattern", &pattern}, parameters, []any{"flags?", new(int)})...)
	if err == nil && p[pattern] == nil {
		p[pattern], err = regexp.Compile(pattern)
	}
	return p[pattern], err
}

func (p patterns) onText(result func(re *regexp.Regexp, text string) starlark.Value) func(call) (starlark.Value, error) {
	return func(c call) (starlark.Value, error) {
		var text string
		re, err := p.unpack(c, "string", &text)
		if err != nil {
			return nil, err
		}
		return result(re, text), nil
	}
}

func (p patterns) split(c call) (starlark.Value, error) {
	var text string
	var most int
	re, err := p.unpack(c, "string", &text, "maxsplit?", &most)
	if err != nil {
		return nil, err
	}
	return tupleOf(re.Split(text, cmp.Or(most, -1))), nil
}

func (p patterns) sub(c call) (starlark.Value, error) {
	var replacement, text string
	re, err := p.unpack(c, "repl", &replacement, "string", &text, "count?", new(int))
	if err != nil {
		return nil, err
	}
	return starlark.String(re.ReplaceAllString(text, replacement)), nil
}

func findAll(re *regexp.Regexp, text string) starlark.Value {
	return tupleOf(re.FindAllString(text, -1))
}

// bound returns the functions with their first argument given.
func (f functions) bound(first starlark.Value) functions {
	bound := functions{}
	for name, run := range f {
		bound[name] = func(c call) (starlark.Value, error) {
			c.args = append(starlark.Tuple{first}, c.args...)
			return run(c)
		}
	}
	return bound
}

// search returns where the first match starts and ends, or None.
func search(re *regexp.Regexp, text string) starlark.Value {
	at := re.FindStringIndex(text)
	if at == nil {
		return starlark.None
	}
	return starlark.NewList([]starlark.Value{starlark.MakeInt(at[0]), starlark.MakeInt(at[1])})
}

// match returns a tuple for each match anywhere in the text: the match, and then its groups.
func match(re *regexp.Regexp, text string) starlark.Value {
	var matches []starlark.Value
	for _, groups := range re.FindAllStringSubmatch(text, -1) {
		matches = append(matches, tupleOf(groups))
	}
	return starlark.NewList(matches)
}

func tupleOf(texts []string) starlark.Tuple {
	tuple := make(starlark.Tuple, len(texts))
	for i, text := range texts {
		tuple[i] = starlark.String(text)
	}
	return tuple
}

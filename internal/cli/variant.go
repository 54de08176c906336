package cli

import (
	"fmt"
	"slices"
	"strings"

	applysetters "github.com/krmpipe/krmpipe/functions/apply-setters"
	"github.com/krmpipe/krmpipe/internal/kpt/pipeline"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// A pair is an argument of the form KEY=VALUE.
type pair struct{ key, value string }

// parsePairs keeps the last value of a key that is repeated. Its error does not quote an argument, which may be a secret.
func parsePairs(args []string, what string) ([]pair, error) {
	var pairs []pair
	for i, arg := range args {
		key, value, found := strings.Cut(arg, "=")
		if !found || key == "" {
			return nil, fmt.Errorf("argument %d of %s is not of the form KEY=VALUE", i+1, what)
		}
		pairs = append(slices.DeleteFunc(pairs, func(p pair) bool { return p.key == key }), pair{key, value})
	}
	return pairs, nil
}

// give writes the values of --set into the packages in memory. Some package must know each name.
func give(packages []*tree.Package, values []pair) error {
	for _, set := range values {
		found := false
		for _, root := range packages {
			known, err := applysetters.Give(root.Resources(), set.key, set.value)
			if err != nil {
				return err
			}
			// A package that could not be read may know it, and has a better error.
			found = found || known || finding.Failed(root.Faults())
		}
		if !found {
			return unknownSetter(packages, set.key)
		}
	}
	return nil
}

func unknownSetter(packages []*tree.Package, name string) error {
	var names []string
	for _, root := range packages {
		for _, setter := range applysetters.List(root.Resources()) {
			names = append(names, setter.Name)
		}
	}
	if len(names) == 0 {
		return fmt.Errorf("there is no setter %q, nor any other", name)
	}
	slices.Sort(names)
	return fmt.Errorf("there is no setter %q; %s", name, finding.Suggest(name, slices.Compact(names)))
}

// checkGiven fails if the render has overwritten a value of --set, so that the next would undo it.
func checkGiven(results []*pipeline.Result, values []pair) error {
	for _, result := range results {
		if len(values) == 0 || finding.Failed(result.Findings) {
			continue
		}
		for _, setter := range applysetters.List(result.Resources) {
			overwritten := func(p pair) bool { return p.key == setter.Name && !applysetters.Holds(setter.Value, p.value) }
			if setter.Given != nil && slices.ContainsFunc(values, overwritten) {
				return fmt.Errorf("--set cannot give %q, since the pipeline writes its value at %s; set what that comes from",
					setter.Name, positionOf(*setter.Given))
			}
		}
	}
	return nil
}

//go:build e2e

package e2e

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// A place is one value of an object: the content of holder at index.
type place struct {
	holder *document.Node
	index  int
}

func (p place) value() *document.Node { return p.holder.Content[p.index] }

func (p place) inMap() bool { return document.TypeOf(p.holder) == document.Map }

func (p place) put(n *document.Node) { p.holder.Content[p.index] = n }

// places lists the values of an object, but for those that say where it is sent.
func places(object *document.Node) []place {
	fixed := []*document.Node{
		document.Get(object, "apiVersion"), document.Get(object, "kind"),
		document.Get(object, "metadata"), document.Get(object, "metadata", "namespace"),
	}
	// A dry run allocates no port, and so takes a number that an apply would not.
	for _, port := range document.Items(object, "spec", "ports") {
		fixed = append(fixed, document.Get(port, "nodePort"))
	}
	var all []place
	for holder := range document.Nodes(object) {
		for i, value := range holder.Content {
			if p := (place{holder, i}); (!p.inMap() || i%2 == 1) && !slices.Contains(fixed, value) {
				all = append(all, p)
			}
		}
	}
	return all
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// makeMistake returns a copy of an object with one everyday mistake, which the server may or may not mind.
func makeMistake(object *document.Node, random *rand.Rand) *document.Node {
	object = document.Copy(object)
	p := pick(random, places(object)...)
	pick(random, slices.Concat(structuralMistakes(p, random), valueMistakes(p, random))...)()
	return object
}

func structuralMistakes(p place, random *rand.Rand) []func() {
	holder, value := p.holder, p.value()
	if !p.inMap() {
		leaveOut := func() { holder.Content = slices.Delete(holder.Content, p.index, p.index+1) }
		repeat := func() { holder.Content = append(holder.Content, document.Copy(value)) }
		return []func(){leaveOut, repeat}
	}
	leaveOut := func() { holder.Content = slices.Delete(holder.Content, p.index-1, p.index+1) }
	misspellKey := func() {
		holder.Content[p.index-1] = document.NewString(misspelt(holder.Content[p.index-1].Value, random))
	}
	outdent := func() {
		if i := 2 * random.IntN(len(value.Content)/2); document.Get(holder, value.Content[i].Value) == nil {
			holder.Content = append(holder.Content, value.Content[i:i+2]...)
			value.Content = slices.Delete(value.Content, i, i+2)
		}
	}
	if document.TypeOf(value) == document.Map && len(value.Content) > 0 {
		return []func(){leaveOut, misspellKey, outdent}
	}
	return []func(){leaveOut, misspellKey}
}

func valueMistakes(p place, random *rand.Rand) []func() {
	value, text := p.value(), p.value().Value
	put := func(choices ...*document.Node) func() { return func() { p.put(pick(random, choices...)) } }
	plain, quoted := document.NewPlain, document.NewString
	switch kind := document.TypeOf(value); {
	case kind == document.Boolean:
		return []func(){put(quoted(text), plain(strconv.FormatBool(text != "true")))}
	case kind == document.Integer:
		return []func(){put(quoted(text)), put(plain("0"), plain("-1"), plain(strings.TrimPrefix(text+"000", "000")))}
	case kind == document.String && text != "":
		return []func(){
			put(plain("true"), plain("8080"), document.NewList(value)),
			put(quoted(misspelt(text, random)), quoted(misspelt(text, random)), quoted("")),
			put(quoted(text+"_v2"), quoted(text+" "), quoted(strings.ToUpper(text)), quoted(text+"-"+strings.Repeat("x", 60))),
		}
	case kind == document.List && len(value.Content) > 0:
		return []func(){put(value.Content[0])} // its dash is left out
	}
	return nil
}

func misspelt(word string, random *rand.Rand) string {
	i := random.IntN(len(word))
	return pick(random, word[:i]+word[i+1:], strings.ToLower(word), strings.ToUpper(word[:1])+word[1:], word+"s")
}

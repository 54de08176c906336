package applyreplacements

import (
	"cmp"
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// The keys of a selector that name an object, in the order of an [identity].
var identityKeys = [...]string{"kind", "name", "namespace", "group", "version"}

// An identity holds an object's value for each of identityKeys.
type identity [len(identityKeys)]string

func identityOf(r *document.Resource) identity {
	group := r.Group()
	return identity{r.Kind(), r.Name(), cmp.Or(r.Namespace(), "default"), group, strings.TrimPrefix(r.APIVersion(), group+"/")}
}

// A word is text that matches itself and, as in kustomize, what it matches as a regular expression.
type word struct {
	text string
	// regex is nil if the text is no regular expression, or one that means only itself.
	regex *regexp.Regexp
}

// newWord returns a word whose expression must match the whole of a text, or else any part of it.
func newWord(text string, anchored bool) word {
	w := word{text: text}
	if !anchored {
		w.regex, _ = regexp.Compile(text)
	} else if regexp.QuoteMeta(text) != text {
		w.regex, _ = regexp.Compile(`^(?:` + text + `)$`)
	}
	return w
}

func (w word) matches(text string) bool {
	return w.text == text || w.regex != nil && w.regex.MatchString(text)
}

// A selector takes the objects that have all that it states.
type selector struct {
	node     *document.Node
	identity [len(identityKeys)]word
	// labels and annotations are nil if they are not stated.
	labels, annotations labels.Selector
}

// readIdentity reads the keys that a source shares with a target's selectors.
func readIdentity(s function.Settings, expressions bool) selector {
	sel := selector{node: s.Node}
	for i, key := range identityKeys {
		sel.identity[i] = word{text: s.Text(key)}
		if expressions {
			sel.identity[i] = newWord(s.Text(key), true)
		}
	}
	return sel
}

func readSelector(s function.Settings, expressions bool) selector {
	parse := func(key string) labels.Selector {
		if s.Text(key) == "" {
			return nil
		}
		parsed, err := labels.Parse(s.Text(key))
		if err != nil {
			s.Invalid(key, "a selector, such as `app=cart,tier!=db`")
		}
		return parsed
	}
	sel := readIdentity(s, expressions)
	sel.labels, sel.annotations = parse("labelSelector"), parse("annotationSelector")
	return sel
}

func (s *selector) matchesIdentity(id *identity) bool {
	for i, want := range s.identity {
		if want.text != "" && !want.matches(id[i]) {
			return false
		}
	}
	return true
}

func (s *selector) matchesMetadata(o *object) bool {
	return (s.labels == nil || s.labels.Matches(o.entries("labels"))) && (s.annotations == nil || s.annotations.Matches(o.entries("annotations")))
}

func (s *selector) selects(o *object) bool { return s.matchesIdentity(&o.id) && s.matchesMetadata(o) }

// rejects is kustomize's reading of an entry of reject: its names and its selectors each reject by themselves.
func (s *selector) rejects(o *object) bool {
	hasNames, hasSelectors := s.identity != [len(identityKeys)]word{}, s.labels != nil || s.annotations != nil
	return hasNames && s.matchesIdentity(&o.id) || hasSelectors && s.matchesMetadata(o)
}

// An object is a resource, with the draft of it that replacements read and edit.
type object struct {
	written, draft *document.Resource
	id             identity
	// file is its path inside its package.
	file string
}

// entries returns the object's labels or annotations, the latter with its path as under kpt.
func (o *object) entries(field string) labels.Set {
	set := labels.Set{}
	for key, value := range document.Fields(document.Get(o.draft.Root, "metadata", field)) {
		set[key.Value] = document.Text(value)
	}
	if field == "annotations" {
		set[function.PathAnnotation], set[function.LegacyPathAnnotation] = o.file, o.file
	}
	return set
}

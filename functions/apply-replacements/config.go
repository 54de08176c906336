package applyreplacements

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// A replacement is one entry of the configuration.
type replacement struct {
	// number counts the entries from 1.
	number int
	// literal is sourceValue, or nil if the value is that of the source.
	literal    *document.Node
	source     selector
	sourcePath path
	sourcePart options
	targets    []target
}

type target struct {
	selector selector
	reject   []selector
	paths    []path
	options
}

// options name a part of a string, unless the delimiter is "".
type options struct {
	delimiter string
	index     int
	create    bool
}

// A configReader reads the entries for one version of the catalog's function.
type configReader struct {
	// expressions is set if the names in a target's selectors are regular expressions.
	expressions bool
}

func (c configReader) read(pass *function.Pass) []replacement {
	var all []replacement
	for i, s := range pass.Settings("replacements").Sections("replacements", "source", "sourceValue", "targets") {
		one := replacement{number: i + 1}
		if (s.Get("source") == nil) == (s.Get("sourceValue") == nil) || s.Get("targets") == nil {
			s.Report(s.Node, function.ConfigInvalid.New("replacement %d needs targets, and one of source and sourceValue", one.number))
		}
		if s.Get("sourceValue") != nil {
			one.literal = document.NewPlain(s.Text("sourceValue"))
			if document.TypeOf(s.Get("sourceValue")) == document.String {
				one.literal = document.NewString(s.Text("sourceValue"))
			}
		}
		source := section(s, "source", "fieldPath", "options")
		one.source, one.sourcePart = readIdentity(source, false), readOptions(source)
		one.sourcePath = readPath(source, source.Get("fieldPath"))
		for _, t := range s.Sections("targets", "select", "reject", "fieldPaths", "options") {
			one.targets = append(one.targets, c.readTarget(t))
		}
		all = append(all, one)
	}
	return all
}

func (c configReader) readTarget(s function.Settings) target {
	if s.Get("select") == nil {
		s.Report(s.Node, function.ConfigInvalid.New("the target has no select").WithHint("write `select: {}` for every resource"))
	}
	t := target{selector: readSelector(section(s, "select", selectorKeys...), c.expressions), options: readOptions(s)}
	for _, reject := range s.Sections("reject", slices.Concat(identityKeys[:], selectorKeys)...) {
		t.reject = append(t.reject, readSelector(reject, c.expressions))
	}
	if kind := document.TypeOf(s.Get("fieldPaths")); kind != document.List && kind != document.Null {
		s.Invalid("fieldPaths", "a list")
	}
	for _, n := range document.Items(s.Node, "fieldPaths") {
		t.paths = append(t.paths, readPath(s, n))
	}
	if t.paths == nil {
		t.paths = []path{readPath(s, nil)}
	}
	return t
}

var selectorKeys = []string{"labelSelector", "annotationSelector"}

// section returns a map that names objects, and may have the further keys.
func section(s function.Settings, key string, further ...string) function.Settings {
	return s.Section(key, slices.Concat(identityKeys[:], further)...)
}

// readPath reads the path at n. With none it is metadata.name.
func readPath(s function.Settings, n *document.Node) path {
	p, ok := parsePath(document.Text(n), cmp.Or(n, s.Node))
	if !ok || n != nil && len(document.Resolve(n).Content) > 0 {
		s.Report(n, function.ConfigInvalid.New("the field path is malformed").WithHint("write it as in spec.containers.[name=app].image"))
	}
	return p
}

func readOptions(parent function.Settings) options {
	s := parent.Section("options", "delimiter", "index", "create", "encoding")
	o := options{delimiter: s.Text("delimiter"), create: s.Bool("create")}
	if text := s.Text("index"); text != "" {
		var err error
		if o.index, err = strconv.Atoi(text); err != nil {
			s.Invalid("index", "an integer")
		}
	}
	return o
}

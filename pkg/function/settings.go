package function

import (
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// omitItems is the key by which any validator is told to return no items.
const omitItems = "omitItems"

// Settings is one map of configuration, read strictly: a value of the wrong shape is
// reported, and reads as absent. The map may be nil.
type Settings struct {
	Node *document.Node
	// Report is told of each fault, with the node that has it.
	Report func(*document.Node, finding.Finding)
	// In is the resource that holds the map. If it is nil, findings come with no fix.
	In *document.Resource
}

// Settings returns the function's configuration, which may hold only the known keys. They
// stand under `data` in a ConfigMap, and at the top in any other kind.
func (p *Pass) Settings(known ...string) Settings {
	if p.function.Validator {
		known = append(slices.Clip(known), omitItems)
	}
	var s Settings
	if p.Config != nil && p.Config.Kind() == "ConfigMap" {
		s = p.Envelope("data").Section("data", known...)
	} else {
		s = p.Envelope(known...)
	}
	// kustomize fails a function under `validators:` that echoes its input. Anywhere else, no items means no files.
	if p.function.Validator && s.Bool(omitItems) {
		if p.omitItems = p.FromKustomize || len(p.Resources) == 0; !p.omitItems {
			s.Report(s.Get(omitItems), ConfigInvalid.New("%s is only for kustomize's `validators:`; here it could delete every file", omitItems).
				WithHint("remove it"))
		}
	}
	return s
}

// Configured reports whether the function has a configuration of one of the kinds, and else
// tells what it needs. kustomize leaves the kind of a configuration to its author.
func (p *Pass) Configured(kinds ...string) bool {
	switch {
	case p.Config == nil:
		p.Report(nil, nil, ConfigInvalid.New("%s has no configuration", p.function.Name).
			WithHint("give it one of the kind %s", finding.Quoted(kinds, "or")))
	case !slices.Contains(kinds, p.Config.Kind()) && !p.FromKustomize:
		p.Report(p.Config, document.Get(p.Config.Root, "kind"), ConfigInvalid.New("%s takes no configuration of the kind %q", p.function.Name, p.Config.Kind()).
			WithHint("%s", finding.Suggest(p.Config.Kind(), kinds)))
	default:
		return true
	}
	return false
}

// Envelope returns the top of the function's configuration, which may hold only the known
// keys besides those of every object.
func (p *Pass) Envelope(known ...string) Settings {
	s := Settings{In: p.Config, Report: func(n *document.Node, f finding.Finding) { p.Report(p.Config, n, f) }}
	if p.Config == nil {
		return s
	}
	return s.Strict(p.Config.Root, slices.Concat(known, []string{"apiVersion", "kind", "metadata"})...)
}

// Strict returns the settings in the map n, and reports its unknown keys. With none known, any key goes.
func (s Settings) Strict(n *document.Node, known ...string) Settings {
	if kind := document.TypeOf(n); kind != document.Map && kind != document.Null {
		s.Report(n, ConfigInvalid.New("the configuration has %s where it needs a map", kind))
	}
	for key := range document.Fields(n) {
		if len(known) > 0 && !slices.Contains(known, key.Value) {
			f := ConfigInvalid.New("the configuration has the unknown key %q", key.Value).WithHint("%s", finding.Suggest(key.Value, known))
			if near := finding.Nearest(key.Value, known); near != "" && s.In != nil && document.Get(n, near) == nil {
				f = f.WithGuess(s.In.RenameEdit(key, near))
			}
			s.Report(key, f)
		}
	}
	return Settings{Node: n, Report: s.Report, In: s.In}
}

// Section returns the map under key. In a ConfigMap, which holds only strings, it may be YAML text.
func (s Settings) Section(key string, known ...string) Settings {
	inner, n := s.structure(key)
	return inner.Strict(n, known...)
}

// Sections returns the maps in the list under key, which may be YAML text too.
func (s Settings) Sections(key string, known ...string) []Settings {
	inner, n := s.structure(key)
	if kind := document.TypeOf(n); kind != document.List && kind != document.Null {
		s.Invalid(key, "a list")
	}
	var sections []Settings
	for _, item := range document.Items(n) {
		sections = append(sections, inner.Strict(item, known...))
	}
	return sections
}

// structure returns the value under key, parsed if it is text, and settings that report faults in it.
func (s Settings) structure(key string) (Settings, *document.Node) {
	n := s.Get(key)
	if document.TypeOf(n) != document.String {
		return s, n
	}
	parsed, ok := document.ParseValue(n.Value)
	if !ok {
		s.Invalid(key, "valid YAML")
	}
	return Settings{Report: func(_ *document.Node, f finding.Finding) { s.Report(n, f) }}, parsed
}

// Get returns the value under key, or nil.
func (s Settings) Get(key string) *document.Node { return document.Get(s.Node, key) }

// Invalid reports that the value under key is not what it must be.
func (s Settings) Invalid(key, want string) {
	s.Report(s.Get(key), ConfigInvalid.New("the configuration key %q must be %s", key, want))
}

// Text returns the scalar under key as it is spelt, or "".
func (s Settings) Text(key string) string {
	if kind := document.TypeOf(s.Get(key)); kind == document.List || kind == document.Map {
		s.Invalid(key, "a single value")
	}
	return document.Text(s.Node, key)
}

// Bool returns the boolean under key, quoted or not, and false if there is none.
func (s Settings) Bool(key string) bool {
	text := s.Text(key)
	value, ok := document.ParseBool(text)
	if !ok && text != "" {
		s.Invalid(key, "true or false")
	}
	return value
}

// List returns the scalars under key, given as a list, as YAML text for one, or separated by commas.
func (s Settings) List(key string) []string {
	n := s.Get(key)
	if text := strings.TrimSpace(document.Text(n)); strings.HasPrefix(text, "[") || strings.HasPrefix(text, "- ") {
		_, n = s.structure(key)
	} else if document.TypeOf(n) == document.Map {
		s.Invalid(key, "a list")
	}
	words := strings.Fields(strings.ReplaceAll(document.Text(n), ",", " "))
	for _, item := range document.Items(n) {
		if item = document.Resolve(item); len(item.Content) > 0 {
			s.Invalid(key, "a list of single values")
		}
		words = append(words, document.Text(item))
	}
	return words
}

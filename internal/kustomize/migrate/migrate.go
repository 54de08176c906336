// Package migrate rewrites the deprecated fields of a kustomization into today's, keeping
// every comment and all other lines. It does not build: whether a rewrite keeps the build is
// for [Rewrite.Risk] or its caller to say.
package migrate

import (
	"errors"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// The rules of a kustomization's form.
var (
	BareString = finding.Rule{ID: "patch-bare-string", Severity: finding.Error, Summary: "An entry of patches is a bare string, which kustomize 5 cannot load."}
	Deprecated = finding.Rule{ID: "field-deprecated", Severity: finding.Warning, Summary: "A kustomization uses a deprecated field."}
)

// A Field is one thing to rewrite, named by its key.
type Field = kustomization.Field

// The fields, in the order in which they are rewritten.
const (
	// BarePatches are strings under patches, live or commented out.
	BarePatches    = kustomization.Patches
	StrategicMerge = kustomization.PatchesStrategicMerge
	JSON6902       = kustomization.PatchesJSON6902
	CommonLabels   = kustomization.CommonLabels
	Bases          = kustomization.Bases
	ImageTags      = kustomization.ImageTags
	// Env is the key of that name in any generator.
	Env Field = "env"
)

// A recipe says how a field becomes its successor.
type recipe struct {
	field, successor Field
	// reshape steps bring the entries into the successor's form, still under the old key.
	reshape []pass
	// first is set if the entries run before those that the successor has.
	first bool
	// synonym is set if kustomize's loader makes this very rewrite, so that no build can change.
	synonym bool
}

// A pass edits the kustomization under key, and returns its new text.
type pass func(k *text, key string) ([]byte, error)

var recipes = []recipe{
	{field: BarePatches, reshape: []pass{unshare, keyEntries, keyCommentedEntries}},
	{field: StrategicMerge, successor: kustomization.Patches, reshape: []pass{unshare, keyEntries, keyCommentedEntries}, first: true},
	{field: JSON6902, successor: kustomization.Patches},
	{field: CommonLabels, successor: kustomization.Labels, reshape: []pass{nestLabels}},
	{field: Bases, successor: kustomization.Resources, synonym: true},
	{field: ImageTags, successor: kustomization.Images, synonym: true},
	{field: Env, reshape: []pass{listEnvs}, synonym: true},
}

// A Rewrite is a field that one kustomization has.
type Rewrite struct {
	Field Field
	// Finding reports the field as it stands.
	Finding finding.Finding
	// Neutral is set if the rewrite cannot change a build: it is a synonym, or there is no build before it.
	Neutral bool

	resource *document.Resource
}

// Survey returns the rewrites that a kustomization needs, and findings for what has none.
func Survey(r *document.Resource) (rewrites []Rewrite, rest []finding.Finding) {
	for _, recipe := range recipes {
		if f, ok := recipe.survey(r); ok {
			rewrites = append(rewrites, Rewrite{recipe.field, f, recipe.synonym || recipe.field == BarePatches, r})
		}
	}
	for _, old := range [...]struct {
		field Field
		hint  string
	}{
		{kustomization.Vars, "move each to replacements by hand; vars resolve last and inside strings, so no rewrite is safe in general"},
		{kustomization.HelmChartInflationGenerator, "move it to helmCharts and helmGlobals by hand, and compare the builds"},
	} {
		if key, value := viewOf(r).Entry(old.field); len(document.Items(value)) > 0 {
			rest = append(rest, r.Locate(key, Deprecated.New("%s is deprecated", key.Value).WithHint("%s", old.hint)))
		}
	}
	if twice := Ambiguities(r); len(twice) > 0 && len(rewrites) > 0 {
		var repairs []Rewrite
		for _, w := range rewrites {
			// Bare strings are repaired where they stand, whichever key counts.
			if w.Field == BarePatches {
				repairs = append(repairs, w)
			} else {
				rest = append(rest, w.Declined("a key is repeated, so it is unclear which entries are meant to count"))
			}
		}
		if len(repairs) < len(rewrites) {
			return repairs, append(rest, twice...)
		}
	}
	return rewrites, rest
}

func (recipe recipe) survey(r *document.Resource) (finding.Finding, bool) {
	const hint = "run krmpipe fix"
	key, value := viewOf(r).Entry(recipe.field)
	switch recipe.field {
	case BarePatches:
		if i := slices.IndexFunc(document.Items(value), isScalar); i >= 0 {
			return r.Locate(document.Items(value)[i], BareString.New("patches has a bare string as an entry, which kustomize 5 cannot load").
				WithHint("write `- path: FILE`, or %s", hint)), true
		}
		f := r.Locate(key, BareString.New("patches has a commented-out bare string, which kustomize 5 cannot load once it is enabled").
			WithHint("write `#- path: FILE`, or %s", hint))
		f.Severity = finding.Warning
		return f, hasCommentedBareEntries(r)
	case Env:
		for _, generator := range generators(r.Root) {
			if key, _ := document.EntryFold(generator, string(Env)); key != nil {
				return r.Locate(key, Deprecated.New("env is deprecated in favour of envs").WithHint(hint)), true
			}
		}
		return finding.Finding{}, false
	}
	if key == nil {
		return finding.Finding{}, false
	}
	return r.Locate(key, Deprecated.New("%s is deprecated in favour of %s", key.Value, recipe.successor).WithHint(hint)), true
}

func viewOf(r *document.Resource) kustomization.View { return kustomization.View{Root: r.Root} }

func isScalar(n *document.Node) bool {
	return document.TypeOf(n) != document.Map && document.TypeOf(n) != document.List
}

// In returns the rewrite as part of another kustomization with the same text, whose paths start elsewhere.
func (w Rewrite) In(r *document.Resource) Rewrite {
	w.resource = r
	return w
}

// Offer returns the finding for a report on the kustomization with that text. It has a fix, and
// advises krmpipe fix, only where no comparison of builds is needed to know that it will be made.
func (w Rewrite) Offer(text []byte, around Surroundings) finding.Finding {
	if obstacle := w.Obstacle(around); obstacle != "" {
		return w.Finding.WithHint("rewrite it by hand: %s", obstacle)
	}
	if risk := w.Risk(around); risk != "" {
		return w.Risky(risk)
	}
	if _, err := Apply(text, w.Field); err != nil {
		return w.Finding.WithHint("rewrite it by hand: %v", err)
	}
	f := w.Finding
	at := finding.Position{File: f.File, Line: f.Line, Column: f.Column}
	f.Fix = &finding.Fix{Safe: true, Edits: []finding.Edit{{Operation: finding.Migrate, Position: at, Value: string(w.Field)}}}
	return f
}

// Risky returns the finding for a rewrite that only a comparison of builds can vouch for.
func (w Rewrite) Risky(risk string) finding.Finding {
	return w.Finding.WithHint("compare the builds when you rewrite it: %s", risk)
}

// Declined returns the finding for a rewrite that is not made.
func (w Rewrite) Declined(reason string) finding.Finding {
	f := w.Finding
	f.Message += "; it stays, because " + reason
	return f.WithHint("rewrite it by hand, and compare the builds")
}

// Ambiguities reports repeated keys, also those that differ only in letter case.
func Ambiguities(r *document.Resource) []finding.Finding {
	found := r.DuplicateKeys()
	seen := map[string]string{}
	for key := range document.Fields(r.Root) {
		if other, twice := seen[strings.ToLower(key.Value)]; twice {
			found = append(found, r.Locate(key, document.DuplicateKey.New("kustomize reads %q and %q as one key", other, key.Value).
				WithHint("merge the two")))
		}
		seen[strings.ToLower(key.Value)] = key.Value
	}
	return found
}

// Apply returns the text of a kustomization with the fields rewritten. The error says why it cannot be.
func Apply(data []byte, fields ...Field) ([]byte, error) {
	k, err := parseText(data)
	if err != nil {
		return nil, err
	}
	comments := len(k.comments())
	for _, recipe := range recipes {
		if !slices.Contains(fields, recipe.field) {
			continue
		}
		passes := recipe.reshape
		if recipe.successor != "" {
			passes = append(slices.Clip(passes), recipe.move)
		}
		if recipe.successor == kustomization.Patches {
			// A move can bring further comments under patches.
			passes = append(passes, func(k *text, _ string) ([]byte, error) { return keyCommentedEntries(k, string(recipe.successor)) })
		}
		for _, do := range passes {
			if data, err = do(k, string(recipe.field)); err == nil && !k.untouched() {
				k, err = parseText(data)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	if len(k.comments()) < comments {
		return nil, errors.New("a comment would be lost")
	}
	return data, nil
}

func generators(root *document.Node) []*document.Node {
	return kustomization.View{Root: root}.Items(kustomization.ConfigMapGenerator, kustomization.SecretGenerator)
}

// listEnvs turns each generator's env into the last of its envs.
func listEnvs(k *text, key string) ([]byte, error) {
	for _, generator := range generators(k.root) {
		env, file := document.EntryFold(generator, key)
		envs, list := document.EntryFold(generator, "envs")
		if env == nil {
			continue
		}
		var files []*document.Node
		if document.Text(file) != "" {
			files = []*document.Node{document.Copy(file)}
		}
		if envs == nil {
			k.Set(env, document.NewString("envs"))
			k.Set(file, document.NewList(files...))
			continue
		}
		if comments := k.Comments(env, file); len(comments) > 0 && files != nil {
			files[0].LineComment = comments[0].Text
		}
		k.Set(list, document.NewList(append(slices.Clone(document.Items(list)), files...)...))
		k.Delete(document.Resolve(generator), env.Value)
	}
	return k.spliced()
}

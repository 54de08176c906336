package preview

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/change"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/internal/secrets"
	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/index"
)

// What stands for a secret, and what follows it in the later version if it has changed.
const (
	hidden      = "(secret value hidden)"
	changedMark = " (changed)"
)

// A veil hides the secrets of one unit.
type veil struct {
	// secrets holds the values that were copied out of Secrets into other fields.
	secrets []string
}

// secretsOf returns what a build, or a setter, has put both into a Secret and elsewhere. u may be nil.
func secretsOf(r *repository.Repository, u *units.Unit, state *change.State) []string {
	if u == nil || state.Target.Applier != function.Kpt {
		return state.Secrets
	}
	return secrets.Find(secrets.Around(r, u.Files)).SetterValues()
}

// A side is one version of an object, with its keys sorted and its values spelt in one way.
type side struct {
	id   index.ID
	root *document.Node
}

func (v veil) side(state *change.State, object *document.Resource) *side {
	if object == nil {
		return nil
	}
	root := asApplied(state, object)
	normalize(root)
	return &side{state.ID(object), root}
}

func normalize(n *document.Node) {
	for _, child := range n.Content {
		normalize(child)
	}
	switch document.TypeOf(n) {
	case document.String:
		*n = *document.NewString(n.Value)
	case document.Map:
		entries := slices.Collect(slices.Chunk(n.Content, 2))
		slices.SortStableFunc(entries, func(a, b []*document.Node) int { return cmp.Compare(a[0].Value, b[0].Value) })
		n.Content = slices.Concat(entries...)
	default:
	}
}

func digestOf(s *side) [sha256.Size]byte { return sha256.Sum256(document.Encode(s.root)) }

// show returns the text of a side, or "" for nil. A hidden value is marked if it differs from that of the earlier side.
func (v veil) show(s, earlier *side) string {
	if s == nil {
		return ""
	}
	// Parsed as a file, it can tell which of its lines are a Secret's, also inside a patch or a chart's values.
	file, err := document.Parse("", document.Encode(s.root))
	if err != nil || len(file.Roots) != 1 {
		return "(the object cannot be shown)\n"
	}
	shown := document.Copy(file.Roots[0])
	var was *document.Node
	if earlier != nil {
		was = earlier.root
	}
	v.cover(file, file.Roots[0], shown, was)
	return string(document.Encode(shown))
}

// cover hides the secret values of n in shown, which is its copy. was is the earlier version of n, or nil.
func (v veil) cover(file *document.File, n, shown, was *document.Node) {
	switch document.TypeOf(n) {
	case document.Map:
		earlier := map[string]*document.Node{}
		for key, value := range document.Fields(was) {
			earlier[key.Value] = value
		}
		for i := 0; i+1 < min(len(n.Content), len(shown.Content)); i += 2 {
			v.cover(file, n.Content[i+1], shown.Content[i+1], earlier[n.Content[i].Value])
			if key := n.Content[i].Value; v.hide(key) != key {
				shown.Content[i] = document.NewString(v.hide(key))
			}
		}
	case document.List:
		earlier := slices.Concat(document.Items(was), make([]*document.Node, len(n.Content)))
		for i, item := range n.Content {
			v.cover(file, item, shown.Content[i], earlier[i])
		}
	default:
		text := v.hide(n.Value)
		if file.HoldsSecret(n.Line) {
			text = hidden
		}
		if text == n.Value {
			return
		}
		if was != nil && was.Value != n.Value && (text == hidden || text == v.hide(was.Value)) {
			text += changedMark
		}
		*shown = *document.NewString(text)
	}
}

// hide returns a text without the secrets in it. A short one is found by chance in any text, so it counts only as a whole.
func (v veil) hide(text string) string {
	const shortest = 4
	for _, secret := range v.secrets {
		if secret != "" && (secret == text || len(secret) >= shortest) {
			text = strings.ReplaceAll(text, secret, hidden)
		}
	}
	return text
}

package setnamespace

import (
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// moves knows what moves, by its old identity.
type moves struct {
	to            string
	objects       []object
	moved, stayed *index.Set
	// renamed holds the Namespace objects that move, and vacated also the namespaces whose
	// workloads do, or all that the input puts anywhere.
	renamed, vacated map[string]bool
	// home is the only namespace that objects leave, or "".
	home string
}

func newMoves(objects []object, to string) *moves { return &moves{to: to, objects: objects} }

// survey fills in the rest of m. It is put off until a reference or a patch is met.
func (m *moves) survey() {
	m.moved, m.stayed, m.renamed, m.vacated = &index.Set{}, &index.Set{}, map[string]bool{}, map[string]bool{}
	// sources tells, for each namespace that objects leave, whether a workload is among them.
	sources, livesElsewhere := map[string]bool{}, false
	for _, o := range m.objects {
		if o.to.Namespace == m.to && (o.from.Namespace == "" || o.from == o.to) {
			livesElsewhere = livesElsewhere || isWorkload(o)
		}
		switch from := o.from; {
		case from == o.to:
			m.stayed.Add(from)
		case from.GroupKind == index.Namespace:
			m.renamed[from.Name], m.vacated[from.Name], sources[from.Name] = true, true, true
		default:
			m.moved.Add(from)
			if from.Namespace != "" {
				sources[from.Namespace] = sources[from.Namespace] || isWorkload(o)
			}
			// cert-manager makes the Secret, so it moves with its Certificate.
			if name := document.Text(o.Root, "spec", "secretName"); name != "" && from.Group == "cert-manager.io" {
				m.moved.Add(index.ID{GroupKind: kinds.GroupKind{Kind: "Secret"}, Namespace: from.Namespace, Name: name})
			}
		}
	}
	for name, lived := range sources {
		// Kubernetes's own namespaces hold much more than any package puts there.
		if strings.HasPrefix(name, "kube-") {
			continue
		}
		if len(sources) == 1 {
			m.home = name
		}
		m.vacated[name] = lived || m.home == name && !livesElsewhere
	}
}

func isWorkload(o object) bool {
	return o.from.GroupKind == index.ServiceAccount || kinds.PodSpec(o.Resource) != nil
}

// placePatch works out where a patch goes. It finds its object by identity, so it moves only if that does.
func (m *moves) placePatch(r *document.Resource) object {
	if m.moved == nil {
		m.survey()
	}
	id := index.IDOf(r)
	o := object{r, id, id}
	// To kustomize, no namespace is the default one.
	unplaced, inDefault := id, id
	unplaced.Namespace, inDefault.Namespace = "", "default"
	switch {
	case id.GroupKind == index.Namespace && m.renamed[id.Name]:
		o.to.Name = m.to
	case m.moved.Has(id), id == unplaced && m.moved.Has(inDefault), id == inDefault && m.moved.Has(unplaced):
		o.to.Namespace = m.to
	}
	return o
}

// follows reports whether the target of a reference moves.
func (m *moves) follows(target index.ID) bool {
	if m.moved == nil {
		m.survey()
	}
	unplaced := target
	unplaced.Namespace = ""
	switch everything := target.Name == "" || target.Name == "*"; {
	case target.GroupKind == index.Namespace:
		return m.renamed[target.Namespace]
	case everything && (target.Kind == "*" || target.GroupKind == index.ServiceAccount),
		target.GroupKind == index.ServiceAccount && target.Name == "default":
		return m.vacated[target.Namespace] || m.moved.Has(target) && !everything
	case everything:
		target.Name = ""
		return m.renamed[target.Namespace] || m.moved.Has(target)
	case m.moved.Has(target):
		return true
	case m.renamed[target.Namespace] && !slices.Contains(kinds.SystemNamespaces(), target.Namespace):
		// The old namespace is gone, and whatever was expected in it with it.
		return !m.stayed.Has(target)
	}
	// An object that had no namespace was bound for the default one, or for its package's.
	bound := target.Namespace == "default" || target.Namespace == m.home || m.vacated[target.Namespace]
	return bound && m.moved.Has(unplaced) && !m.stayed.Has(target)
}

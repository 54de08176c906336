package index

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// An Entry is an object that a cluster will hold. It has no namespace if its kind has none, or if it may be in any.
type Entry struct {
	ID
	// Source is the object itself or, if Made is set, the one that it is made of.
	Source *document.Resource
	Made   bool
}

// WrittenName returns the name that the object had before a build gave it, or what it is made of, a prefix, a suffix or a hash.
func (e Entry) WrittenName() string {
	if e.Source.Origin != nil && e.Name == e.Source.Name() {
		return e.Source.WrittenName()
	}
	return e.Name
}

// A Stock is what a cluster holds once some objects are applied: those, and what is [Made] of them.
// A nil Stock is empty. It is safe for concurrent use.
type Stock struct {
	// shelves holds the entries by their kind. Those of Config Connector are under "*" too, as its
	// references seldom name a whole kind.
	shelves map[string]*shelf
	// patterns holds the entries whose name or kind is known only in part, by namespace, with "*" for all.
	patterns map[string][]Entry
	// operators holds the objects of which a chart or an operator may make anything, by name.
	operators map[string][]Entry
	pods      func() map[podLabel][]Entry
}

type shelf struct {
	entries []Entry
	// at holds the entries by namespace and name, with "*" for all the namespaces or names.
	at map[place][]Entry
	// renamed holds those that a build renamed, by the name that they were written with.
	renamed map[string][]Entry
	similar func() similarNames
}

const previousNames = "internal.config.kubernetes.io/previousNames"

func (x *Index) takeStock() *Stock {
	s := &Stock{shelves: map[string]*shelf{}, patterns: map[string][]Entry{}, operators: map[string][]Entry{}}
	s.pods = sync.OnceValue(x.indexPods)
	for _, r := range x.resources {
		own := x.EntryOf(r)
		if x.IsObject(r) {
			s.add(own)
		} else if !r.IsKustomization() {
			continue
		}
		// kustomize calls a function before it follows its renames into references.
		for name := range strings.FieldsFuncSeq(document.Text(r.Annotation(previousNames)), func(c rune) bool { return c == ',' }) {
			s.add(Entry{ID{own.GroupKind, "", name}, r, false})
		}
		for _, id := range Made(r, own.Namespace) {
			s.add(Entry{id, r, true})
		}
		if makesAnything(r) {
			spec := document.Get(r.Root, "spec")
			own.Namespace = cmp.Or(document.Text(spec, "targetNamespace"), document.Text(spec, "destination", "namespace"), own.Namespace)
			for _, name := range slices.Compact([]string{own.Name, cmp.Or(document.Text(spec, "releaseName"), own.Name)}) {
				s.operators[name] = append(s.operators[name], own)
			}
		}
	}
	return s
}

// EntryOf returns the entry of an object itself.
func (x *Index) EntryOf(r *document.Resource) Entry {
	id := x.ID(r)
	if x.Layers().Placed(r) || kinds.Placeholder(id.Namespace) {
		id.Namespace = ""
	}
	return Entry{ID: id.Pattern(), Source: r}
}

func (s *Stock) add(e Entry) {
	if strings.Contains(e.Namespace, "*") || isClusterVariant(e.Kind) {
		e.Namespace = ""
	}
	if strings.Contains(e.Kind, "*") || strings.Contains(e.Name, "*") {
		s.patterns[e.Namespace], s.patterns["*"] = append(s.patterns[e.Namespace], e), append(s.patterns["*"], e)
		return
	}
	s.shelve(e.Kind, e)
	if IsConfigConnector(e.GroupKind) {
		s.shelve("*", e)
	}
}

func (s *Stock) shelve(kind string, e Entry) {
	sh := s.shelves[kind]
	if sh == nil {
		sh = &shelf{at: map[place][]Entry{}, renamed: map[string][]Entry{}}
		sh.similar = sync.OnceValue(func() similarNames { return newSimilarNames(sh.entries) })
		s.shelves[kind] = sh
	}
	sh.entries = append(sh.entries, e)
	for _, at := range [...]place{{e.Namespace, e.Name}, {"*", e.Name}, {e.Namespace, "*"}} {
		sh.at[at] = append(sh.at[at], e)
	}
	if written := e.WrittenName(); written != e.Name {
		sh.renamed[written] = append(sh.renamed[written], e)
	}
}

// shelfOf never returns nil.
func (s *Stock) shelfOf(kind string) *shelf {
	if strings.HasPrefix(kind, "*") {
		kind = "*"
	}
	if s == nil || s.shelves[kind] == nil {
		return &shelf{}
	}
	return s.shelves[kind]
}

// mostEntries bounds each answer. Many namespaces may have one name, and each reference would go through them all.
const mostEntries = 64

// fitting returns the first of the entries that are of the target's kind.
func fitting(target ID, entries []Entry) []Entry {
	var found []Entry
	for _, e := range entries[:min(len(entries), mostEntries)] {
		if target.Fits(e.GroupKind) || e.Group == "*" && e.Kind == target.Kind {
			found = append(found, e)
		}
	}
	return found
}

// Find returns the entries that a reference's target is, or may be where a namespace is not known.
func (s *Stock) Find(target ID) []Entry {
	at := s.shelfOf(target.Kind).at
	var found []Entry
	for _, namespace := range reached(target.Namespace) {
		found = append(found, fitting(target, at[place{namespace, target.Name}])...)
	}
	return found
}

// reached returns the namespaces under which a stock keeps what may be in one.
func reached(namespace string) []string {
	if namespace == "" {
		return []string{"*"}
	}
	return []string{namespace, ""}
}

// Anywhere returns the entries of the target's kind and name, in whichever namespace.
func (s *Stock) Anywhere(target ID) []Entry {
	target.Namespace = ""
	return s.Find(target)
}

// Peers returns entries of the target's kind in its namespace, whatever their names.
func (s *Stock) Peers(target ID) []Entry {
	return fitting(target, s.shelfOf(target.Kind).at[place{target.Namespace, "*"}])
}

// Matching returns the entries whose name is known only in part, and may be the target's.
func (s *Stock) Matching(target ID) []Entry {
	if s == nil {
		return nil
	}
	fits := func(pattern, text string) bool {
		ok, _ := path.Match(pattern, text)
		return ok
	}
	var found []Entry
	for _, namespace := range reached(target.Namespace) {
		for _, e := range s.patterns[namespace] {
			if (e.Kind == target.Kind || e.Kind == "*") && fits(e.Name, target.Name) {
				found = append(found, e)
			}
		}
	}
	return found
}

// Namesakes returns the releases and custom resources that may make the target, since it is in
// their namespace and its name has theirs in it, as the names of what they make do.
func (s *Stock) Namesakes(target ID) []Entry {
	const mostWords = 12
	words := strings.SplitN(target.Name, "-", mostWords)
	var found []Entry
	for i := 0; s != nil && i < len(words); i++ {
		for j := range words[i:] {
			named := s.operators[strings.Join(words[i:i+j+1], "-")]
			for _, e := range named[:min(len(named), mostEntries)] {
				if e.SharesNamespace(target) {
					found = append(found, e)
				}
			}
		}
	}
	return found
}

// Renamed returns the entries, in whichever namespace, that had the target's name before a build
// gave them a prefix, a suffix or a hash.
func (s *Stock) Renamed(target ID) []Entry {
	sh := s.shelfOf(target.Kind)
	if found := fitting(target, sh.renamed[target.Name]); len(found) > 0 || len(sh.renamed) == 0 {
		return found
	}
	// An overlay knows an object by the name that its base gave it.
	return slices.DeleteFunc(s.Peers(target), func(e Entry) bool {
		isBetween := strings.Contains(target.Name, e.WrittenName()) && strings.Contains(e.Name, target.Name)
		return !isBetween || e.Name == target.Name
	})
}

// Similar returns the entries whose name is one slip of the hand from the target's.
func (s *Stock) Similar(target ID) []Entry {
	sh := s.shelfOf(target.Kind)
	if sh.similar == nil {
		return nil
	}
	var found []Entry
	for _, name := range sh.similar().to(target.Name) {
		found = append(found, s.Find(ID{target.GroupKind, target.Namespace, name})...)
	}
	return found
}

// SharesNamespace reports whether two identities are in one namespace, or may be.
func (id ID) SharesNamespace(other ID) bool {
	return id.Namespace == other.Namespace || id.Namespace == "" || other.Namespace == ""
}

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
	pods      func() map[podLabel][]*workload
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
		if !kinds.Builtin(own.GroupKind) && makesAnything(r) {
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
	if s.shelves[kind] == nil {
		s.shelves[kind] = newShelf()
	}
	s.shelves[kind].entries = append(s.shelves[kind].entries, e)
}

var emptyShelf = newShelf()

func (s *Stock) shelfOf(kind string) *shelf {
	if strings.HasPrefix(kind, "*") {
		kind = "*"
	}
	if s == nil || s.shelves[kind] == nil {
		return emptyShelf
	}
	return s.shelves[kind]
}

// Find returns the entries that a reference's target is, or may be where a namespace is not known.
func (s *Stock) Find(target ID) []Entry {
	if target.Namespace == "" {
		return s.Anywhere(target)
	}
	at := s.shelfOf(target.Kind).byPlace()
	return append(fitting(target, at[place{target.Namespace, target.Name}]), fitting(target, at[place{"", target.Name}])...)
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
	return fitting(target, s.shelfOf(target.Kind).byName()[target.Name])
}

// Peers returns all the entries in the target's namespace with its kind's name. The caller must not change the slice.
func (s *Stock) Peers(target ID) []Entry {
	return s.shelfOf(target.Kind).byNamespace()[target.Namespace]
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
	if s == nil || len(s.operators) == 0 {
		return nil
	}
	var found []Entry
	for _, name := range wordRuns(target.Name) {
		named := s.operators[name]
		for _, e := range named[:min(len(named), mostEntries)] {
			if e.SharesNamespace(target) {
				found = append(found, e)
			}
		}
	}
	return found
}

// wordRuns returns each run of a name's words: a, a-b and b for a-b.
func wordRuns(name string) []string {
	const mostWords = 12
	words := strings.SplitN(name, "-", mostWords)
	var runs []string
	for first := range words {
		for last := first; last < len(words); last++ {
			runs = append(runs, strings.Join(words[first:last+1], "-"))
		}
	}
	return runs
}

// Renamed returns the entries, in whichever namespace, that had the target's name before a build
// gave them a prefix, a suffix or a hash.
func (s *Stock) Renamed(target ID) []Entry {
	renamed := s.shelfOf(target.Kind).byWrittenName()
	found := fitting(target, renamed[target.Name])
	if len(found) > 0 || len(renamed) == 0 {
		return found
	}
	// An overlay knows an object by the name that its base gave it.
	for _, written := range wordRuns(target.Name) {
		found = append(found, fitting(target, renamed[written])...)
	}
	return slices.DeleteFunc(found, func(e Entry) bool { return e.Name == target.Name || !HasWords(e.Name, target.Name) })
}

// HasWords reports whether a name has all the words of another, in a row.
func HasWords(name, other string) bool { return strings.Contains("-"+name+"-", "-"+other+"-") }

// Similar returns the entries whose name, as it is built or as it is written, is one slip of the hand from the target's.
func (s *Stock) Similar(target ID) []Entry {
	sh := s.shelfOf(target.Kind)
	var found []Entry
	for _, name := range sh.similar().to(target.Name) {
		found = append(found, s.Find(ID{target.GroupKind, target.Namespace, name})...)
		found = append(found, fitting(target, sh.byWrittenName()[name])...)
	}
	return slices.DeleteFunc(found, func(e Entry) bool { return !e.SharesNamespace(target) })
}

// SharesNamespace reports whether two identities are in one namespace, or may be.
func (id ID) SharesNamespace(other ID) bool {
	return id.Namespace == other.Namespace || id.Namespace == "" || other.Namespace == ""
}

package units

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// PathMissing is the rule of a path that an applier is told to apply.
var PathMissing = finding.Rule{ID: "path-missing", Severity: finding.Error, Summary: "A Flux Kustomization or an Argo CD Application names a path that is not there."}

// A Request is a path that an applier asks of a source.
type Request struct {
	// Source is the source's [SourceKey], or any other name where its URL is not known.
	Source string
	// OnlyNamed is set where it is not.
	OnlyNamed bool
	Path      string
	// File holds the object that asks.
	File string
}

// SourceKey returns what all the URLs of one git repository have in common: its host and path,
// without scheme, user, port or suffix.
func SourceKey(url string) string {
	url = strings.ToLower(strings.TrimSpace(url))
	_, rest, hasScheme := strings.Cut(url, "://")
	if !hasScheme {
		rest = strings.Replace(url, ":", "/", 1)
	}
	host, name, _ := strings.Cut(rest, "/")
	host, _, _ = strings.Cut(host[strings.LastIndexByte(host, '@')+1:], ":")
	return host + "/" + strings.TrimSuffix(strings.Trim(name, "/"), ".git")
}

// LocalSources works out, with no network, which sources are this repository, and returns the
// folder that the paths of each start from.
//
// A source is this repository if a git remote says so. But a fork, a mirror or an unpacked archive
// has no such remote, and a source may not be declared at all. So otherwise the paths decide: at
// least half of them must be here, and either several are, or it is a bootstrap with no URL, or no
// other source is a better guess.
func (s *Survey) LocalSources(requests []Request) map[string]string {
	bySource := map[string][]Request{}
	for _, r := range requests {
		bySource[r.Source] = append(bySource[r.Source], r)
	}
	local, guesses := map[string]string{}, map[string]evidence{}
	for source, asked := range bySource {
		root := s.RootOf(asked[0].File)
		if root == nil {
			continue
		}
		if root.Git != nil && slices.ContainsFunc(root.Git.Remotes(), func(url string) bool { return SourceKey(url) == source }) {
			local[source] = root.Name
		} else if e := s.bestFolder(root.Name, asked); e.holdsItself || e.found > 0 && 2*e.found >= e.asked {
			guesses[source] = e
		}
	}
	const several = 3
	for _, source := range slices.SortedFunc(maps.Keys(guesses), func(a, b string) int { return cmp.Or(guesses[b].found-guesses[a].found, cmp.Compare(a, b)) }) {
		e := guesses[source]
		isAround := func(top string) bool {
			_, holds := s.Below(top, e.top)
			return holds
		}
		if e.found >= several || e.holdsItself && bySource[source][0].OnlyNamed || !slices.ContainsFunc(slices.Collect(maps.Values(local)), isAround) {
			local[source] = e.top
		}
	}
	return local
}

// evidence counts the paths of a source that are found from one folder.
type evidence struct {
	top          string
	asked, found int
	// holdsItself is set if a path holds the very file that asks for it, as in a bootstrap.
	holdsItself bool
}

// bestFolder tries each folder from the root down to the files that ask, since a repository may
// be kept inside another, and an artifact may be made of one folder.
func (s *Survey) bestFolder(root string, requests []Request) evidence {
	tops, isTop := []string{root}, map[string]bool{root: true}
	// asked holds each path once, by its first folder.
	asked, seen := map[string][]Request{}, map[string]bool{}
	for _, r := range requests {
		inside, _ := s.Below(root, r.File)
		for dir := path.Dir(inside); dir != "." && dir != "/"; dir = path.Dir(dir) {
			if top := path.Join(root, dir); !isTop[top] {
				tops, isTop[top] = append(tops, top), true
			}
		}
		// Every repository has its top folder.
		r.Path = path.Join(".", path.Clean("/"+r.Path))
		if first, _, _ := strings.Cut(r.Path, "/"); r.Path != "." && !seen[r.Path] && !strings.ContainsAny(r.Path, "${}") {
			asked[first], seen[r.Path] = append(asked[first], r), true
		}
	}
	slices.SortStableFunc(tops[1:], func(a, b string) int { return len(a) - len(b) })
	var best evidence
	for _, top := range tops {
		e := evidence{top: top, asked: len(seen)}
		for _, first := range s.NamesIn(top) {
			for _, r := range asked[first] {
				if dir := path.Join(top, r.Path); s.IsDir(dir) {
					_, holds := s.Below(dir, r.File)
					e.found, e.holdsItself = e.found+1, e.holdsItself || holds
				}
			}
		}
		if e.found > best.found {
			best = e
		}
		// The usual case needs no search.
		if 2*best.found > best.asked {
			break
		}
	}
	return best
}

// MissingPath returns the finding for the path in the node n of an applier's object, which is not
// a folder below top. consequence says what the applier does then.
func (s *Survey) MissingPath(object *document.Resource, n *document.Node, top, consequence string) finding.Finding {
	name := document.Text(n)
	f := PathMissing.New("%s names the path %q, which is not a folder of this repository, so %s", object, name, consequence).
		WithHint("give the path from the top of the repository").About(name)
	if near := s.NearestName(top, strings.TrimPrefix(name, "/")); near != "" {
		f = f.WithHint("did you mean %q?", near).WithGuess(object.SetEdit(n, near))
	}
	return object.Locate(n, f)
}

// OtherSource returns the finding that what an applier takes from another repository is not checked.
func OtherSource(source string) finding.Finding {
	return function.Unchecked("outside source", source, "%s is not this repository, so what is applied from it is not checked", source).
		WithHint("run krmpipe check there")
}

// SubmoduleGap returns the finding that a path is not checked, as it lies in a submodule that is not here.
func SubmoduleGap(name string) finding.Finding {
	return function.Unchecked("submodule path", name, "%s lies in a submodule that is not checked out, so it is not checked", name).
		WithHint("run git submodule update --init")
}

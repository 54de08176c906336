package units

import (
	"path"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/krmpipe/krmpipe/internal/config"
	"github.com/krmpipe/krmpipe/internal/kustomize"
	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/index"
)

// A Survey is what all finders share: the files of the repositories around the named paths.
type Survey struct {
	*repository.Repository
	Config *config.Config
	Graph  *kustomize.Graph
	// Files holds the manifests that may start a unit: not those that are excluded, nor test fixtures.
	Files []string
	// Kustomizations holds those among the files.
	Kustomizations []*kustomize.Kustomization
	// Findings holds the faults of folders, and what is passed over. Those under a named path are reported.
	Findings []finding.Finding
	// Unrestricted is set once an applier is found that runs kustomize with its load restrictor off.
	// What else the repository holds is then most likely written for it too.
	Unrestricted bool
	// UsesArgoCD is set if the repository has Applications or their annotations. What no Application
	// here names is then likely applied by one elsewhere, which gives it a namespace.
	UsesArgoCD bool
	// Owners holds all that the finders have met, also those whose objects are not here.
	Owners []*Owner

	// Spares reports whether a unit of some files in a folder is of no interest. A finder then need
	// not do the costly part of finding it, though what it says of other units is less sure for that.
	// It is nil if all are of interest.
	Spares func(dir string, files []string) bool
	// Shared is set where two commits are compared, and Earlier in the survey of the earlier one.
	Shared  *SharedBuilds
	Earlier bool

	claimed map[string]bool
	// dormant holds the folders that an applier names, though nothing applies that applier's object.
	dormant map[string]bool
	// defaulted holds the kinds that some patch is aimed at as a whole.
	defaulted func() map[string]bool
	// byName holds the objects of all the files by kind and name.
	byName func() map[[2]string][]*document.Resource
	// written holds the same objects, with what is made of them.
	written func() *index.Stock
}

// NewSurvey lists a repository, and reads its kustomizations and the files under its named paths.
func NewSurvey(r *repository.Repository, c *config.Config) *Survey {
	listing := r.List()
	s := &Survey{Repository: r, Config: c, Graph: kustomize.NewGraph(r), Findings: listing.Faults, claimed: map[string]bool{}, dormant: map[string]bool{}}
	s.defaulted = sync.OnceValue(s.findDefaulted)
	s.byName = sync.OnceValue(s.indexObjects)
	s.written = StockOf(func() []*document.Resource { return s.resourcesIn(s.Files) })
	fixtures := fixtureFinder{Repository: r, config: c, folders: map[string]string{}}
	var kustomizations []string
	for _, name := range listing.Files {
		if c.Excludes(name) {
			continue
		}
		if folder := fixtures.folderOf(name); folder != "" {
			s.Findings = append(s.Findings, fixtureGap(folder)...)
			continue
		}
		s.Files = append(s.Files, name)
		if document.IsKustomizationFile(name) {
			kustomizations = append(kustomizations, name)
		}
	}
	s.Findings = slices.DeleteFunc(s.Findings, func(f finding.Finding) bool { return f.Gap.What == "" && fixtures.folderOf(f.File) != "" })
	for _, chart := range listing.Charts {
		if fixtures.folderOf(chart) == "" {
			s.Findings = append(s.Findings, ChartGap(chart).At(finding.Position{File: chart, Line: 1, Column: 1}))
		}
	}
	s.Kustomizations = s.Graph.Add(kustomizations)
	return s
}

// ReadAhead parses the files under the named paths on a core that the finders leave idle, and returns what stops that.
func (s *Survey) ReadAhead() (stop func()) {
	var stopped atomic.Bool
	var reader sync.WaitGroup
	reader.Go(func() {
		for _, name := range s.Files {
			if !stopped.Load() && s.IsNamed(name) {
				s.Read(name)
			}
		}
	})
	return func() {
		stopped.Store(true)
		reader.Wait()
	}
}

// DropRenderedCharts takes back that a chart is not checked, where a kustomization may render it.
func (s *Survey) DropRenderedCharts() {
	s.Findings = slices.DeleteFunc(s.Findings, func(f finding.Finding) bool { return f.Gap.What == helmChart && s.Graph.Runs(f.File) })
}

// Claim keeps later finders from some files.
func (s *Survey) Claim(files []string) {
	for _, name := range files {
		s.claimed[name] = true
	}
}

// Claimed reports whether an earlier finder has claimed a file.
func (s *Survey) Claimed(name string) bool { return s.claimed[name] }

// MarkDormant notes a folder that is written for an applier, which would give it a namespace and
// variables if it were switched on.
func (s *Survey) MarkDormant(dir string) { s.dormant[dir] = true }

// Wants reports whether a unit is made from anything that the user named.
func (s *Survey) Wants(u *Unit) bool {
	return u.Path == finding.Stdin || slices.ContainsFunc(u.Files, s.IsNamed)
}

// Mentioning returns the files that hold a word, parsed. It spares a check of a few paths from
// parsing the rest of the repository.
func (s *Survey) Mentioning(word string) []*tree.File {
	files := make([]*tree.File, len(s.Files))
	tree.Each(Indexes(len(files)), func(i int) {
		if s.Mentions(s.Files[i], word) {
			files[i] = s.Read(s.Files[i])
		}
	})
	return slices.DeleteFunc(files, func(file *tree.File) bool { return file == nil })
}

// Indexes returns the numbers from 0 up to n, for [tree.Each].
func Indexes(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// Target returns how an applier applies what is at a path, with the user's word on it.
func (s *Survey) Target(applier function.Applier, name string) function.Target {
	stated := s.Config.At(name)
	target := function.Target{Applier: applier, Namespace: stated.Namespace, Deployed: stated.Deployed, Closed: stated.Closed}
	if applier == function.Unknown && !stated.Deployed && (s.dormant[name] || s.dormant[path.Dir(name)]) {
		target.NamespaceUnknown, target.NamespaceReplaced, target.Variables = true, true, true
	}
	if applier == function.Unknown {
		target.Defaulted, target.NamespaceLikely = s.defaulted(), s.UsesArgoCD
	}
	return target
}

func (s *Survey) findDefaulted() map[string]bool {
	var patches []*document.Node
	for _, k := range s.Kustomizations {
		patches = append(patches, k.View.Items(kustomization.Patches)...)
	}
	for _, file := range s.Mentioning("kustomize.toolkit.fluxcd.io") {
		for _, r := range file.Resources {
			patches = append(patches, document.Items(r.Root, "spec", "patches")...)
		}
	}
	defaulted := map[string]bool{}
	for _, patch := range patches {
		if document.Text(patch, "target", "name") == "" {
			defaulted[document.Text(patch, "target", "kind")] = true
		}
	}
	return defaulted
}

// Beside finds objects in the repository's files, other than some.
func (s *Survey) Beside(own []string) function.Neighbours {
	return func(kind, name string) []*document.Resource {
		found := slices.Clone(s.byName()[[2]string{kind, name}])
		return slices.DeleteFunc(found, func(r *document.Resource) bool { return slices.Contains(own, r.Path) })
	}
}

func (s *Survey) indexObjects() map[[2]string][]*document.Resource {
	all := map[[2]string][]*document.Resource{}
	for _, file := range s.Mentioning("kind") {
		for _, r := range file.Resources {
			key := [2]string{r.Kind(), r.Name()}
			all[key] = append(all[key], r)
		}
	}
	return all
}

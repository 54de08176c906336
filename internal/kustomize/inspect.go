package kustomize

import (
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/kpt/pipeline"
	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/kustomize/migrate"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// The rules of the paths that a kustomization names.
var (
	FileMissing  = finding.Rule{ID: "file-missing", Severity: finding.Error, Summary: "A kustomization names a file or base that is not there."}
	FileRepeated = finding.Rule{ID: "file-repeated", Severity: finding.Error, Summary: "A kustomization lists a file or base twice."}
	Restricted   = finding.Rule{ID: "load-restricted", Severity: finding.Warning, Summary: "A kustomization reads a file outside its own folder."}
)

// An inspection is what can be told of one kustomization without building it.
type inspection struct {
	faults []finding.Finding
	// broken is set if a fault says why no build can succeed.
	broken bool
	// unsound holds the entries of resources that such a fault is about.
	unsound []swap
	// ignored holds the faults of files that are made later, and reaching that of files outside its folder.
	ignored, reaching []finding.Finding
	// text, if not nil, is built in place of the file: bare strings are repaired, and outsiders swapped.
	text                     []byte
	lacksObjects, lacksSteps bool
	// runsPrograms is set if a function or Helm is to run.
	runsPrograms bool
	// functions holds those that may run, and standIns the files that kustomize gets for them, by name.
	functions []plugin
	standIns  map[string][]byte
}

// A Builder says how kustomize is run on a kustomization.
type Builder struct {
	// FromGit is set if it sees only what is committed.
	FromGit bool
	// Unrestricted is set if its load restrictor is known to be off.
	Unrestricted bool
}

// Faults returns what is wrong with k itself and with the files that it names, and whether that rules out any build.
func (k *Kustomization) Faults(b Builder) (faults []finding.Finding, broken bool) {
	i := k.inspect()
	faults = slices.Clone(i.faults)
	if !b.Unrestricted {
		faults = append(faults, i.reaching...)
	}
	if b.FromGit {
		return append(faults, i.ignored...), i.broken || len(i.ignored) > 0
	}
	return faults, i.broken
}

func (g *Graph) inspect(k *Kustomization) *inspection {
	i := &inspection{faults: slices.Clone(k.Findings), standIns: map[string][]byte{}}
	if k.Resource == nil {
		if len(i.faults) == 0 {
			i.faults = append(i.faults, BuildFailed.New("the kustomization is empty, or is not a map").At(finding.Position{File: k.Path, Line: 1, Column: 1}))
		}
		i.broken = true
		return i
	}
	i.inspectForm(g, k)
	if f, isAstray := g.astray(k); isAstray {
		i.faults, i.broken = append(i.faults, f), true
		return i
	}
	listed := map[string]bool{}
	for _, link := range k.Links {
		faults, isMadeLater := g.checkLink(k, link, listed[link.File]), g.isMadeLater(link)
		if isMadeLater {
			i.ignored = append(i.ignored, faults...)
		} else {
			i.faults, i.broken = append(i.faults, faults...), i.broken || finding.Failed(faults)
		}
		if link.Role == kustomization.Resource && !isMadeLater && finding.Failed(faults) {
			i.unsound = append(i.unsound, swap{link.Field, link.Node, ""})
		}
		listed[link.File] = listed[link.File] || link.Role == kustomization.Resource
		if g.ReachesOutside(k, link) && i.reaching == nil {
			i.reaching = []finding.Finding{reaching(k, link)}
		}
	}

	i.inspectOutsiders(g, k)
	i.faults, i.reaching = g.AtHome(i.faults), g.AtHome(i.reaching)
	return i
}

// inspectOutsiders swaps the entries that kustomize must not see: for what was fetched, for the
// stand-ins of functions that may run, and else for nothing.
func (i *inspection) inspectOutsiders(g *Graph, k *Kustomization) {
	var swaps []swap
	for _, link := range k.Links {
		if g.remotes[link.Path] != nil && link.File != "" && !link.ReadByStep() {
			swaps = append(swaps, swap{link.Field, link.Node, g.localPath(k, link)})
		}
	}
	// An earlier commit's program cannot be run, and today's would hide what its change brings.
	isOnDisk := !slices.ContainsFunc(g.programsOf(k), g.Repository.DiffersFromDisk)
	for _, o := range g.Outsiders(k) {
		for _, p := range o.plugins {
			i.faults = append(i.faults, g.checkPlugin(p)...)
		}
		mayRun := g.mayRun(o) && isOnDisk
		i.runsPrograms = i.runsPrograms || mayRun
		switch {
		case !mayRun:
			i.faults = append(i.faults, k.Resource.Locate(o.Entry, o.Gap(k.Resource.PlaceOf(o.Entry).String())))
			i.lacksObjects = i.lacksObjects || o.makesObjects()
			i.lacksSteps = i.lacksSteps || !o.makesObjects() && o.Field != kustomization.Validators
			swaps = append(swaps, swap{o.Field, o.Entry, ""})
		case len(o.plugins) > 0:
			swaps = append(swaps, swap{o.Field, o.Entry, i.standIn(g, k, o)})
		}
	}
	if len(swaps) > 0 && i.text == nil {
		i.text = swapped(k.Data, swaps)
	} else if len(swaps) > 0 {
		i.text = swapped(i.text, swaps)
	}
}

// inspectForm reports deprecated fields and bare strings, and repairs those so that the rest can be checked.
func (i *inspection) inspectForm(g *Graph, k *Kustomization) {
	original := k.original()
	if original == nil {
		return
	}
	rewrites, rest := migrate.Survey(original.Resource)
	i.faults = slices.Concat(i.faults, rest, migrate.Ambiguities(original.Resource))
	for _, rewrite := range rewrites {
		around := g.Surroundings(original.Dependents()...)
		offer := rewrite.Offer(original.Data, around)
		if offer.Fix != nil && k != original {
			if risk := rewrite.RiskInDraft(k.Resource, around); risk != "" {
				offer = rewrite.Risky(risk)
			}
		}
		i.faults = append(i.faults, offer)
		if rewrite.Finding.Severity == finding.Error {
			i.text, _ = migrate.Apply(k.Data, rewrite.Field)
		}
	}
}

// checkLink reports a path that leads nowhere or is listed twice, or else the faults of the file that it leads to.
func (g *Graph) checkLink(k *Kustomization, link Link, listed bool) []finding.Finding {
	var f finding.Finding
	switch {
	case link.Leads == ToRemote:
		return nil
	case link.Leads == ToUnfetched:
		return []finding.Finding{unfetched(k, link)}
	case link.Leads == ToOutside:
		return []finding.Finding{g.outside(k, link)}
	case link.Leads == ToNothing && link.Field == kustomization.HelmCharts:
		return nil // Helm may find it in the chart
	case link.Leads == ToNothing:
		f = g.missing(k, link)
	case link.Role == kustomization.Resource && listed:
		f = FileRepeated.New("%q is listed twice, so kustomize finds each of its objects twice", link.Path).
			WithHint("remove one").WithFix(k.Resource.DeleteEdit(link.Node))
		// A component that only patches builds all the same, and may do something the second time.
		if link.Field == kustomization.Components {
			f.Severity, f.Fix.Safe = finding.Warning, false
		}
	case link.Leads == ToFolder && link.Base == nil:
		f = FileMissing.New("%q is a folder with no kustomization in it", link.Path).WithHint("add a kustomization.yaml there, or list its files")
	case link.Base == nil && link.Role != kustomization.Data:
		return fileFaults(g.Read(k, link), link.Role)
	default:
		return nil
	}
	return []finding.Finding{k.Resource.Locate(link.Node, f.About(link.Path))}
}

// fileFaults returns what is wrong with a file of objects, a patch or a configuration.
func fileFaults(file *tree.File, role kustomization.Role) []finding.Finding {
	var faults []finding.Finding
	for _, f := range file.Findings {
		// Only an object needs its apiVersion and kind.
		if role == kustomization.Resource || f.Rule != tree.Incomplete.ID {
			faults = append(faults, f)
		}
	}
	for _, r := range file.Resources {
		for _, key := range r.RepeatedKeys() {
			// A patch's keys get through only if they merge into a map that is there.
			f := document.DuplicateKey.New("%s has the key %q twice in one map, which kustomize may reject", r, key.Value)
			if role == kustomization.Resource {
				f = document.DuplicateKey.New("%s has the key %q twice in one map, which kustomize rejects", r, key.Value)
				f.Severity = finding.Error
			}
			faults = append(faults, r.Locate(key, f.WithHint("merge the two, or remove one")))
		}
	}
	// A patch that shows no kind of its own may be bound for a Secret.
	for i := 0; role != kustomization.Resource && len(file.Resources) == 0 && i < len(faults); i++ {
		faults[i].Excerpt = ""
	}
	return faults
}

// astray returns the one finding for a kustomization that finds none of its many paths, and so was written for another folder.
func (g *Graph) astray(k *Kustomization) (finding.Finding, bool) {
	const many = 4
	if len(k.Links) < many || slices.ContainsFunc(k.Links, func(link Link) bool { return link.Leads != ToNothing || g.isMadeLater(link) }) {
		return finding.Finding{}, false
	}
	first := k.Links[0]
	f := FileMissing.New("%s names %q, which does not exist, and neither do the other %d paths of this kustomization", first.Field, first.Path, len(k.Links)-1)
	return k.Resource.Locate(first.Node, f.WithHint("paths start from %s", k.Dir).About(first.Path)), true
}

func (g *Graph) missing(k *Kustomization, link Link) finding.Finding {
	rule := FileMissing
	if link.Field.ListsPlugins() {
		rule = pipeline.ConfigMissing
	}
	f := rule.New("%s names %q, which does not exist", link.Field, link.Path).WithHint("paths start from %s", k.Dir)
	if target, err := g.Repository.FS.ReadLink(link.File); err == nil {
		return f.WithHint("it is a symlink to %q; repair or remove the link", target)
	}
	if strings.ContainsAny(link.Path, "*?") {
		return f.WithHint("kustomize expands no wildcards; list each file")
	}
	if near := g.Repository.NearestName(k.Dir, link.Path); near != "" {
		return f.WithHint("did you mean %q?", near).WithGuess(k.Resource.ReplaceEdit(link.Node, link.Path, near))
	}
	return f
}

func (g *Graph) outside(k *Kustomization, link Link) finding.Finding {
	bounds, hint := g.Repository.Bounds()
	f := repository.Outside.New("%s names %q, which leads out of %s, so it is not read", link.Field, link.Path, bounds)
	return k.Resource.Locate(link.Node, f.WithHint("%s", hint).About(link.Path))
}

func reaching(k *Kustomization, link Link) finding.Finding {
	f := Restricted.New("%q is outside this kustomization's folder, which kustomize refuses unless its load restrictor is off", link.Path).
		WithHint("move the file into %s, or into a base or a component", k.Dir)
	return k.Resource.Locate(link.Node, f.About(link.Path))
}

// ReachesOutside reports whether a link of k is to a file that kustomize's load restrictor would refuse.
func (g *Graph) ReachesOutside(k *Kustomization, link Link) bool {
	if link.Leads != ToFile || g.remotes[link.Path] != nil {
		return false
	}
	_, inside := g.Repository.Below(g.Repository.Real(k.Dir), g.Repository.Real(link.File))
	return !inside
}

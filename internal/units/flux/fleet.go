package flux

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/units"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// A fleet is what the files show of Flux before anything is built.
type fleet struct {
	*units.Survey
	// kustomizations and generators hold the documents of those kinds, and sources those of all
	// source kinds by kind and name.
	kustomizations, generators []*document.Resource
	sources                    map[[2]string][]*document.Resource
	syncs                      []sync
	// tops holds the folder of each source that is this repository.
	tops map[string]string
	// ignoreFiles caches the patterns of .sourceignore files.
	ignoreFiles ignoreFiles
}

// A sync is the flux-operator's word on what a cluster starts from.
type sync struct {
	holder *document.Resource
	node   *document.Node
}

func newFleet(s *units.Survey) *fleet {
	f := &fleet{Survey: s, sources: map[[2]string][]*document.Resource{}, ignoreFiles: ignoreFiles{}}
	for _, file := range s.Mentioning("fluxcd.") {
		for _, r := range file.Resources {
			switch kind := kinds.Of(r); {
			case kind == kustomizationKind:
				f.kustomizations = append(f.kustomizations, r)
			case kind == generatorKind:
				f.generators = append(f.generators, r)
			case kind.Group == sourceGroup:
				key := [2]string{kind.Kind, r.Name()}
				f.sources[key] = append(f.sources[key], r)
			}
		}
	}
	if len(f.kustomizations) == 0 && len(f.sources) == 0 {
		return f
	}
	f.findSyncs()

	var requests []units.Request
	for _, object := range f.kustomizations {
		if source, ok := f.sourceOf(object, nil); ok && spec(object, "sourceRef") != nil {
			requests = append(requests, units.Request{Source: source.key, OnlyNamed: !source.byURL, Path: path.Join(source.offset, document.Text(spec(object, "path"))), File: object.Path})
		}
	}
	for _, each := range f.syncs {
		requests = append(requests, units.Request{Source: each.key(), OnlyNamed: true, Path: document.Text(each.node, "path"), File: each.holder.Path})
	}
	f.tops = s.LocalSources(requests)
	return f
}

// findSyncs looks in FluxInstances, and in the values of the chart that makes one.
func (f *fleet) findSyncs() {
	for _, file := range f.Mentioning("sync:") {
		for i := 0; file.Doc != nil && i < len(file.Doc.Roots); i++ {
			holder := &document.Resource{File: file.Doc, Root: file.Doc.Roots[i], Path: file.Path}
			n := cmp.Or(spec(holder, "values", "instance", "sync"), document.Get(holder.Root, "instance", "sync"))
			if kinds.Of(holder) == instanceKind {
				n = spec(holder, "sync")
			}
			if document.Text(n, "path") != "" {
				f.syncs = append(f.syncs, sync{holder, n})
			}
		}
	}
}

// key is that of the source that the operator makes, as Kustomizations name it.
func (s sync) key() string { return s.source().kind + "/" + s.source().name }

func (s sync) source() id {
	return id{
		kind:      cmp.Or(document.Text(s.node, "kind"), "GitRepository"),
		namespace: cmp.Or(s.holder.Namespace(), bootstrapName),
		name:      cmp.Or(document.Text(s.node, "name"), s.holder.Namespace(), bootstrapName),
	}
}

// A source is where a Kustomization's path starts from.
type source struct {
	// key names the repository, and offset is the folder in it that an artifact is made of.
	key, offset string
	byURL       bool
	// object is nil if nothing here declares the source.
	object *document.Resource
	// mounts holds the only folders that a generated artifact has. It is nil for any other source.
	mounts []string
}

// sourceOf returns the source of a Kustomization, as a cluster has it if c is not nil, or else as
// the nearest file does. It reports false for an artifact that is not a plain part of one repository.
func (f *fleet) sourceOf(object *document.Resource, c *cluster) (source, bool) {
	ref := refOf(object, spec(object, "sourceRef"), "")
	if ref.kind != "ExternalArtifact" {
		return f.repositoryOf(ref, object.Path, c), true
	}
	generators := nearestFirst(f.generators, object.Path)
	if c != nil {
		generators = append(c.ofKind(generatorKind.Kind), generators...)
	}
	for _, generator := range generators {
		for _, artifact := range document.Items(spec(generator, "artifacts")) {
			if document.Text(artifact, "name") == ref.name {
				return f.artifactSource(generator, artifact, c)
			}
		}
	}
	return source{key: ref.kind + "/" + ref.name}, true
}

func (f *fleet) repositoryOf(ref id, near string, c *cluster) source {
	s := source{key: ref.kind + "/" + ref.name}
	if declared := nearestFirst(f.sources[[2]string{ref.kind, ref.name}], near); len(declared) > 0 {
		s.object = declared[0]
	}
	if c != nil {
		if applied := c.find(ref); applied != nil {
			s.object = applied.Resource
		}
	}
	if url := document.Text(spec(s.object, "url")); url != "" && !isUnknown(url) && ref.name != bootstrapName {
		s.key, s.byURL = units.SourceKey(url), true
		// Another branch of this repository has other files.
		if revision := s.revision(); revision != "" {
			s.key += "@" + revision
		}
	}
	return s
}

// revision returns what the source follows, unless that is a main branch.
func (s source) revision() string {
	ref := spec(s.object, "ref")
	name := strings.TrimPrefix(document.Text(ref, "name"), "refs/heads/")
	revision := cmp.Or(document.Text(ref, "commit"), name, document.Text(ref, "semver"), document.Text(ref, "tag"), document.Text(ref, "branch"))
	if revision == "main" || revision == "master" || s.object != nil && s.object.Kind() != "GitRepository" {
		return ""
	}
	return revision
}

// artifactSource reads an entry of an ArtifactGenerator that copies folders of one repository, and keeps their layout.
func (f *fleet) artifactSource(generator *document.Resource, artifact *document.Node, c *cluster) (source, bool) {
	var s source
	for i, step := range document.Items(artifact, "copy") {
		alias, from, _ := strings.Cut(strings.TrimPrefix(document.Text(step, "from"), "@"), "/")
		from, isContent := strings.CutSuffix(from, "**")
		to := strings.TrimPrefix(document.Text(step, "to"), "@artifact")
		from, to = path.Clean("/"+from), path.Clean("/"+to)
		offset, keepsLayout := strings.CutSuffix(from, strings.TrimSuffix(to, "/"))
		origin := document.Path{{Key: "sources"}, {InList: true, Key: "alias", Value: alias}}.First(spec(generator))
		one := f.repositoryOf(refOf(generator, origin, ""), generator.Path, c)
		one.offset, one.mounts = offset, slices.Concat(s.mounts, []string{to})
		isPlain := keepsLayout && (isContent || from == to) && !strings.Contains(from, "*") && document.Get(step, "exclude") == nil
		if origin == nil || !isPlain || i > 0 && (one.key != s.key || one.offset != s.offset) {
			return source{}, false
		}
		s = one
	}
	return s, s.mounts != nil
}

// holds reports whether a path of the source has the content of the repository's folder.
func (s source) holds(name string) bool {
	name = path.Clean("/"+name) + "/"
	return s.mounts == nil || slices.ContainsFunc(s.mounts, func(mount string) bool { return strings.HasPrefix(name, strings.TrimSuffix(mount, "/")+"/") })
}

// nearestFirst sorts documents by how much of their path they share with a file.
func nearestFirst(documents []*document.Resource, file string) []*document.Resource {
	shared := func(r *document.Resource) int {
		n := 0
		for n < min(len(r.Path), len(file)) && r.Path[n] == file[n] {
			n++
		}
		return n
	}
	return slices.SortedStableFunc(slices.Values(documents), func(a, b *document.Resource) int { return shared(b) - shared(a) })
}

// dirOf returns the folder that a Kustomization's document names, or "" if that is not here.
func (f *fleet) dirOf(object *document.Resource) string {
	s, ok := f.sourceOf(object, nil)
	top, isLocal := f.tops[s.key]
	if !ok || !isLocal || spec(object, "sourceRef") == nil {
		return ""
	}
	return f.below(path.Join(top, s.offset), document.Text(spec(object, "path")))
}

// below joins a path as Flux does, which lets none lead out of its source.
func (f *fleet) below(top, name string) string {
	return f.DirName(path.Join(top, path.Clean("/"+name)))
}

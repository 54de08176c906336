package function

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// An Exchange shows an input to code that takes and returns whole trees, as kpt would show
// it, and turns what comes back into exact edits. That code may be another program, or a
// library behind [Pass.Delegate].
type Exchange struct {
	in       Input
	packages packages
	// dirs holds the folder of each package by the absolute path that the other side sees, and absolute the reverse.
	dirs, absolute map[string]string
	// returned holds the resources that are known to have come back.
	returned map[*document.Resource]bool
}

// bookkeeping lists the annotations that orchestrators and their libraries add on the way.
var bookkeeping = []string{
	PathAnnotation, IndexAnnotation, PackageAnnotation, LegacyPathAnnotation, LegacyIndexAnnotation,
	IDAnnotation, legacyIDAnnotation, IndentAnnotation, kustomizeAnnotation,
	"internal.config.kubernetes.io/annotations-migration-resource-id", "internal.config.kubernetes.io/kpt-resource-id",
}

// IsBookkeeping reports whether an annotation is an orchestrator's, and so in no file.
func IsBookkeeping(key string) bool { return slices.Contains(bookkeeping, key) }

// NewExchange starts an exchange of the input's resources.
func NewExchange(in Input) *Exchange {
	return newExchange(in, func(dir string) string {
		absolute, _ := filepath.Abs(dir) // it only tells packages apart
		return absolute
	})
}

// NewSealedExchange is [NewExchange] for code that must learn nothing of the machine. To that, the package is the root folder.
func NewSealedExchange(in Input) *Exchange {
	return newExchange(in, func(dir string) string {
		below, _ := filepath.Rel(in.dir(), dir)
		return path.Join("/", filepath.ToSlash(below))
	})
}

func newExchange(in Input, absolute func(dir string) string) *Exchange {
	x := &Exchange{in: in, packages: in.packages(), dirs: map[string]string{}, absolute: map[string]string{}, returned: map[*document.Resource]bool{}}
	for _, dir := range append([]string{in.dir()}, in.Subpackages...) {
		x.dirs[absolute(dir)], x.absolute[dir] = dir, absolute(dir)
	}
	return x
}

// Placed returns a twin of r, with the annotations that say it is in file.
func Placed(r *document.Resource, file string) *document.Resource {
	twin := &document.Resource{File: &document.File{}, Root: document.Detach(r.Root)}
	if file != "" {
		annotatePlace(twin, file, r.Index)
	}
	return twin
}

// pathOf returns the folder of the package of r, and its path from there, which is "" if unknown.
func (x *Exchange) pathOf(r *document.Resource) (dir, inside string) {
	if r.Path == finding.Stdin || x.in.FromKustomize {
		return x.in.dir(), ""
	}
	return x.packages.split(r.Path)
}

// Marks returns the annotations that the other side sees on the resource at an index, as keys and values in turn.
func (x *Exchange) Marks(i int) []string {
	r, id := x.in.Resources[i], strconv.Itoa(i+1)
	if x.in.FromKustomize {
		return []string{legacyIDAnnotation, id, IDAnnotation, id, kustomizeAnnotation, "kind: " + r.Kind() + "\nname: " + r.Name() + "\n"}
	}
	dir, inside := x.pathOf(r)
	index := strconv.Itoa(r.Index)
	marks := []string{
		LegacyIndexAnnotation, index, LegacyPathAnnotation, inside, IndexAnnotation, index, PathAnnotation, inside,
		legacyIDAnnotation, id, IDAnnotation, id, PackageAnnotation, x.absolute[dir],
	}
	if inside == "" {
		return marks[8:]
	}
	return marks
}

// Request returns a ResourceList of new nodes, which the other side may change at will.
func (x *Exchange) Request() *document.Node {
	list, items := NewList()
	for i, r := range x.in.Resources {
		twin := Placed(r, "")
		for mark := range slices.Chunk(x.Marks(i), 2) {
			Annotate(twin, mark[0], mark[1])
		}
		items.Content = append(items.Content, twin.Root)
	}
	if x.in.Config != nil {
		document.Add(list, "functionConfig", x.Config())
	}
	return list
}

// Config returns the configuration as new nodes. The input must have one.
func (x *Exchange) Config() *document.Node {
	config := document.Detach(x.in.Config.Root)
	// kpt makes strings of all that a step's configMap holds.
	for _, value := range document.Fields(document.Get(config, "data")) {
		if path.Base(x.in.Config.Path) == "Kptfile" && len(value.Content) == 0 {
			*value = *document.NewString(value.Value)
		}
	}
	return config
}

// Keep says that the resource at an index came back in its place, so [Exchange.Match] need not be given it.
func (x *Exchange) Keep(i int) { x.returned[x.in.Resources[i]] = true }

// Return is [Exchange.Match] for an item that is known to be the resource at an index, and so stays
// in its file if it has lost its annotations. The item may share nodes with the resource.
func (x *Exchange) Return(i int, item *document.Node) (Change, error) {
	r := x.in.Resources[i]
	x.returned[r] = true
	// The bookkeeping is edited in place, in a copy of the metadata.
	own := &document.Resource{File: &document.File{}, Root: document.NewMap(slices.Clone(item.Content)...)}
	for entry := range slices.Chunk(own.Root.Content, 2) {
		if entry[0].Value == "metadata" {
			entry[1] = document.Copy(entry[1])
		}
	}
	Annotate(own, IDAnnotation, strconv.Itoa(i+1))
	change, _, err := x.locate(own.Root)
	if own.Annotation(PathAnnotation) == nil && own.Annotation(LegacyPathAnnotation) == nil {
		change.Path, change.Index = r.Path, r.Index
	}
	change.Resource = r
	restoreBookkeeping(change)
	return change, err
}

// Match works out what each item that came back is, and where it goes. It changes no
// resource: [Exchange.Edit] does. The error completes a sentence that starts with the function's name.
func (x *Exchange) Match(items []*document.Node) ([]Change, error) {
	type place struct {
		file  string
		index int
	}
	byPlace := map[place]*document.Resource{}
	for _, r := range x.in.Resources {
		byPlace[place{r.Path, r.Index}] = r
	}
	changes, claims := make([]Change, len(items)), make([]*document.Resource, len(items))
	returned := maps.Clone(x.returned)
	for i, item := range items {
		var err error
		changes[i], claims[i], err = x.locate(document.Detach(item))
		if err != nil {
			return nil, err
		}
		// An item that is still in its place is that resource, whatever else bears its id.
		r := cmp.Or(claims[i], byPlace[place{changes[i].Path, changes[i].Index}])
		if r != nil && !returned[r] && r.Path == changes[i].Path && r.Index == changes[i].Index {
			changes[i].Resource, returned[r] = r, true
		}
	}
	for i, claim := range claims {
		if changes[i].Resource == nil && claim != nil && !returned[claim] {
			changes[i].Resource, returned[claim] = claim, true
		}
		restoreBookkeeping(changes[i])
	}
	for _, r := range x.in.Resources {
		if !returned[r] {
			changes = append(changes, Change{Resource: r, Removed: true})
		}
	}
	return changes, nil
}

// locate reads an item's annotations. claim is the resource whose id it bears, or nil.
func (x *Exchange) locate(item *document.Node) (change Change, claim *document.Resource, err error) {
	sentPath, sentIndex := "", ""
	id, _ := strconv.Atoi(cmp.Or(annotation(item, IDAnnotation), annotation(item, legacyIDAnnotation)))
	if id >= 1 && id <= len(x.in.Resources) {
		claim = x.in.Resources[id-1]
		_, sentPath = x.pathOf(claim)
		sentIndex = strconv.Itoa(claim.Index)
	}
	// A function may know only the old annotations or only the new, so the one that changed counts.
	changed := func(key, legacyKey, sent string) string {
		if annotation(item, key) == sent && annotation(item, legacyKey) != "" {
			return annotation(item, legacyKey)
		}
		return cmp.Or(annotation(item, key), annotation(item, legacyKey))
	}
	file := filepath.ToSlash(changed(PathAnnotation, LegacyPathAnnotation, sentPath))
	r := &document.Resource{Root: item}
	if (r.Kind() == "" || r.APIVersion() == "") && !document.IsKustomizationFile(file) {
		return change, nil, errors.New("returned an item with no apiVersion or kind")
	}
	change = Change{Root: item, Index: Last}
	if index, err := strconv.Atoi(changed(IndexAnnotation, LegacyIndexAnnotation, sentIndex)); err == nil {
		change.Index = index
	}
	dir := cmp.Or(x.dirs[annotation(item, PackageAnnotation)], x.in.dir())
	switch inside := strings.TrimPrefix(path.Clean(file), "/"); {
	case claim != nil && sentPath == "" && (file == "" || x.in.FromKustomize):
		change.Path, change.Index = claim.Path, claim.Index
	case file == "":
		change.Path, change.unplaced = x.in.defaultPath(dir, item), claim == nil
	case !filepath.IsLocal(inside):
		return change, nil, fmt.Errorf("gave %s the path %q, which leads out of its package", r, file)
	default:
		change.Path = path.Join(dir, inside) // as in kpt, an absolute path starts from the package
	}
	return change, claim, nil
}

// restoreBookkeeping leaves an item with only the bookkeeping that its resource has, and without
// the maps that were made only to hold that.
func restoreBookkeeping(change Change) {
	var scratch document.File
	var before *document.Node
	if change.Resource != nil {
		before = document.Get(change.Resource.Root, "metadata")
	}
	metadata := document.Get(change.Root, "metadata")
	if document.TypeOf(metadata) != document.Map {
		return
	}
	for _, key := range bookkeeping {
		if was := document.Get(before, "annotations", key); was != nil {
			Annotate(&document.Resource{File: &scratch, Root: change.Root}, key, was.Value)
		} else if annotations := document.Get(metadata, "annotations"); document.TypeOf(annotations) == document.Map {
			scratch.Delete(annotations, key)
		}
	}
	restoreIfEmpty := func(parent *document.Node, key string, was *document.Node) {
		switch n := document.Get(parent, key); {
		case n != nil && len(n.Content) > 0:
		case was != nil && len(was.Content) == 0:
			scratch.Put(parent, key, document.Copy(was))
		default:
			scratch.Delete(parent, key)
		}
	}
	restoreIfEmpty(metadata, "annotations", document.Get(before, "annotations"))
	restoreIfEmpty(change.Root, "metadata", before)
}

// Edit gives each resource the data that [Exchange.Match] found for it, by the smallest
// edits. It returns the changes that are left to do.
func (x *Exchange) Edit(changes []Change) []Change {
	wanted := map[*document.File]map[*document.Node]*document.Node{}
	var left []Change
	for _, change := range changes {
		if r := change.Resource; r != nil && !change.Removed {
			if wanted[r.File] == nil {
				wanted[r.File] = map[*document.Node]*document.Node{}
			}
			wanted[r.File][r.Root] = change.Root
			if !bringsComments(change.Root, r.Root) {
				change.Root = nil
			}
		}
		if change.Root != nil || change.Removed || change.Moves() {
			left = append(left, change)
		}
	}
	for file, data := range wanted {
		assign(file, data)
	}
	return left
}

// assign gives objects of a file, by their roots, new data. Any other keeps its own, even
// where that is an alias of what changes.
func assign(file *document.File, data map[*document.Node]*document.Node) {
	for _, r := range file.Resources() {
		if data[r.Root] == nil {
			data[r.Root] = document.Copy(r.Root)
		}
	}
	inTextOrder := func(a, b *document.Node) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	}
	for _, root := range slices.SortedFunc(maps.Keys(data), inTextOrder) {
		file.Assign(root, data[root])
	}
}

// bringsComments reports whether an item may have a line comment where its resource has none.
func bringsComments(item, was *document.Node) bool {
	comments := lineComments(nil, item)
	return len(comments) > 0 && (!slices.Equal(comments, lineComments(nil, was)) || !document.Equal(item, was))
}

func lineComments(comments []string, n *document.Node) []string {
	if n.LineComment != "" {
		comments = append(comments, n.LineComment)
	}
	for _, child := range n.Content {
		comments = lineComments(comments, child)
	}
	return comments
}

package pipeline

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// An arrival is an item that a function returned.
type arrival struct {
	// root is its data, without the annotations of the exchange.
	root *document.Node
	// was is the resource that it was sent as, or nil for a new one.
	was *document.Resource
	place
}

// A place is a file, and a position among its resources.
type place struct {
	file  string
	index int
}

// bookkeeping lists the annotations that orchestrators and their libraries add, and no file should keep.
var bookkeeping = []string{
	function.PathAnnotation, function.IndexAnnotation, function.PackageAnnotation, function.LegacyPathAnnotation,
	function.LegacyIndexAnnotation, function.IDAnnotation, legacyIDAnnotation, "internal.config.kubernetes.io/seqindent",
	"internal.config.kubernetes.io/annotations-migration-resource-id",
}

// read works out what each item is and where it goes. The problem says why they cannot be taken.
func (x *exchange) read(list *function.List) (arrivals []arrival, problem string) {
	known := map[string]*tree.File{}
	for _, file := range x.pkg.AllFiles() {
		known[file.Path] = file
	}
	byPlace := map[place]*document.Resource{}
	for _, r := range x.sent {
		byPlace[place{r.Path, r.Index}] = r
	}
	var claims []*document.Resource
	for _, item := range document.Items(list.Root, "items") {
		// The quotes and braces of JSON are no choice of style.
		if item = document.Detach(item); list.Root.Style&yaml.FlowStyle != 0 {
			document.Unstyle(item)
		}
		a, claim, problem := x.identify(item)
		if problem == "" {
			problem = x.checkPath(a.file, known)
		}
		if problem != "" {
			return nil, problem
		}
		// An item that is still in its place is that resource, whatever else bears its id.
		if r := byPlace[a.place]; r != nil && cmp.Or(claim, r) == r {
			a.was, byPlace[a.place] = r, nil
		}
		arrivals, claims = append(arrivals, a), append(claims, claim)
	}
	for i, claim := range claims {
		if arrivals[i].was == nil && claim != nil && byPlace[place{claim.Path, claim.Index}] != nil {
			arrivals[i].was, byPlace[place{claim.Path, claim.Index}] = claim, nil
		}
		strip(arrivals[i])
	}
	return arrivals, ""
}

// identify reads an item's annotations. claim is the resource whose id it bears, or nil.
func (x *exchange) identify(root *document.Node) (a arrival, claim *document.Resource, problem string) {
	r := &document.Resource{Root: root}
	text := func(key string) string { return document.Text(r.Annotation(key)) }
	sentPath, sentIndex := "", ""
	if id, err := strconv.Atoi(cmp.Or(text(function.IDAnnotation), text(legacyIDAnnotation))); err == nil && id >= 1 && id <= len(x.sent) {
		claim, sentPath, sentIndex = x.sent[id-1], x.paths[id-1], strconv.Itoa(x.sent[id-1].Index)
	}
	// A function may know only the old annotations or only the new, so the one that changed counts.
	changed := func(key, legacyKey, sent string) string {
		if text(key) == sent && text(legacyKey) != "" {
			return text(legacyKey)
		}
		return cmp.Or(text(key), text(legacyKey))
	}
	file := changed(function.PathAnnotation, function.LegacyPathAnnotation, sentPath)
	if (r.Kind() == "" || r.APIVersion() == "") && !document.IsKustomizationFile(file) {
		return a, nil, "returned an item with no apiVersion or kind"
	}
	if file == "" {
		file = path.Join(r.Namespace(), strings.ToLower(r.Kind())+"_"+r.Name()+".yaml")
	}
	dir, ok := x.dirs[text(function.PackageAnnotation)]
	if !ok {
		dir = x.pkg.Dir
	}
	if !filepath.IsLocal(file) {
		return a, nil, fmt.Sprintf("gave %s the path %q, which leads out of its package", r, file)
	}
	a = arrival{root: root, place: place{path.Join(dir, filepath.ToSlash(file)), math.MaxInt}}
	if index, err := strconv.Atoi(changed(function.IndexAnnotation, function.LegacyIndexAnnotation, sentIndex)); err == nil {
		a.index = index
	}
	return a, claim, ""
}

// checkPath refuses a file that is no place for resources.
func (x *exchange) checkPath(name string, known map[string]*tree.File) string {
	inside := relative(x.pkg.Dir, name)
	if file := known[name]; file != nil && len(file.Resources) == 0 && !file.Removed {
		return fmt.Sprintf("would overwrite %q, which holds no resources", inside)
	} else if file != nil {
		return ""
	}
	if !tree.IsManifest(name) || slices.ContainsFunc(strings.Split(inside, "/"), func(part string) bool { return strings.EqualFold(part, ".git") }) {
		return fmt.Sprintf("would write %q, which is no place for resources", inside)
	}
	if _, err := os.Lstat(name); err == nil {
		return fmt.Sprintf("would overwrite %q, which is not part of the package", inside)
	}
	for dir := path.Dir(inside); dir != "."; dir = path.Dir(dir) {
		if info, err := os.Lstat(path.Join(x.pkg.Dir, dir)); err == nil && !info.IsDir() {
			return fmt.Sprintf("would write %q, through a link or a file", inside)
		}
	}
	return ""
}

// strip removes the bookkeeping, and the maps that were made only to hold it.
func strip(a arrival) {
	var scratch document.File
	var before *document.Node
	if a.was != nil {
		before = document.Get(a.was.Root, "metadata")
	}
	metadata := document.Get(a.root, "metadata")
	if document.TypeOf(metadata) != document.Map {
		return
	}
	if annotations := document.Get(metadata, "annotations"); document.TypeOf(annotations) == document.Map {
		for _, key := range bookkeeping {
			scratch.Delete(annotations, key)
		}
	}
	restore := func(parent *document.Node, key string, was *document.Node) {
		if n := document.Get(parent, key); n != nil && len(n.Content) > 0 {
			return
		} else if was != nil && len(was.Content) == 0 {
			scratch.Put(parent, key, document.Copy(was))
		} else {
			scratch.Delete(parent, key)
		}
	}
	restore(metadata, "annotations", document.Get(before, "annotations"))
	restore(a.root, "metadata", before)
}

package kustomize

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/yaml"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// Unmatched is the rule of an entry that kustomize passes over without a word.
var Unmatched = finding.Rule{ID: "target-unmatched", Severity: finding.Warning, Summary: "A patch's target or an images entry matches nothing."}

// A Match tells whether a patch's target or an images entry found anything when it ran. Many
// builds may share the entry, which is at fault only if it finds nothing in any of them.
type Match struct {
	// At is where the entry stands.
	At finding.Position
	// Miss is nil if it found something, or may have been meant for what was left out.
	Miss *finding.Finding
}

func (s *step) noteMatch(n *document.Node, found bool, describe func() finding.Finding) {
	n = cmp.Or(n, s.entry, s.holder.Root)
	at := s.holder.PlaceOf(n).Position
	m := Match{At: finding.Position{File: at.File, Line: at.Line, Column: at.Column}}
	if !found && !s.lacksInput() && !s.awaitsObjects() && !s.graph.Repository.IsFetched(at.File) {
		m.Miss = new(s.holder.Locate(n, describe()))
	}
	s.Matches = append(s.Matches, m)
}

// awaitsObjects reports a file of resources that holds none yet, such as flux bootstrap fills in.
func (s *step) awaitsObjects() bool {
	return slices.ContainsFunc(s.layer.Links, func(link Link) bool {
		file := s.graph.Read(s.layer.Kustomization, link)
		return link.Role == kustomization.Resource && file.Doc != nil && len(file.Resources) == 0
	})
}

func (s *step) matchTarget(target types.Selector, objects resmap.ResMap, found bool) {
	key, written := document.EntryFold(s.entry, "target")
	// An applier's or a component's patch that names no object sets defaults for whichever may come.
	// So does one that objects opt into with an annotation or out of with a label, and one in a menu.
	ofApplier := s.holder == s.layer.Resource && !s.layer.holds(s.entry)
	isOptional := target.AnnotationSelector != "" || strings.Contains(target.LabelSelector, "!")
	if target.Name == "" && (ofApplier || isOptional || !found && s.isMenu() || s.layer.IsComponent() && !misspeltKind(target.Kind, objects)) {
		return
	}
	s.noteMatch(key, found, func() finding.Finding {
		var kinds, names []string
		for _, res := range objects.Resources() {
			kinds = append(kinds, res.GetKind())
			if target.Kind == "" || target.Kind == res.GetKind() {
				names = append(names, res.GetName())
			}
		}
		f := Unmatched.New("this target matches no object, so kustomize skips its patch without a word").
			WithHint("every field must match whole, and patches run before this file's own prefix, namespace and labels")
		f.Subject = target.String()
		field, near := "kind", ""
		if names == nil {
			near = finding.Nearest(target.Kind, kinds)
		} else if !containsMatch(names, target.Name) {
			field, near = "name", finding.Nearest(target.Name, names)
		}
		if n := document.GetFold(written, field); near != "" && n != nil {
			f = f.WithHint("did you mean `%s: %s`?", field, near).WithGuess(s.holder.SetEdit(n, near))
		}
		return f
	})
}

var commentedEntry = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^[ \t]*#[ \t]*- +(\S+)`) })

// isMenu reports a kustomization whose users switch resources on by taking the # from their entries.
func (s *step) isMenu() bool {
	return slices.ContainsFunc(commentedEntry().FindAllSubmatch(s.layer.Data, -1), func(entry [][]byte) bool {
		name := path.Join(s.layer.Dir, string(entry[1]))
		return s.graph.Repository.Readable(s.layer.Dir, name) && s.graph.Repository.Exists(name)
	})
}

func misspeltKind(kind string, objects resmap.ResMap) bool {
	var present []string
	for _, res := range objects.Resources() {
		present = append(present, res.GetKind())
	}
	return !containsMatch(present, kind) && finding.Nearest(kind, present) != ""
}

func containsMatch(names []string, pattern string) bool {
	whole, err := regexp.Compile("^(?:" + pattern + ")$")
	for _, name := range names {
		if err != nil || pattern == "" || whole.MatchString(name) {
			return true
		}
	}
	return false
}

// matchImage judges an images entry that has run. One that changed nothing may still have found
// an image that was right already.
func (s *step) matchImage(objects resmap.ResMap, changed bool) {
	var config struct {
		ImageTag   types.Image
		FieldSpecs []types.FieldSpec
	}
	var images []string
	if !changed && yaml.Unmarshal(s.config, &config) == nil {
		images = imagesIn(objects, config.FieldSpecs)
	}
	wanted, name := config.ImageTag.Name, document.GetFold(s.entry, "name")
	found := changed || wanted == "" || containsMatch(images, wanted+`(:[\w.{}-]*)?(@.*)?`)
	s.noteMatch(name, found, func() finding.Finding {
		f := Unmatched.New("no container has the image %q, so this entry changes nothing", wanted).
			WithHint("name the image as the manifests do, without its tag")
		f.Subject = wanted
		tag := regexp.MustCompile(`(:[\w.-]+)?(@.*)?$`)
		for _, image := range images {
			image = tag.ReplaceAllString(image, "")
			if name != nil && (strings.HasSuffix(image, "/"+wanted) || finding.Nearest(wanted, []string{image}) != "") {
				return f.WithHint("did you mean %q?", image).WithGuess(s.holder.SetEdit(name, image))
			}
		}
		return f
	})
}

// imagesIn returns the strings under the keys that may hold an image.
func imagesIn(objects resmap.ResMap, specs []types.FieldSpec) []string {
	keys := map[string]bool{"image": true}
	for _, spec := range specs {
		keys[spec.Path[strings.LastIndexByte(spec.Path, '/')+1:]] = true
	}
	var images []string
	for _, res := range objects.Resources() {
		for n := range document.Nodes(res.YNode()) {
			for key, value := range document.Fields(n) {
				if keys[key.Value] && value.Value != "" {
					images = append(images, value.Value)
				}
			}
		}
	}
	return images
}

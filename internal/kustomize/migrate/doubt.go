package migrate

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// Surroundings is what can be seen around a kustomization.
type Surroundings struct {
	// Documents returns the documents of a file, or nil if it cannot be seen.
	Documents func(file string) []*document.Node
	// Kustomizations holds those that can be seen, by folder.
	Kustomizations map[string]*document.Resource

	users users
}

// users is what the kustomizations that build on one mean for its rewrites.
type users struct {
	nameTransformers bool
	// labelsDoubt is what [Surroundings.doubtLabels] finds from them.
	labelsDoubt string
}

// UsedBy returns the surroundings of any kustomization on which these build.
func (around Surroundings) UsedBy(all []*document.Resource) Surroundings {
	around.users = users{slices.ContainsFunc(all, namesTransformers), around.doubtLabels(all...)}
	return around
}

func namesTransformers(r *document.Resource) bool {
	return slices.ContainsFunc(document.Items(document.GetFold(r.Root, "buildMetadata")), func(option *document.Node) bool {
		return document.Text(option) == "transformerAnnotations"
	})
}

// Obstacle returns why no form of the rewrite can work, or "".
func (w Rewrite) Obstacle(around Surroundings) string {
	if w.Field != BarePatches {
		return ""
	}
	for _, entry := range document.Items(document.GetFold(w.resource.Root, string(w.Field))) {
		docs := w.documents(document.Text(entry), around)
		if isScalar(entry) && len(docs) > 0 && document.Get(slices.Concat(document.Items(docs[0]), docs)[0], "op") != nil {
			return fmt.Sprintf("%s is a JSON patch, which needs a target that cannot be guessed", describe(entry))
		}
	}
	return ""
}

// Doubt returns why inspection alone does not prove that the rewrite keeps every build, or "".
func (w Rewrite) Doubt(around Surroundings) string {
	if w.Neutral {
		return ""
	}
	value := document.GetFold(w.resource.Root, string(w.Field))
	if value == nil || len(value.Content) == 0 {
		return ""
	}
	if around.users.nameTransformers || namesTransformers(w.resource) {
		return "with transformerAnnotations the build names the transformers that ran"
	}
	switch w.Field {
	case StrategicMerge:
		for _, entry := range document.Items(value) {
			if doubt := w.doubtPatch(entry, around); doubt != "" {
				return describe(entry) + " " + doubt
			}
		}
		return ""
	case CommonLabels:
		if doubt := around.doubtLabels(w.resource); doubt != "" || w.resource.Kind() != "Component" {
			return doubt
		}
		// A component runs under the configurations of those that use it.
		return around.users.labelsDoubt
	}
	return "under patches a JSON patch runs earlier, and makes its target a candidate for name references"
}

func describe(entry *document.Node) string {
	if kustomization.Inline(document.Text(entry)) {
		return "an inline patch"
	}
	return fmt.Sprintf("%q", document.Text(entry))
}

// documents returns those of a patch, whether entry is its text or its path.
func (w Rewrite) documents(entry string, around Surroundings) []*document.Node {
	if !kustomization.Inline(entry) {
		return around.Documents(path.Join(path.Dir(w.resource.Path), entry))
	}
	if file, err := document.Parse("", []byte(entry)); err == nil {
		return file.Roots
	}
	return nil
}

func (w Rewrite) doubtPatch(entry *document.Node, around Surroundings) string {
	text := document.Text(entry)
	docs := w.documents(text, around)
	switch {
	case text == "":
		return ""
	case docs == nil:
		return "cannot be read here"
	case kustomization.Inline(text) && !slices.EqualFunc(docs, w.documents(strings.TrimSpace(text), around), document.Equal):
		return "would change when patches trims its text"
	}
	// The old field passes a patch's own labels and annotations through a map of strings.
	for _, doc := range docs {
		for _, name := range []string{"labels", "annotations"} {
			n := document.Get(doc, "metadata", name)
			plain := n == nil || document.TypeOf(n) == document.Map
			for _, value := range document.Fields(n) {
				plain = plain && document.TypeOf(value) == document.String
			}
			if !plain {
				return "has " + name + " that are not all strings, which patches reads in another way"
			}
		}
	}
	return ""
}

// doubtLabels looks for field specs under `labels` in any configuration that reaches these
// kustomizations, which commonLabels does not follow.
func (around Surroundings) doubtLabels(from ...*document.Resource) string {
	queue := slices.Clone(from)
	seen := map[*document.Resource]bool{}
	for i := 0; i < len(queue); i++ {
		for _, use := range kustomization.Uses(queue[i].Root) {
			file := path.Join(path.Dir(queue[i].Path), use.Path)
			base := around.Kustomizations[file]
			switch {
			case base != nil && use.Role == kustomization.Resource && !seen[base]:
				queue, seen[base] = append(queue, base), true
			case base == nil && use.Role == kustomization.Resource && around.Documents(file) == nil:
				return fmt.Sprintf("%q cannot be read here, and may configure labels", use.Path)
			case use.Field == "configurations":
				if docs := around.Documents(file); len(docs) == 0 || document.GetFold(docs[0], "labels") != nil {
					return fmt.Sprintf("%q may configure labels in another way than commonLabels", use.Path)
				}
			}
		}
	}
	return ""
}

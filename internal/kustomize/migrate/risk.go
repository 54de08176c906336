package migrate

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// Surroundings is what can be seen around a kustomization.
type Surroundings struct {
	// Documents returns the documents of a file, or nil if the kustomization in dir cannot see it.
	Documents func(dir, file string) []*document.Node
	// Kustomization returns the one in a folder, or nil if it cannot be seen.
	Kustomization func(dir string) *document.Resource

	users users
}

// users is what the kustomizations that build on one mean for its rewrites.
type users struct {
	nameTransformers bool
	// labelsRisk returns what [Surroundings.riskToLabels] finds from them. It is nil if there are none.
	labelsRisk func() string
}

// UsedBy returns the surroundings of any kustomization on which these build.
func (around Surroundings) UsedBy(all []*document.Resource) Surroundings {
	around.users = users{slices.ContainsFunc(all, namesTransformers), sync.OnceValue(func() string { return around.riskToLabels(all...) })}
	return around
}

func namesTransformers(r *document.Resource) bool {
	return slices.ContainsFunc(viewOf(r).Items(kustomization.BuildMetadata), func(option *document.Node) bool {
		return document.Text(option) == "transformerAnnotations"
	})
}

// Obstacle returns why no form of the rewrite can work, or "".
func (w Rewrite) Obstacle(around Surroundings) string {
	if w.Field != BarePatches {
		return ""
	}
	for _, entry := range viewOf(w.resource).Items(w.Field) {
		docs := w.documents(document.Text(entry), around)
		if isScalar(entry) && len(docs) > 0 && document.Get(slices.Concat(document.Items(docs[0]), docs)[0], "op") != nil {
			return fmt.Sprintf("%s is a JSON patch, which needs a target that cannot be guessed", describe(entry))
		}
	}
	return ""
}

// Risk returns why inspection alone does not prove that the rewrite keeps every build, or "".
func (w Rewrite) Risk(around Surroundings) string {
	if w.Neutral {
		return ""
	}
	value := viewOf(w.resource).Get(w.Field)
	if value == nil || len(value.Content) == 0 {
		return ""
	}
	if around.users.nameTransformers || namesTransformers(w.resource) {
		return "with transformerAnnotations the build names the transformers that ran"
	}
	switch w.Field {
	case StrategicMerge:
		for _, entry := range document.Items(value) {
			if risk := w.riskOfPatch(entry, around); risk != "" {
				return describe(entry) + " " + risk
			}
		}
		return ""
	case CommonLabels:
		if risk := around.riskToLabels(w.resource); risk != "" || w.resource.Kind() != "Component" || around.users.labelsRisk == nil {
			return risk
		}
		// A component runs under the configurations of those that use it.
		return around.users.labelsRisk()
	}
	return "under patches a JSON patch runs earlier, and makes its target a candidate for name references"
}

// RiskToOverlays returns why an overlay could notice the rewrite though the kustomization's own
// output stays the same, or "". What differs then is kustomize's record of former names, which
// only patches keeps, and by which an overlay updates references.
func (w Rewrite) RiskToOverlays(around Surroundings) string {
	if w.Field != JSON6902 {
		return ""
	}
	for _, entry := range viewOf(w.resource).Items(w.Field) {
		docs := w.documents(cmp.Or(document.Text(document.GetFold(entry, "path")), document.Text(document.GetFold(entry, "patch"))), around)
		if len(docs) == 0 {
			return "one of its patches cannot be read here"
		}
		if slices.ContainsFunc(document.Items(docs[0]), changesIdentity) {
			return "one of its patches renames an object, and under patches an overlay's references would follow that"
		}
		// References to these two kinds have a namespace, which kustomize fills in.
		kind := "^(?:" + cmp.Or(document.Text(document.GetFold(document.GetFold(entry, "target"), "kind")), ".*") + ")$"
		for _, referred := range []string{"ServiceAccount", "Service"} {
			if matches, _ := regexp.MatchString(kind, referred); matches {
				return "under patches an overlay's references to a patched " + referred + " would gain a namespace"
			}
		}
	}
	return ""
}

// RiskInDraft returns why the rewrite could change the build of a draft, which is the same
// kustomization with an applier's additions, or "".
func (w Rewrite) RiskInDraft(draft *document.Resource, around Surroundings) string {
	if !w.Neutral && !document.Equal(viewOf(draft).Get(w.Field), viewOf(w.resource).Get(w.Field)) {
		return "entries that are added to it would then run in another order"
	}
	return w.In(draft).Risk(around)
}

// changesIdentity reports an operation of a JSON patch that may give its object another name, namespace or kind.
func changesIdentity(operation *document.Node) bool {
	identity := []string{"", "/apiVersion", "/kind", "/metadata", "/metadata/name", "/metadata/namespace"}
	switch document.Text(operation, "op") {
	case "test":
		return false
	case "move":
		if slices.Contains(identity, document.Text(operation, "from")) {
			return true
		}
	}
	return slices.Contains(identity, document.Text(operation, "path"))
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
		dir := path.Dir(w.resource.Path)
		return around.Documents(dir, path.Join(dir, entry))
	}
	if file, err := document.Parse("", []byte(entry)); err == nil {
		return file.Roots
	}
	return nil
}

func (w Rewrite) riskOfPatch(entry *document.Node, around Surroundings) string {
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

// riskToLabels looks for field specs under `labels` in any configuration that reaches these
// kustomizations, which commonLabels does not follow.
func (around Surroundings) riskToLabels(from ...*document.Resource) string {
	queue := slices.Clone(from)
	seen := map[*document.Resource]bool{}
	for i := 0; i < len(queue); i++ {
		dir := path.Dir(queue[i].Path)
		for _, use := range kustomization.Uses(queue[i].Root) {
			file := path.Join(dir, use.Path)
			base := around.Kustomization(file)
			switch {
			case base != nil && use.Role == kustomization.Resource && !seen[base]:
				queue, seen[base] = append(queue, base), true
			case base == nil && use.Role == kustomization.Resource && around.Documents(dir, file) == nil:
				return fmt.Sprintf("%q cannot be read here, and may configure labels", use.Path)
			case use.Field == kustomization.Configurations:
				if docs := around.Documents(dir, file); len(docs) == 0 || document.GetFold(docs[0], string(kustomization.Labels)) != nil {
					return fmt.Sprintf("%q may configure labels in another way than commonLabels", use.Path)
				}
			}
		}
	}
	return ""
}

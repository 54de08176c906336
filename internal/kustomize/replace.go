package kustomize

import (
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/filters/replacement"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	"sigs.k8s.io/kustomize/kyaml/utils"
	kyaml "sigs.k8s.io/kustomize/kyaml/yaml"
	"sigs.k8s.io/yaml"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// MaxReplaced bounds what the replacements of one build copy, as each can double an object.
const MaxReplaced = 16 << 20

// replace runs kustomize's filter on one replacement at a time, so that each has a place of its
// own and can be refused before it grows an object.
func (s *step) replace(objects resmap.ResMap) error {
	var config struct{ Replacements []types.ReplacementField }
	if err := yaml.Unmarshal(s.config, &config); err != nil {
		return err
	}
	entries, files := document.Items(s.entry), s.loaded
	if s.holder != s.layer.Resource {
		entries = kustomization.View{Root: s.entry}.Items(kustomization.Replacements)
	}
	for i, listed := range config.Replacements {
		own := *s
		if i < len(entries) {
			own.entry = entries[i]
		}
		if listed.Path == "" {
			if err := own.replaceOne(listed.Replacement, objects); err != nil {
				return err
			}
			continue
		}
		// The plugin has read the files in this order, and found each to be one replacement or a list of them.
		file := files[0]
		files = files[1:]
		inFile := make([]types.Replacement, 1)
		if yaml.Unmarshal(file.Data, &inFile[0]) != nil {
			inFile = nil
			if err := yaml.Unmarshal(file.Data, &inFile); err != nil {
				return err
			}
		}
		for j, one := range inFile {
			inner := own
			if doc := s.graph.prepare(file).doc; doc != nil {
				inner.holder = &document.Resource{File: doc, Root: doc.Roots[0], Path: file.Path}
				inner.entry = document.Segment{InList: true, Index: j}.In(doc.Roots[0])
			}
			if err := inner.replaceOne(one, objects); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *step) replaceOne(one types.Replacement, objects resmap.ResMap) error {
	return s.during(func() error {
		source, value := sourceOf(one, objects)
		if source == nil && one.Source != nil && s.lacksInput() {
			s.LacksSteps = true
			return nil
		}
		if value != nil {
			s.replacementGrowth += growthOf(one, value, objects)
			s.secret = source.GetKind() == "Secret" || slices.ContainsFunc(s.Secrets, func(secret string) bool { return holds(value, secret) })
		}
		if s.replacementGrowth > MaxReplaced {
			s.refusal = failure(s.holder.Locate(s.entry, document.OverLimit.
				New("with this entry, the replacements of one build may copy more than the limit of %d MiB", MaxReplaced>>20)))
			return s.refusal
		}
		if err := objects.ApplyFilter(replacement.Filter{Replacements: []types.Replacement{one}}); err != nil {
			s.skipped = s.LacksSteps
			return err
		}
		written := s.follow(objects.Resources())
		// A name is no secret, and is what is most often copied out of a Secret.
		if s.secret && (source.GetKind() != "Secret" || !isIdentity(one.Source.FieldPath)) {
			s.noteSecrets(written)
		}
		return nil
	})
}

func isIdentity(fieldPath string) bool {
	return slices.Contains([]string{"", "kind", "apiVersion", "metadata.name", "metadata.namespace"}, fieldPath)
}

func holds(value *document.Node, text string) bool {
	for n := range document.Nodes(value) {
		if strings.Contains(n.Value, text) {
			return true
		}
	}
	return false
}

// sourceOf returns the object that a replacement copies from, and the value. Either may be nil.
func sourceOf(one types.Replacement, objects resmap.ResMap) (*resource.Resource, *document.Node) {
	if one.Source == nil {
		return nil, nil
	}
	selected := func(id resid.ResId) bool { return id.IsSelectedBy(one.Source.ResId) }
	for _, res := range objects.Resources() {
		if selected(res.CurId()) || slices.ContainsFunc(res.PrevIds(), selected) {
			value, _ := res.Pipe(kyaml.Lookup(splitPath(one.Source.FieldPath)...))
			return res, value.YNode()
		}
	}
	return nil, nil
}

func splitPath(fieldPath string) []string {
	if fieldPath == "" {
		fieldPath = types.DefaultReplacementFieldPath
	}
	return utils.SmarterPathSplitter(fieldPath, ".")
}

// growthOf returns the most that a replacement can add. A small value does not count, unless it is copied into itself.
func growthOf(one types.Replacement, value *document.Node, objects resmap.ResMap) int {
	const nodeWeight, small = 64, 1024
	size, nodes := 0, 0
	for n := range document.Nodes(value) {
		size, nodes = size+nodeWeight+len(n.Value), nodes+1
	}
	growth := 0
	for _, target := range one.Targets {
		if target == nil || target.Select == nil {
			continue
		}
		for _, fieldPath := range target.FieldPaths {
			path := splitPath(fieldPath)
			many := slices.ContainsFunc(path, func(part string) bool { return part == "*" })
			// A value that is written over itself stays as it is.
			from := splitPath(one.Source.FieldPath)
			grows := nodes > 1 && len(path) > len(from) || target.Options != nil && target.Options.Delimiter != ""
			if grows && leadsInto(path, from) && selectsSource(*target.Select, one, objects) {
				doublings := 1
				if many {
					doublings = longestList(value)
				}
				size = min(size<<min(doublings, 30), MaxReplaced+1)
			}
			if size > small {
				growth = min(growth+size*copies(*target.Select, many, objects), MaxReplaced+1)
			}
		}
	}
	return growth
}

// leadsInto reports whether a target's path may end at or below the source's.
func leadsInto(target, source []string) bool {
	isKey := func(part string) bool {
		return !strings.ContainsAny(part, "*[") && strings.Trim(part, "0123456789") != ""
	}
	for i, part := range source {
		if i == len(target) || part != target[i] && isKey(part) && isKey(target[i]) || pickOthers(target[i], part) {
			return false
		}
	}
	return true
}

// pickOthers reports two parts such as [name=a] and [name=b]. A target's value is a pattern.
func pickOthers(target, source string) bool {
	key, pattern, err := kyaml.SplitIndexNameValue(target)
	sourceKey, value, sourceErr := kyaml.SplitIndexNameValue(source)
	if err != nil || sourceErr != nil || key != sourceKey {
		return false
	}
	matches, err := regexp.MatchString(pattern, value)
	return err == nil && !matches
}

func selectsSource(target types.Selector, one types.Replacement, objects resmap.ResMap) bool {
	source, _ := sourceOf(one, objects)
	selected, _ := objects.Select(target)
	return slices.Contains(selected, source)
}

// copies returns how many fields one path of a target can stand for.
func copies(target types.Selector, many bool, objects resmap.ResMap) int {
	selected, _ := objects.Select(target)
	count := 0
	for _, res := range selected {
		if many {
			count += longestList(res.YNode())
		} else {
			count++
		}
	}
	return max(count, 1)
}

func longestList(root *document.Node) int {
	longest := 1
	for n := range document.Nodes(root) {
		longest = max(longest, len(document.Items(n)))
	}
	return longest
}

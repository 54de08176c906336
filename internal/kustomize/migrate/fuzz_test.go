package migrate

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/api/types"
)

// meaning returns what kustomize loads from a text, with every deprecated field in its successor.
func meaning(text string) (string, error) {
	var k types.Kustomization
	if err := k.Unmarshal([]byte(text)); err != nil {
		return "", err
	}
	k.FixKustomization()
	var merges []types.Patch
	for _, entry := range k.PatchesStrategicMerge { //nolint:staticcheck // The deprecated fields are the subject.
		merges = append(merges, types.Patch{Path: string(entry)})
	}
	var patches []types.Patch
	for _, p := range slices.Concat(merges, k.Patches, k.PatchesJson6902) { //nolint:staticcheck // As above.
		if p.Path, p.Patch = p.Path+p.Patch, ""; p != (types.Patch{}) {
			patches = append(patches, p)
		}
	}
	k.Labels = append(k.Labels, types.Label{Pairs: k.CommonLabels, IncludeSelectors: true}) //nolint:staticcheck // As above.
	k.Labels = slices.DeleteFunc(k.Labels, func(l types.Label) bool { return len(l.Pairs) == 0 })
	k.Patches, k.PatchesStrategicMerge, k.PatchesJson6902, k.CommonLabels = patches, nil, nil, nil //nolint:staticcheck // As above.
	data, err := json.Marshal(k)
	return string(data), err
}

// FuzzApply checks that a rewrite is final, and keeps the meaning and every comment.
func FuzzApply(f *testing.F) {
	for _, archive := range archives(f) {
		for _, input := range inputs(archive) {
			f.Add(string(input.Data))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		fixed, declined := fix(text)
		if fixed == text {
			return
		}
		again, problems := fix(fixed)
		if slices.Contains(problems, "unreadable") || len(declined) == 0 && again != fixed {
			t.Fatalf("%q becomes\n%q, and then\n%q %q", text, fixed, again, problems)
		}
		if before, err := meaning(text); err == nil {
			if after, err := meaning(fixed); after != before {
				t.Fatalf("%q becomes\n%q, which means\n%s (%v), not\n%s", text, fixed, after, err, before)
			}
		}
		squeeze := strings.NewReplacer("path: ", "", "patch: ", "", " ", "", "\t", "", "\r", "", "\n", "").Replace
		k, err := parseText([]byte(text))
		if err != nil {
			t.Fatal(err)
		}
		for line, content := range k.lines {
			if k.isComment(line) && !strings.Contains(squeeze(fixed), squeeze(content)) {
				t.Fatalf("%q becomes\n%q, without %q", text, fixed, content)
			}
		}
	})
}

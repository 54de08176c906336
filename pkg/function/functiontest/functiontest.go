// Package functiontest checks a function against its test data and its README.
package functiontest

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/krmpipe/krmpipe/internal/explain/manual"
	"github.com/krmpipe/krmpipe/internal/kpt/pipeline"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// Update makes tests rewrite their expectations.
var Update = flag.Bool("update", false, "rewrite the expected output of cases and examples")

const (
	configName   = "config.yaml"
	targetName   = "target.yaml"
	besidePrefix = "beside/"
	findingsName = "findings"
	wantPrefix   = "want/"
	kustomizeID  = "kustomize.config.k8s.io/id"
)

// Cases runs each testdata/*.txtar. Its comment gives the reason for the case; config.yaml
// is the configuration; want/NAME is the exact text of each file that changes or is made, and
// is empty for one that goes; findings holds what is printed and reported; every other file is
// input. Each case must give the same answer over the wire and, if the function is repeatable
// or a validator, be final. Rules that speak of an edit need not fire on a second run.
// Each fix is applied by itself, and must remove its finding and add none.
//
// target.yaml may state the fields of a [function.Target], as in `{applier: Flux, namespace: shop}`.
// Files under beside/ then hold its neighbours. Such a case is not run over the wire, which has no target.
func Cases(t *testing.T, f *function.Function, ofEdits ...finding.Rule) {
	names, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatalf("no cases in testdata: %v", err)
	}
	for _, name := range names {
		t.Run(strings.TrimSuffix(filepath.Base(name), ".txtar"), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			want := string(txtar.Format(archive))
			archive.Files = slices.DeleteFunc(archive.Files, func(file txtar.File) bool {
				return file.Name == findingsName || strings.HasPrefix(file.Name, wantPrefix)
			})
			inputs := map[string]string{}
			for _, file := range archive.Files {
				inputs[file.Name] = string(file.Data)
			}
			outputs, outcome := Apply(t, f, inputs)
			for _, file := range slices.Sorted(maps.Keys(outputs)) {
				if outputs[file] != inputs[file] {
					archive.Files = append(archive.Files, txtar.File{Name: wantPrefix + file, Data: []byte(outputs[file])})
				}
			}
			if said := outcome.Log + textWithFixes(outcome.Findings); said != "" {
				archive.Files = append(archive.Files, txtar.File{Name: findingsName, Data: []byte(said)})
			}
			Compare(t, name, want, string(txtar.Format(archive)))
			if f.Repeatable || f.Validator {
				checkFinal(t, f, outputs, outcome, ofEdits)
			}
			checkFixes(t, f, inputs, outcome.Findings)
			if _, stated := inputs[targetName]; !stated {
				checkWire(t, f, inputs, outputs, outcome)
			}
		})
	}
}

// Examples runs the example of each rule in the README: it must give the output that is
// shown, and its repair must not break the rule.
func Examples(t *testing.T, f *function.Function) {
	readme := f.Doc
	for _, rule := range f.Rules {
		section := manual.Section(f.Doc, rule.ID)
		example := manual.ExampleIn(section)
		_, broken := Apply(t, f, example.Broken)
		_, repaired := Apply(t, f, example.Repaired)
		breaks := func(found finding.Finding) bool { return found.Rule == rule.ID }
		if !slices.ContainsFunc(broken.Findings, breaks) || example.Output == "" {
			t.Errorf("the README shows no example of %s; its files give:\n%s", rule.ID, Text(broken.Findings))
			continue
		}
		if slices.ContainsFunc(repaired.Findings, breaks) || finding.Failed(repaired.Findings) {
			t.Errorf("the repair of %s gives:\n%s", rule.ID, Text(repaired.Findings))
		}
		readme = strings.Replace(readme, section, strings.Replace(section, "```text\n"+example.Output, "```text\n"+Text(broken.Findings), 1), 1)
	}
	Compare(t, "README.md", f.Doc, readme)
}

// Compare fails if got is not want, the content of the file called name. Under -update it rewrites that.
func Compare(t *testing.T, name, want, got string) {
	t.Helper()
	if got == want {
		return
	}
	if !*Update {
		t.Errorf("%s differs; if this is right, run the test with -update\n%s", name, udiff.Unified("want", "got", want, got))
	} else if err := os.WriteFile(name, []byte(got), 0o666); err != nil {
		t.Error(err)
	}
}

// Text returns findings as a function prints them.
func Text(findings []finding.Finding) string {
	var text strings.Builder
	for _, f := range findings {
		text.WriteString(f.Text())
	}
	return text.String()
}

// Apply runs the function in-process on files, of which config.yaml is the configuration.
// It returns the files as they would be written. As over the wire, a resource with the
// annotation kustomize.config.k8s.io/id makes the input kustomize's.
func Apply(t testing.TB, f *function.Function, files map[string]string) (map[string]string, function.Outcome) {
	t.Helper()
	in, parsed := parse(t, files)
	outcome := f.Apply(t.Context(), in)
	outputs := maps.Clone(files)
	for _, found := range outcome.Findings {
		if !slices.ContainsFunc(slices.Concat(f.Rules, function.Rules()), func(r finding.Rule) bool { return r.ID == found.Rule }) {
			t.Errorf("rule %s is not among the function's", found.Rule)
		}
	}
	if err := pipeline.ApplyChanges(parsed, outcome.Changes); err != nil {
		t.Fatal(err)
	}
	for _, file := range parsed.Files {
		data, changed, err := file.Content()
		switch {
		case err != nil || changed && f.Validator:
			t.Fatalf("%s: changed by a validator, or cannot be written: %v", file.Path, err)
		case finding.Failed(outcome.Findings):
		case file.Removed:
			outputs[file.Path] = ""
		default:
			outputs[file.Path] = string(data)
		}
	}
	return outputs, outcome
}

func parse(t testing.TB, files map[string]string) (in function.Input, parsed *tree.Package) {
	t.Helper()
	parsed = &tree.Package{Dir: "."}
	var beside []*document.Resource
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file, err := document.Parse(name, []byte(files[name]))
		if err != nil {
			t.Fatal(err)
		}
		resources := file.Resources()
		parsed.Files = append(parsed.Files, &tree.File{Path: name, Data: []byte(files[name]), Doc: file, Resources: resources})
		switch {
		case name == configName:
			in.Config = &document.Resource{File: file, Root: file.Roots[0], Path: name}
		case name == targetName:
			in.Target = parseTarget(t, files[name])
		case strings.HasPrefix(name, besidePrefix):
			beside = append(beside, resources...)
		default:
			in.Resources = append(in.Resources, resources...)
		}
	}
	in.FromKustomize = slices.ContainsFunc(in.Resources, func(r *document.Resource) bool {
		return document.Text(r.Annotation(kustomizeID)) != ""
	})
	in.Target.Partial = in.Target.Partial || in.FromKustomize
	in.Target.Beside = neighbours(beside)
	return in, parsed
}

func checkFinal(t *testing.T, f *function.Function, outputs map[string]string, first function.Outcome, ofEdits []finding.Rule) {
	t.Helper()
	again, second := Apply(t, f, outputs)
	if !maps.Equal(again, outputs) {
		t.Errorf("a second run changes the files to %v", again)
	}
	for _, outcome := range []*function.Outcome{&first, &second} {
		outcome.Findings = slices.DeleteFunc(slices.Clone(outcome.Findings), func(found finding.Finding) bool {
			return slices.ContainsFunc(ofEdits, func(r finding.Rule) bool { return r.ID == found.Rule })
		})
	}
	if a, b := gist(first.Results()), gist(second.Results()); !slices.Equal(a, b) {
		t.Errorf("a second run gives other results:\n%q\n%q", a, b)
	}
}

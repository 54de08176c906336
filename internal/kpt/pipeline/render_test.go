package pipeline

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/krmpipe/krmpipe/functions"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// kptfile starts a Kptfile in an archive. What follows it is on line 4.
const kptfile = "-- Kptfile --\napiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: pkg}\n"

func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: " + name + ", namespace: old}\n"
}

// render renders the package in a txtar archive. It starts no program and no container.
func render(t *testing.T, archive string, options Options) *Result {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, file := range txtar.Parse([]byte(archive)).Files {
		if err := os.MkdirAll(filepath.Dir(file.Name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(file.Name, file.Data, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	root, err := tree.ReadPackage(".")
	if err != nil {
		t.Fatal(err)
	}
	options.Builtins = append(options.Builtins, functions.All()...)
	result, err := Render(t.Context(), root, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// changed returns the files that a render would write, as an archive.
func changed(t *testing.T, result *Result) string {
	t.Helper()
	changes, err := result.Changes()
	if err != nil || !result.Saved {
		t.Fatalf("the render is not saved: %v %q", err, result.Findings)
	}
	var text strings.Builder
	for _, change := range changes {
		text.WriteString("-- " + change.Path + " --\n" + string(change.New))
	}
	return text.String()
}

func TestBuiltinAddsRemovesAndMoves(t *testing.T) {
	rearrange := &function.Function{Name: "rearrange", Run: func(pass *function.Pass) {
		for _, r := range pass.Resources {
			switch r.Name() {
			case "gone":
				pass.Remove(r)
			case "moved":
				pass.Move(r, "sub/b.yaml")
			}
		}
		root, _ := document.ParseValue(configMap("made"))
		pass.Add(root, "")
	}}
	result := render(t, kptfile+`pipeline:
  mutators:
  - {image: set-namespace, configMap: {namespace: new}, selectors: [{name: stays}]}
  - {image: rearrange, configPath: conf/c.yaml, exclude: [{name: stays}]}
-- conf/c.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: c, annotations: {config.kubernetes.io/local-config: "true"}}
-- a.yaml --
`+configMap("gone")+"---\n# travels\n"+configMap("moved")+"-- sub/b.yaml --\n"+configMap("stays"), Options{Builtins: []*function.Function{rearrange}})

	// The earlier step's edit of the file that gains a document must survive.
	want := "-- a.yaml --\n-- conf/old/configmap_made.yaml --\n" + configMap("made") +
		"-- sub/b.yaml --\n" + strings.Replace(configMap("stays"), "old", "new", 1) + "---\n# travels\n" + configMap("moved")
	if got := changed(t, result); got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
	changes := result.IdentityChanges()
	if len(changes) != 2 || changes[0].Old.Name != "gone" || changes[0].New != nil || changes[1].New.Namespace != "new" {
		t.Errorf("want one removal and one move, got %+v", changes)
	}
}

func TestBuiltinIsConfinedAndItsPanicIsPlaced(t *testing.T) {
	for want, run := range map[string]func(*function.Pass){
		"outside its package": func(pass *function.Pass) { pass.Move(pass.Resources[1], "../a.yaml") },
		"no place for":        func(pass *function.Pass) { pass.Move(pass.Resources[1], "README.md") },
		"crashed":             func(pass *function.Pass) { _ = pass.Resources[9] },
	} {
		options := Options{Builtins: []*function.Function{{Name: "own", Run: run}}}
		result := render(t, kptfile+"pipeline: {mutators: [{image: own}]}\n-- a.yaml --\n"+configMap("a"), options)
		if f := result.Findings; result.Saved || len(f) != 1 || f[0].String() != "Kptfile:4:31" || !strings.Contains(f[0].Message, want) {
			t.Errorf("want %q at the step, got %q", want, f)
		}
	}
}

func TestOnlyRepeatableMutatorsRunAgain(t *testing.T) {
	for repeatable, want := range map[bool]int{true: 2, false: 1} {
		runs := 0
		own := &function.Function{Name: "own", Repeatable: repeatable, Run: func(*function.Pass) { runs++ }}
		render(t, kptfile+`pipeline:
  mutators:
  - image: own
    configMap:
      colour: red # kpt-set: ${colour}
  - {image: apply-setters, configMap: {colour: blue}}
`, Options{Builtins: []*function.Function{own}})
		if runs != want {
			t.Errorf("with Repeatable %t it ran %d times", repeatable, runs)
		}
	}
}

func TestSelectorsSeeFiles(t *testing.T) {
	files := "-- a.yaml --\n" + configMap("a") + "-- dir/b.yaml --\n" + configMap("b") +
		strings.Replace(kptfile, "Kptfile", "sub/Kptfile", 1) + "-- sub/a.yaml --\n" + configMap("c") + "---\n" + configMap("d")
	for selection, want := range map[string]string{
		"exclude: [{annotations: {internal.config.kubernetes.io/path: a.yaml}}]": "b",
		"selectors: [{annotations: {config.kubernetes.io/path: dir/b.yaml}}]":    "b",
		`selectors: [{annotations: {config.kubernetes.io/index: "1"}}]`:          "d",
		"selectors: [{resourceFileRegexp: '^a\\.'}]":                             "acd",
		"exclude: [{resourceFileRegexp: ^dir/}, {}]":                             "acd",
		"selectors: [{resourceFileRegexp: yaml, name: c}]":                       "c",
	} {
		got := ""
		for _, r := range render(t, kptfile+"pipeline: {mutators: [{image: set-namespace, configMap: {namespace: new}, "+selection+"}]}\n"+files, Options{}).Resources {
			if r.Namespace() == "new" {
				got += r.Name()
			}
		}
		if got != want {
			t.Errorf("%s takes %q, want %q", selection, got, want)
		}
	}
}

func TestConfiguration(t *testing.T) {
	const files = `-- a.yaml --
apiVersion: v1
kind: ConfigMap
metadata: {name: a}
data:
  k: x-v # kpt-set: x-${a}
-- c.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: cfg, namespace: one}, data: {a: one}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: cfg, namespace: two}, data: {a: two}}
-- nameless.yaml --
{apiVersion: v1, kind: ConfigMap, data: {a: one}}
`
	for config, want := range map[string]string{
		"configMap: {a: null}": "k: x- #",
		"configMap: {a: ~}":    "k: x- #",
		"configMap: {a: }":     "k: x- #",
		"configRef: {kind: ConfigMap, name: cfg, namespace: two}": "k: x-two #",
		"configRef: {kind: ConfigMap, name: cfg}":                 "2 times",
		"configRef: {kind: Secret, name: cfg}":                    `has no Secret "cfg"`,
		"configPath: nameless.yaml":                               "no metadata.name",
	} {
		result := render(t, kptfile+"pipeline: {mutators: [{image: apply-setters, "+config+"}]}\n"+files, Options{})
		var got string
		if result.Saved {
			got = changed(t, result)
		} else {
			got = result.Findings[0].Message
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: want %q in:\n%s", config, want, got)
		}
	}
}

func TestParentCompletesAMarkerFromAConfigRef(t *testing.T) {
	result := render(t, kptfile+"pipeline: {mutators: [{image: apply-setters, configMap: {network: b}}]}\n"+
		strings.Replace(kptfile, "Kptfile", "sub/Kptfile", 1)+`pipeline: {mutators: [{image: apply-setters, configRef: {kind: ConfigMap, name: cfg}}]}
-- sub/cfg.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: cfg}, data: {network: a, region: us-east}}
-- sub/a.yaml --
apiVersion: v1
kind: ConfigMap
metadata:
  name: a-us-east # kpt-set: ${network}-${region}
`, Options{})
	if got := changed(t, result); !strings.Contains(got, "name: b-us-east #") {
		t.Errorf("got:\n%s", got)
	}
}

func TestValidatorsAreToldTheTarget(t *testing.T) {
	var told function.Target
	spy := &function.Function{Name: "spy", Validator: true, Run: func(pass *function.Pass) { told = pass.Target }}
	options := Options{Builtins: []*function.Function{spy}, Target: function.Target{Namespace: "shop"}, SkipUnasked: true}
	result := render(t, kptfile+"pipeline: {validators: [{image: spy}, {image: validate-namespace, selectors: [{kind: Pod}]}]}\n"+
		strings.Replace(kptfile, "Kptfile", "sub/Kptfile", 1)+"pipeline: {mutators: [{image: example.com/other}]}\n", options)

	if told.Namespace != "shop" || !told.Unfinished || told.Partial || !result.Unfinished || !slices.Equal(result.Judged, []*function.Function{spy}) {
		t.Errorf("the validator was told %+v; unfinished: %t; judged by %v", told, result.Unfinished, result.Judged)
	}
	gap := finding.Gap{What: "pipeline step", Name: "example.com/other"}
	if f := result.Findings; len(f) != 1 || f[0].Rule != function.NotChecked.ID || f[0].Severity != finding.Info || f[0].Gap != gap {
		t.Errorf("want one gap, got %+v", f)
	}
}

func TestMissingProgramHasAFix(t *testing.T) {
	for files, safe := range map[string]bool{"-- bin/run --\n": true, "-- bin/run --\n-- old/run --\n": false} {
		found := render(t, kptfile+"pipeline: {mutators: [{exec: ./run --fast}]}\n"+files, Options{SkipUnasked: true}).Findings
		if len(found) != 1 || found[0].Rule != "exec-not-found" || !found[0].Fix.Applicable() {
			t.Fatalf("got %+v", found)
		}
		if fix := found[0].Fix; fix.Safe != safe || fix.Edits[0].Old != "./run" || fix.Edits[0].Value != "./bin/run" {
			t.Errorf("with %q the fix is %+v", files, fix)
		}
	}
}

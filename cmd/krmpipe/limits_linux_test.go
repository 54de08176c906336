package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/krmpipe/krmpipe/functions"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// aliasBomb returns one line of YAML that stands for width to the power of levels scalars.
func aliasBomb(levels, width int) string {
	entries, element := []string{}, "x"
	for i := range levels {
		entries = append(entries, fmt.Sprintf("a%d: &a%d [%s]", i, i, strings.Repeat(element+",", width-1)+element))
		element = fmt.Sprintf("*a%d", i)
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

// largestBomb returns the widest bomb of four levels that the limit lets through.
func largestBomb() string {
	for width := 2; ; width++ {
		if _, err := document.Parse("", []byte(aliasBomb(4, width+1))); err != nil {
			return aliasBomb(4, width)
		}
	}
}

// A hideout is a place for a hostile value.
type hideout struct {
	name, file string
	files      layout
	// commands refuse with exit status 1.
	commands []string
	// builds is set if fix meets the value only in a build, and reports it as why that fails.
	builds bool
}

func hideouts(value string) []hideout {
	object := plainObject + "x: " + value + "\n"
	transformer := "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: t}\npatch: " + strconv.Quote(object) + "\n"
	inBuild := func(name, file, fields, text string) hideout {
		files := layout{"a.yaml": plainObject, file: text}
		files["kustomization.yaml"] = plainKustomization + fields + "\n"
		return hideout{name, file, files, []string{"check"}, true}
	}
	return []hideout{
		{name: "plain file", file: "a.yaml", files: layout{"a.yaml": object}, commands: []string{"check"}},
		{name: "package", file: "a.yaml", files: layout{"Kptfile": plainKptfile, "a.yaml": object}, commands: []string{"render", "check"}},
		{name: "Kptfile", file: "Kptfile", files: layout{"Kptfile": plainKptfile + "info: " + value + "\n"}, commands: []string{"render", "check"}},
		{name: "kustomization", file: "kustomization.yaml", files: layout{"kustomization.yaml": "metadata: " + value + "\n"}, commands: []string{"check", "fix"}},
		inBuild("resource", "a.yaml", "", object),
		inBuild("patch file", "p.yaml", "patchesStrategicMerge: [p.yaml]", object),
		inBuild("YAML named as JSON", "p.json", "patches: [{path: p.json}]", object),
		inBuild("inline patch", "kustomization.yaml", "patches:\n- patch: "+strconv.Quote(object), ""),
		inBuild("patch in a transformer", "t.yaml", "transformers: [t.yaml]", transformer),
		inBuild("patch in an inline transformer", "kustomization.yaml", "transformers:\n- "+strconv.Quote(transformer), ""),
		inBuild("patch before text that is no YAML", "kustomization.yaml", "patches:\n- patch: "+strconv.Quote(object+"...\n]\n"), ""),
	}
}

func TestLimitsRefuse(t *testing.T) {
	for name, hostile := range map[string]struct{ value, limit string }{
		"aliases": {aliasBomb(10, 9), "aliases expand past the limit of 10 times"},
		"cycle":   {"&a [*a]", "expands without end"},
		"depth":   {strings.Repeat("[", 600) + strings.Repeat("]", 600), "limit of 500 levels"},
		"abyss":   {strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000), "limit of 500 levels"},
	} {
		object := plainObject + "x: " + hostile.value + "\n"
		for _, place := range hideouts(hostile.value) {
			t.Run(name+"/"+place.name, func(t *testing.T) {
				dir := place.files.write(t)
				for _, command := range place.commands {
					runCapped(t, dir, "krmpipe "+command, "").expect(1, place.file+":", hostile.limit).within(time.Second)
				}
				if place.builds {
					run := runCapped(t, dir, "krmpipe fix", "")
					run.expect(min(run.status, 1), place.file+":", hostile.limit).within(time.Second)
				}
			})
		}
		t.Run(name+"/streams", func(t *testing.T) {
			runCapped(t, t.TempDir(), "krmpipe check -", object).expect(1, "<stdin>:", hostile.limit).within(time.Second)
			for _, f := range functions.All() {
				runCapped(t, t.TempDir(), "krmpipe fn "+f.Name, wireInput(f.Name, object)).expect(1, "<stdin>:", hostile.limit).within(time.Second)
			}
		})
		t.Run(name+"/output of a function", func(t *testing.T) {
			dir := layout{"Kptfile": kptfileHead + "pipeline:\n  mutators:\n  - exec: cat output\n", "output": wireInput("", object)}.write(t)
			runCapped(t, dir, "krmpipe render --allow-exec", "").expect(1, "Kptfile:7:", hostile.limit).within(time.Second)
		})
		t.Run(name+"/setter", func(t *testing.T) {
			dir := layout{
				"Kptfile": kptfileHead + "pipeline:\n  mutators:\n  - image: localhost/krmpipe/apply-setters\n    configMap: {a: '[" + hostile.value + "]'}\n",
				"a.yaml":  plainObject + "x: # kpt-set: ${a}\n- x\n",
			}.write(t)
			runCapped(t, dir, "krmpipe render", "").expect(1, "a.yaml:", `setter "a"`, hostile.limit).within(time.Second)
		})
		t.Run(name+"/annotation", func(t *testing.T) {
			annotated := plainObject + "  annotations:\n    config.kubernetes.io/apply-time-mutation: '[{token: " + hostile.value + "}]'\n"
			dir := layout{"Kptfile": plainKptfile, "a.yaml": annotated}.write(t)
			runCapped(t, dir, "krmpipe render", "").expect(1, "a.yaml:7:", "apply-time-mutation").within(time.Second)
		})
	}
}

// These are each within the limits of a file, and grow only as they are used.
func TestLimitsOnWhatIsRepeated(t *testing.T) {
	setters := layout{
		"Kptfile": kptfileHead + "pipeline:\n  mutators:\n  - image: localhost/krmpipe/apply-setters\n    configMap: {a: '[" + largestBomb() + "]'}\n",
		"a.yaml":  plainObject + each(100, "x§: [] # kpt-set: ${a}\n"),
	}
	runCapped(t, setters.write(t), "krmpipe render", "").expect(1, "a.yaml:", "limit of 2000000 entries").within(time.Second)

	mutation := "[{token: &a " + strings.Repeat("x", 50_000) + ", y: [" + strings.Repeat("*a,", 20_000) + "]}]"
	annotated := layout{"Kptfile": plainKptfile, "a.yaml": plainObject + "  annotations:\n    config.kubernetes.io/apply-time-mutation: '" + mutation + "'\n"}
	runCapped(t, annotated.write(t), "krmpipe render", "").expect(1, "a.yaml:7:", "aliases expand past the limit").within(time.Second)

	keys := layout{"kustomization.yaml": plainKustomization, "a.yaml": plainObject + "data:\n" + each(100_000, "  k§: v\n")}
	runCapped(t, keys.write(t), "krmpipe check", "").expect(1, "a.yaml:", "limit of 50000 keys").within(time.Second)
}

func TestLimitOnSize(t *testing.T) {
	const limit = "larger than the limit of 256 MiB"
	for _, test := range []struct{ command, file string }{
		{"render", "a.yaml"}, {"render", "Kptfile"}, {"check", "a.yaml"}, {"check", "kustomization.yaml"}, {"fix", "kustomization.yaml"},
	} {
		dir := layout{"Kptfile": plainKptfile, "a.yaml": plainObject, "kustomization.yaml": plainKustomization}.write(t)
		if err := os.Truncate(filepath.Join(dir, test.file), document.MaxBytes+1); err != nil {
			t.Fatal(err)
		}
		runCapped(t, dir, "krmpipe "+test.command, "").expect(1, test.file+":1:1", limit).within(time.Second)
	}
	// A stream that never ends must be read up to the limit.
	runCapped(t, t.TempDir(), "krmpipe fn set-namespace </dev/zero", "").expect(1, "<stdin>", limit).within(5 * time.Second)
	runCapped(t, t.TempDir(), "krmpipe check - </dev/zero", "").expect(2, "<stdin>", limit).within(5 * time.Second)
}

func TestLimitsOnOneBuild(t *testing.T) {
	bases := layout{"0/kustomization.yaml": plainKustomization, "0/a.yaml": plainObject}
	for i := range 20 {
		bases[fmt.Sprintf("%d/kustomization.yaml", i+1)] = fmt.Sprintf("resources: [../%da, ../%db]\n", i, i)
		for _, side := range []string{"a", "b"} {
			bases[fmt.Sprintf("%d%s/kustomization.yaml", i, side)] = fmt.Sprintf("resources: [../%d]\nnamePrefix: %s\n", i, side)
		}
	}
	runCapped(t, bases.write(t), "krmpipe check", "").expect(1, "kustomization.yaml:", "limit of 20000 times").within(time.Second)

	bombs, bomb := layout{"kustomization.yaml": "resources:\n"}, largestBomb()
	for i := range 200 {
		bombs[fmt.Sprintf("%d.yaml", i)] = fmt.Sprintf("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a%d}\nx: %s\n", i, bomb)
		bombs["kustomization.yaml"] += fmt.Sprintf("- %d.yaml\n", i)
	}
	runCapped(t, bombs.write(t), "krmpipe check", "").expect(1, "1.yaml:1:1", "aliases of one build expand past the limit").within(time.Second)

	copies := layout{"a.yaml": plainObject + "x: {a: " + strings.Repeat("b", 100) + "}\n"}
	copies["kustomization.yaml"] = "resources: [a.yaml]\npatches:\n- target: {kind: ConfigMap}\n  patch: |\n"
	for i := range 40 {
		copies["kustomization.yaml"] += fmt.Sprintf("    - {op: copy, from: /x, path: /x/k%d}\n", i)
	}
	runCapped(t, copies.write(t), "krmpipe check", "").expect(1, "kustomization.yaml:", "copies more than the limit of 2 MiB").within(time.Second)
}

func TestLimitsLetThrough(t *testing.T) {
	var crd strings.Builder
	crd.WriteString("apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: as.example.com\nspec:\n  group: example.com\n" +
		"  names: {kind: A, plural: as}\n  scope: Namespaced\n  versions:\n  - name: v1\n    served: true\n    storage: true\n" +
		"    schema:\n      openAPIV3Schema:\n        type: object\n        properties:\n")
	for i := 0; crd.Len() < 5<<20; i++ {
		fmt.Fprintf(&crd, "          group%d:\n            type: object\n            properties:\n", i)
		for j := range 50 {
			fmt.Fprintf(&crd, "              field%d:\n                type: string\n                description: %s\n", j, strings.Repeat("Some words. ", 30))
		}
	}
	const widget = "apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: a\n  namespace: shop\n"
	for name, object := range map[string]string{
		"5 MB CRD":                   crd.String(),
		"aliases under the limit":    widget + "x: " + largestBomb() + "\n",
		"depth under the limit":      widget + "x: " + strings.Repeat("{a: ", 490) + "b" + strings.Repeat("}", 490) + "\n",
		"bomb that is only a string": plainObject + "data:\n  x: '" + aliasBomb(10, 9) + "'\n",
	} {
		t.Run(name, func(t *testing.T) {
			const soon = 5 * time.Second
			runCapped(t, layout{"Kptfile": plainKptfile, "a.yaml": object}.write(t), "krmpipe render", "").expect(0).within(soon)
			dir := layout{"kustomization.yaml": plainKustomization, "a.yaml": object}.write(t)
			runCapped(t, dir, "krmpipe check", "").expect(0).within(soon)
			runCapped(t, dir, "krmpipe fix", "").expect(0, "1 file changed").within(soon)
			runCapped(t, dir, "krmpipe check -", object).expect(0).within(soon)
			for _, f := range functions.All() {
				runCapped(t, dir, "krmpipe fn "+f.Name, wireInput(f.Name, object)).expect(0).within(soon)
			}
		})
	}
}

func TestLimitsOnWhatAFunctionAdds(t *testing.T) {
	long := strings.Repeat("x", 1<<20)
	pods := strings.Repeat("---\n{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{image: nginx}]}}\n", 5000)
	for function, data := range map[string]string{
		"set-labels":         "a: " + long,
		"set-annotations":    "a: " + long,
		"set-image":          "name: nginx, newName: " + long,
		"search-replace":     "by-value: nginx, put-value: " + long,
		"apply-replacements": "replacements: [{targets: [{select: {}}], sourceValue: " + long + "}]",
	} {
		dir := layout{"app/pods.yaml": pods, "config.yaml": "{apiVersion: v1, kind: ConfigMap, data: {" + data + "}}"}.write(t)
		runCapped(t, dir, "krmpipe eval "+function+" app --fn-config config.yaml", "").expect(1, "[limit-exceeded]", "no file changed").within(2 * time.Second)
	}
}

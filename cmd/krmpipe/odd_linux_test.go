package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/functions"
)

func TestOddResourceLists(t *testing.T) {
	item := func(text string) func(string) string {
		return func(function string) string { return wireInput(function, text) }
	}
	whole := func(text string) func(string) string { return func(string) string { return text } }
	for name, test := range map[string]struct {
		input  func(function string) string
		status int
		want   string
	}{
		"empty":                 {whole(""), 1, "is empty, where a ResourceList was expected"},
		"only a comment":        {whole("# nothing\n---\n"), 1, "is empty"},
		"binary":                {whole("\x7fELF\x02\x00"), 1, "not UTF-8 text"},
		"cut short":             {whole(`{"kind": "ResourceList", "items": [{`), 1, "not valid YAML"},
		"bare resource":         {whole(plainObject), 1, "is not one ResourceList"},
		"two lists":             {whole(wireHead + "---\n" + wireHead), 1, "is not one ResourceList"},
		"items as a map":        {whole(wireHead + "items: {a: b}\n"), 1, "has a map as its items"},
		"config as a list":      {whole("kind: ResourceList\nfunctionConfig: [a]\n"), 1, "has a list as its functionConfig"},
		"null item":             {item("null"), 1, "has null among its items"},
		"item without a kind":   {item("apiVersion: v1\nmetadata: {name: a}"), 0, "<stdin>:5:3: warning: an item lacks apiVersion or kind"},
		"metadata as a list":    {item("apiVersion: v1\nkind: Pod\nmetadata: [a]"), 1, "has a list as its metadata"},
		"annotations as a list": {item(plainObject + "  annotations: [a]"), 1, "annotations"},
		"duplicate key":         {item(plainObject + "data:\n  x: a\n  x: b"), 0, `has the key "x" twice`},
	} {
		t.Run(name, func(t *testing.T) {
			for _, f := range functions.All() {
				runCapped(t, t.TempDir(), "krmpipe fn "+f.Name, test.input(f.Name)).expect(test.status, test.want)
			}
		})
	}
}

func TestOddObjects(t *testing.T) {
	for name, test := range map[string]struct {
		text   string
		status int
		want   string
	}{
		"binary":                  {"\x7fELF\x02\x00", 1, "not UTF-8 text"},
		"metadata as a list":      {"apiVersion: v1\nkind: Pod\nmetadata: [a]\n", 1, "has a list as its metadata"},
		"number as annotation":    {plainObject + "  annotations: {a: 1}\n", 1, "has an integer under"},
		"duplicate key":           {plainObject + "data:\n  x: a\n  x: b\n", 0, `has the key "x" twice`},
		"null in a List":          {"apiVersion: v1\nkind: List\nitems:\n- null\n" + asItem(plainObject), 0, "the List has null among its items"},
		"no kind in a List":       {"apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, metadata: {name: b}}\n" + asItem(plainObject), 0, `"b" has no kind`},
		"List whose dash is gone": {plainObject + "---\napiVersion: v1\nkind: List\nitems: {kind: Pod}\n", 0, "the List has a map as its items"},
	} {
		t.Run(name, func(t *testing.T) {
			runCapped(t, layout{"Kptfile": plainKptfile, "a.yaml": test.text}.write(t), "krmpipe render", "").expect(test.status, "a.yaml:", test.want)
			runCapped(t, layout{"a.yaml": test.text}.write(t), "krmpipe check", "").expect(test.status, "a.yaml:", test.want)
			runCapped(t, t.TempDir(), "krmpipe check -", test.text).expect(test.status, "<stdin>:", test.want)
		})
	}
	runCapped(t, t.TempDir(), "krmpipe check -", "").expect(1, "the input holds no resource")
}

func TestOddFiles(t *testing.T) {
	for name, test := range map[string]struct{ make, want string }{
		"dangling symlink":    {"ln -s nowhere FILE", `is a symlink to "nowhere", which does not exist`},
		"symlink loop":        {"ln -s FILE FILE", "too many levels of symbolic links"},
		"symlink to a folder": {"ln -s . FILE", "not a regular file"},
		"FIFO":                {"mkfifo FILE", "not a regular file"},
		"binary":              {`printf '\177ELF\2' >FILE`, "not UTF-8 text"},
	} {
		for _, use := range []struct {
			file, command string
			around        layout
		}{
			{"x.yaml", "render", layout{"Kptfile": plainKptfile}},
			{"x.yaml", "check", nil},
			{"Kptfile", "render", nil},
			{"Kptfile", "check", nil},
			{"kustomization.yaml", "check", nil},
			{"kustomization.yaml", "fix", nil},
		} {
			t.Run(name+"/"+use.command+" "+use.file, func(t *testing.T) {
				script := strings.ReplaceAll(test.make, "FILE", use.file) + " && krmpipe " + use.command
				runCapped(t, use.around.write(t), script, "").expect(1, use.file+":1:", test.want)
			})
		}
	}
	runCapped(t, t.TempDir(), "ln -s nowhere x.yaml && krmpipe check x.yaml", "").expect(2, `x.yaml: the file is a symlink to "nowhere"`)
}

func TestOddFolders(t *testing.T) {
	inside := layout{"Kptfile": plainKptfile, "x.yaml/a.yaml": plainObject}.write(t)
	runCapped(t, inside, "ln -s . loop && krmpipe render && cat x.yaml/a.yaml", "").expect(0, "1 file changed", "namespace: blue")
	runCapped(t, inside, "krmpipe render Kptfile", "").expect(2, "it is a file; name the folder")
	runCapped(t, layout{"x.yaml/a.yaml": "]"}.write(t), "krmpipe check", "").expect(1, "x.yaml/a.yaml:1:1")
	runCapped(t, layout{"Kptfile/a.yaml": plainObject}.write(t), "krmpipe render", "").expect(2, "its Kptfile is a folder")
	two := layout{"kustomization.yaml": plainKustomization, "kustomization.yml": plainKustomization, "a.yaml": plainObject}
	runCapped(t, two.write(t), "krmpipe check", "").expect(1, ". has more than one kustomization file [")
}

func TestOddUnreadableFolder(t *testing.T) {
	unprivileged := ""
	if os.Getuid() == 0 {
		unprivileged = "setpriv --bounding-set=-dac_override,-dac_read_search "
		if err := exec.CommandContext(t.Context(), "sh", "-c", unprivileged+"true").Run(); err != nil {
			t.Skipf("root reads every folder, and cannot give that up here: %v", err)
		}
	}
	for _, command := range []string{"render", "check", "fix"} {
		script := "mkdir -m 0 locked && " + unprivileged + "krmpipe " + command
		runCapped(t, layout{"Kptfile": plainKptfile}.write(t), script, "").expect(1, "locked:1:1: error: the folder cannot be read: permission denied")
	}
}

func TestNoLibraryPrintsUnderACapOnMemory(t *testing.T) {
	if run := runCapped(t, t.TempDir(), "krmpipe version", "").expect(0); run.all != run.stdout {
		t.Errorf("it prints:\n%s", run.all)
	}
}

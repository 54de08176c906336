package migrate

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function/functiontest"
)

// fix makes each rewrite that a text needs and that can be made, and says why the others cannot.
func fix(text string) (fixed string, declined []string) {
	file, err := document.Parse("kustomization.yaml", []byte(text))
	if err != nil || len(file.Roots) == 0 {
		return text, []string{"unreadable"}
	}
	rewrites, rest := Survey(&document.Resource{File: file, Root: file.Roots[0], Path: file.Name})
	for _, f := range rest {
		declined = append(declined, f.Message)
	}
	for _, w := range rewrites {
		if data, err := Apply([]byte(text), w.Field); err != nil {
			declined = append(declined, string(w.Field)+": "+err.Error())
		} else {
			text = string(data)
		}
	}
	return text, declined
}

// archives returns testdata/*.txtar by name. In them NAME.want follows each input NAME.
func archives(t testing.TB) map[string]*txtar.Archive {
	names, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(names) == 0 {
		t.Fatalf("no cases in testdata: %v", err)
	}
	all := map[string]*txtar.Archive{}
	for _, name := range names {
		if all[name], err = txtar.ParseFile(name); err != nil {
			t.Fatal(err)
		}
	}
	return all
}

func inputs(archive *txtar.Archive) []txtar.File {
	return slices.DeleteFunc(slices.Clone(archive.Files), func(f txtar.File) bool { return filepath.Ext(f.Name) == ".want" })
}

func TestApply(t *testing.T) {
	for name, archive := range archives(t) {
		got := &txtar.Archive{Comment: archive.Comment}
		for _, input := range inputs(archive) {
			fixed, declined := fix(string(input.Data))
			t.Run(input.Name, func(t *testing.T) {
				checkEncodings(t, string(input.Data), fixed)
				if strings.HasPrefix(input.Name, "scaffold") {
					checkEnabled(t, fixed)
				}
			})
			for _, reason := range declined {
				fixed += "DECLINED " + reason + "\n"
			}
			got.Files = append(got.Files, input, txtar.File{Name: input.Name + ".want", Data: []byte(fixed)})
		}
		functiontest.Compare(t, name, string(txtar.Format(archive)), string(txtar.Format(got)))
	}
}

// checkEncodings checks that the way in which a file is saved survives, and changes nothing else.
func checkEncodings(t *testing.T, input, want string) {
	for name, save := range map[string]func(string) string{
		"CRLF":             func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") },
		"byte order mark":  func(s string) string { return "\uFEFF" + s },
		"no final newline": func(s string) string { return strings.TrimSuffix(s, "\n") },
	} {
		if got, _ := fix(save(input)); got != save(want) {
			t.Errorf("with %s the result is\n%q, not\n%q", name, got, save(want))
		}
	}
}

// checkEnabled uncomments the entries of a scaffold, which kustomize must then load.
func checkEnabled(t *testing.T, fixed string) {
	enabled := regexp.MustCompile(`(?m)^( *)#(- |  |\w+:)`).ReplaceAllString(fixed, "$1$2")
	enabled = regexp.MustCompile(`(?m)^( *)# (- path:)`).ReplaceAllString(enabled, "$1$2")
	if err := new(types.Kustomization).Unmarshal([]byte(enabled)); err != nil || enabled == fixed {
		t.Errorf("uncommenting gives %v:\n%s", err, enabled)
	}
}

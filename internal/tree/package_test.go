package tree

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const (
	kptfileText  = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: pkg}\n"
	manifestText = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: app}\n"
)

// enterFolderOf writes files into a new working directory.
func enterFolderOf(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func TestReadPackageTakesWhatKptWould(t *testing.T) {
	enterFolderOf(t, map[string]string{
		"Kptfile": kptfileText, "app.yaml": manifestText, "README.md": manifestText, ".git/app.yaml": manifestText,
		".krmignore": "hidden/\n", "hidden/app.yaml": manifestText,
		"hidden/sub/Kptfile": kptfileText, "hidden/sub/app.yaml": manifestText,

		"out/results.yaml": "apiVersion: kpt.dev/v1\nkind: FunctionResultList\nmetadata: {name: fnresults}\n",
		"results.yaml":     manifestText,

		"chart/Chart.yaml":              "apiVersion: v2\nname: chart\n",
		"chart/templates/plain.yaml":    manifestText,
		"chart/templates/rule.yaml":     manifestText + "data: {summary: '{{ $labels.job }} is down'}\n",
		"chart/templates/if.yaml":       "{{- if .Values.app }}\n" + manifestText + "{{- end }}\n",
		"chart/templates/deep/key.yaml": manifestText + "data:\n  a: {{ .Values.a }}\n",
		"chart/templates/name.yaml":     strings.Replace(manifestText, "app", "'{{ .Release.Name }}'", 1),
	})
	p, err := ReadPackage(".")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, r := range p.Resources() {
		got = append(got, r.Path)
	}
	want := []string{"Kptfile", "app.yaml", "chart/templates/plain.yaml", "chart/templates/rule.yaml", "results.yaml", "hidden/sub/Kptfile", "hidden/sub/app.yaml"}
	if !slices.Equal(got, want) || len(p.Faults()) > 0 {
		t.Errorf("got  %q\nwant %q\nfaults: %q", got, want, p.Faults())
	}
	if p.Nested || !p.Subpackages[0].Nested || !Scan(Disk(), "hidden/sub").Nested {
		t.Error("only the subpackage is nested, wherever the scan starts")
	}
}

func TestScanLeavesTheTemplatesOfAChartOutsideAPackage(t *testing.T) {
	enterFolderOf(t, map[string]string{"Chart.yaml": "name: chart\n", "templates/app.yaml": manifestText})
	if files := Scan(Disk(), ".").AllFiles(); len(files) != 1 || files[0].Path != "Chart.yaml" {
		t.Errorf("got %v", files)
	}
}

func TestReadPackageSaysWhatIsNoPackage(t *testing.T) {
	enterFolderOf(t, map[string]string{"plain/app.yaml": manifestText, "misnamed/Kptfile.yaml": kptfileText, "folder/Kptfile/app.yaml": manifestText})
	for dir, want := range map[string]string{
		"plain": "it has no Kptfile", "plain/app.yaml": "it is a file", "misnamed": "rename Kptfile.yaml", "folder": "is a folder",
	} {
		if _, err := ReadPackage(dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", dir, err, want)
		}
	}
}

func TestAddedFileJoinsTheInnermostPackage(t *testing.T) {
	enterFolderOf(t, map[string]string{"Kptfile": kptfileText, "sub/Kptfile": kptfileText})
	p, err := ReadPackage(".")
	if err != nil {
		t.Fatal(err)
	}
	inner, outer := p.Add("sub/new.yaml"), p.Add("subway/new.yaml")
	if !slices.Contains(p.Subpackages[0].Files, inner) || !slices.Contains(p.Files, outer) {
		t.Error("a file is in the wrong package")
	}
	// A file that comes and goes within one render is no change.
	if err := inner.Replace([]byte(manifestText), true); err != nil {
		t.Fatal(err)
	}
	inner.Remove()
	if _, changed, err := inner.Content(); changed || err != nil {
		t.Errorf("changed: %t, error: %v", changed, err)
	}
}

package template

import (
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// In these tests, ? stands for Unknown.
func parameters(text string) *document.Node {
	n, _ := document.ParseValue(strings.ReplaceAll(text, "?", Unknown))
	return n
}

const values = `{app: Web_Shop, blank: "", enabled: true, disabled: false, path: {path: apps/web, segments: [apps, web]}, labels: {b: 2, a: 1}, cluster: "?", half: "eu-?"}`

func TestExecute(t *testing.T) {
	tests := map[string]string{
		`{{.path.path}}/{{index .path.segments 1}}`:                      "apps/web/web",
		`{{.nothing}} {{.nothing | default "x"}} {{default "y" .blank}}`: "<no value> x y",
		`{{.app | normalize}} {{.app | lower | replace "_" "."}}`:        "web-shop web.shop",
		`{{if .disabled}}a{{else if eq .app "x" "Web_Shop"}}b{{end}}`:    "b",
		`{{with .path}}{{.path}} {{$.app}}{{end}}`:                       "apps/web Web_Shop",
		`{{range $k, $v := .labels}}{{$k}}={{$v}},{{end}}`:               "a=1,b=2,",
		`{{range .nothing}}a{{else}}b{{end}}`:                            "b",
		`{{$x := "a"}}{{if .enabled}}{{$x = "b"}}{{end}}{{$x}}`:          "b",
		`{{dig "path" "x" "none" .}} {{hasKey . "app"}} {{get . "x"}}.`:  "none true .",
		`{{splitList "/" .path.path | last}} {{base .path.path}}`:        "web web",
		`{{.path.segments | join "-" | trunc 6 | quote}}`:                `"apps-w"`,
		`{{ternary "a" "b" (and .enabled (not .disabled))}}`:             "a",
		`{{.path.path | trimPrefix "apps/"}} {{or .blank "z"}}`:          "web z",
		`{{regexReplaceAll "^a(.*)/.*" .path.path "${1}"}}`:              "pps",
		`x:{{.path.segments | toYaml | nindent 2}}`:                      "x:\n  - apps\n  - web",
		`{{(fromYaml "a: b").a}} {{toJson (dict "a" (list 1))}}`:         `b {"a": [1]}`,

		`apps/{{.cluster.labels.env}}/{{index .cluster "x"}}`:    "apps/?/?",
		`{{printf "%s/%s" .app .cluster}} {{upper .half}}`:       "Web_Shop/? ?",
		`{{.cluster | default "a"}}{{if .cluster}}b{{end}}`:      "??",
		`{{$x := "a"}}{{if .cluster}}{{$x = "b"}}{{end}}/{{$x}}`: "?/?",
		`a/{{env "HOME"}}/{{getHostByName "a"}}/{{lower}}`:       "a/?/?/?",
		`a/{{.app`:                      "?",
		`{{range 1000000000}}a{{end}}`:  "?",
		`{{indent 999999999 "a"}}`:      "?",
		`{{printf "%999999999s" .app}}`: "?",

		strings.Repeat(`{{range $.labels}}`, 40) + strings.Repeat(`{{end}}`, 40): "?",
		`{{$x := "aa"}}` + strings.Repeat(`{{$x = printf "%s%s" $x $x}}`, 60):    "?",
		`{{$x := list 1}}` + strings.Repeat(`{{$x = list $x $x}}`, 60):           "?",
	}
	for text, want := range tests {
		got, _ := Execute(text, parameters(values))
		if strings.ReplaceAll(got, Unknown, "?") != want {
			t.Errorf("%.80s gives %.80q, want %q", text, got, want)
		}
	}
}

func TestSubstitute(t *testing.T) {
	got, read := Substitute(`{{ path.basename }}/{{metadata.labels.env}}/{{other}}/{{`, parameters(`{path.basename: web, metadata: "?"}`))
	if want := "web/" + Unknown + "/{{other}}/{{"; got != want || len(read) != 2 {
		t.Errorf("got %q of %d parameters, want %q of 2", got, len(read), want)
	}
}

func FuzzExecute(f *testing.F) {
	f.Add(`{{range $k, $v := .labels}}{{dig $k "" . | toYaml | nindent 2}}{{end}}`)
	f.Add(`{{dict .nothing .labels 1 | toJson}}{{index (list nil) 0}}{{toYaml (dict .path 1)}}`)
	f.Fuzz(func(t *testing.T, text string) {
		if got, _ := Execute(text, parameters(values)); len(got) > 32*maxText+len(text) {
			t.Errorf("the output has %d bytes", len(got))
		}
	})
}

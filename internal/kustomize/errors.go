package kustomize

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

type rewording struct {
	pattern *regexp.Regexp
	with    string
}

// rewordings apply in order. Their patterns are the messages of sigs.k8s.io/kustomize/api;
// the script check-build-errors shows when a new release changes one.
var rewordings = sync.OnceValue(func() []rewording {
	var all []rewording
	for _, pair := range [][2]string{
		// Each base wraps the error once more, after its own failed attempt to read the base as a file.
		{`(?s)^.*(?:recursed accumulation of path|couldn't make target for path) '[^']*': `, ""},
		{`accumulation err='accumulating resources from '[^']*': '[^']*' is not a file': `, ""},
		{`(?s)accumulation err='\w+ resources from '([^']*)': (.*)': must build at directory.*`, "in $1, $2"},
		{`accumulat\w+(?: resources| components|Directory): "?|invalid Kustomization: |json: `, ""},
		{`\\+"`, `"`}, // a component's error is quoted whole
		{`Failed to read kustomization file under [^\n]*:\n`, ""},

		// Go's types.
		{`cannot unmarshal (\w+) into Go struct field \S*?(\w+) of type `, "$2 has <$1> in place of <type>"},
		{`cannot unmarshal (\w+) into Go value of type `, "the file has <$1> in place of <type>"},
		{`<array>|<type>\[\]\S+`, "a list"},
		{`<string>|<type>string\b`, "a string"},
		{`<number>|<type>u?int\d*\b`, "a number"},
		{`<bool>|<type>bool\b`, "a boolean"},
		{`<object>|<type>\S+`, "a map"},
		{`(?s)merging from generator .*id resid\.ResId.*Kind:"(\w+)".*Name:"([^"]*)".* does not exist; cannot merge or replace`, `no base has a $1 "$2" to merge with or replace`},
		{`(?s)merging from generator .*id resid\.ResId.*Kind:"(\w+)".*Name:"([^"]*)".* exists; .*`, `there is a $1 "$2" already, so its generator needs the behavior merge or replace`},
		{`map\[string\]interface \{\}\(nil\): |yaml: unmarshal errors:\s*(?:line \d+: )?`, ""},

		// Its own terms.
		{`no resource matches strategic merge patch "([^"]*)": no matches for Id.*|no matches for Id (\S+); failed to find unique target.*`, "the patch for $1$2 matches no object"},
		{`expected kind != 'Component' for path '([^']*)'`, "$1 is a Component, which belongs under components"},
		{`expected kind 'Component' for path '([^']*)' but got '\w*'`, "$1 is not a Component, so it belongs under resources"},
		{`cycle detected: candidate root '([^']*)' contains visited root '([^']*)'`, "there is a cycle, as the bases of $2 lead back to $1"},
		{`may not add resource with an already registered id: (\S+)`, "$1 is defined a second time"},
		{`missing Resource metadata`, "a document is not an object with a kind and a name"},
		{`\.\[no(?:Grp|Ver|Ns)\]`, ""},

		// What follows these is input, which may be a Secret's.
		{"(?s) with config: `\n.*?\n`", ""},
		{`(?s)Transformer: decoding .*: `, "Transformer: the patch does not parse: "},
		{`(?s)(?:trouble configuring builtin \w+: )?unable to parse SM or JSON patch from.*`, "the patch is neither a strategic merge patch nor a JSON patch"},
		{`(?s)loading KV pairs: literal source.*`, "a literal is not of the form key=value"},
		{`(?s)(out of bounds) for value.*`, "$1"},
		{`(?s)(invalid utf8 bytes|is not a valid key name|cannot (?:decode|unmarshal) !!\w+).*`, "$1"},
		{`(?s)(?:\n|\{|\[patch: |map\[).*`, ""},
	} {
		all = append(all, rewording{regexp.MustCompile(pair[0]), pair[1]})
	}
	return all
})

// Cause returns the gist of a build's error: without the layers of "accumulating resources",
// without Go's type names or quoted input, and with paths as findings name them.
func Cause(err error) string {
	text := err.Error()
	if cwd, err := os.Getwd(); err == nil {
		if cwd, err = filepath.EvalSymlinks(cwd); err == nil && cwd != filepath.Dir(cwd) {
			text = strings.NewReplacer(cwd+string(filepath.Separator), "", cwd+"'", ".'", cwd+"\n", ".\n").Replace(text)
		}
	}
	for _, r := range rewordings() {
		text = r.pattern.ReplaceAllString(text, r.with)
	}
	// The opening quote of a component's error is gone.
	if text = strings.TrimRight(text, `: &`); strings.Count(text, `"`)%2 == 1 {
		text = strings.TrimRight(strings.TrimSuffix(text, `"`), ": ")
	}
	return text
}

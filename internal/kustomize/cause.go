package kustomize

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
)

// kustomize's errors have no types, and they quote whatever input they are about. So a cause is put
// into our own words, from the names and paths in it alone. One that is not known here is shown
// only where the failing input cannot be a Secret's.

type knownCause struct {
	pattern *regexp.Regexp
	words   string
}

// knownCauses are tried in order. Their patterns are the messages of sigs.k8s.io/kustomize/api;
// the script check-build-errors shows when a new release changes one.
var knownCauses = sync.OnceValue(func() []knownCause {
	var all []knownCause
	for _, pair := range [][2]string{
		// Patches. These come first, as the rest of their messages is the user's text.
		{`unable to parse SM or JSON patch`, "the patch is neither a strategic merge patch nor a JSON patch"},
		{`must specify a target for (?:JSON )?patch`, "a JSON patch needs a target"},
		{`must specify the target name`, "the target of patchesJson6902 needs a name"},
		{`must specify one of patch and path|patch and path can't be set at the same time`, "the entry needs exactly one of patch and path"},
		{`Multiple Strategic-Merge Patches in one`, "a patch with a target can hold only one document"},
		{`patch appears to be empty`, "the patch is empty"},
		{`Transformer with config(?s:.*)decoding `, "the patch does not parse"},
		{`no matches for Id (\S+); failed to find unique target`, "the patch for $1 matches no object"},
		{`multiple matches for Id (\S+); failed to find unique target`, "the patch for $1 matches several objects"},
		{`(\w+) operation does not apply: doc is missing (?:path|key|from path|destination path): \\*"?([^\s":\\]*)`, "the JSON patch cannot $1 $2, as the object lacks that field or the one above it"},
		{`error in (\w+) for path: '([^']*)'`, "the JSON patch cannot $1 $2, as the object has no such field or entry"},
		{`testing value (\S+) failed`, "the JSON patch's test of $1 fails"},
		// Generators.
		{`(?s)merging from generator .*id resid\.ResId.*Kind:\\*"(\w+)\\*".*Name:\\*"([^"\\]*)\\*".* does not exist; cannot merge or replace`, `no base has a $1 "$2" to merge with or replace`},
		{`(?s)merging from generator .*id resid\.ResId.*Kind:\\*"(\w+)\\*".*Name:\\*"([^"\\]*)\\*".* exists; `, `there is a $1 "$2" already, so its generator needs the behavior merge or replace`},
		{`loading KV pairs: literal source`, "a literal is not of the form key=value"},
		{`env source files: \[([^\]]*)\].*invalid utf8`, "a line of $1 is not UTF-8 text"},
		{`env source files: \[([^\]]*)\]`, "a line of $1 is not of the form KEY=value"},
		{`illegally repeats the key`, "the generator has one key twice"},
		{`is not a valid key name`, "the generator has a key that is not a valid name"},
		{`unable to run: 'helm (\w+)`, "helm $1 fails"},
		{`no repo specified for pull, no chart found at '([^']*)'`, "there is no chart at $1, and no repo to pull it from"},
		// Other steps.
		{`resource with name (\S+) does not match a config`, `no workload is named "$1", so its replicas cannot be set`},
		{`nothing selected by (\S+?):`, "the replacement's source $1 matches no object"},
		{`multiple matches for selector (\S+?):`, "the replacement's source $1 matches several objects"},
		{"fieldPath `([^`]*)` is missing for replacement source (\\S+)", "the replacement's source $2 has no field $1"},
		{`unable to find (?:or create )?field \\*"([^"\\]*)\\*" in replacement target`, "a target of the replacement has no field $1"},
		{`options.index (-?\d+) is out of bounds`, "the replacement's source has no part at index $1"},
		{`replacements must specify a source and at least one target`, "a replacement needs a source and a target"},
		{`namespace transformation produces ID conflict`, "two objects would become one in this namespace"},
		{`var '\{(\S+) [^']*' cannot be mapped to a field`, "the var $1 names an object that is not there"},
		{`field specified in var '\{(\S+) `, "the var $1 names a field that is not there"},
		{`var '([^']*)' already encountered`, "the var $1 is defined a second time"},
		{`considering field '([^']*)' of object (\S+?):`, "the path $1 does not fit $2, which has another type of value on the way"},
		{`missing metadata.name in object \{\{\S+ (\w+)\}`, "a $1 has no name"},
		// Loading.
		{`expected kind != 'Component' for path '([^']*)'`, "$1 is a Component, which belongs under components"},
		{`expected kind 'Component' for path '([^']*)'`, "$1 is not a Component, so it belongs under resources"},
		{`cycle detected: candidate root '([^']*)' contains visited root '([^']*)'`, "there is a cycle, as the bases of $2 lead back to $1"},
		{`may not add resource with an already registered id: ([^\s"']+)`, "$1 is defined a second time"},
		{`missing Resource metadata|missing (?:metadata.name|kind) in object`, "a document is not an object with a kind and a name"},
		{`mapping key \\*"([\w./-]*)\\*" already defined`, `a map has the key "$1" twice`},
		{`Found multiple kustomization files under: (\S+)`, "$1 has more than one kustomization file"},
		{`kustomization.yaml is empty`, "the kustomization is empty"},
		{`(kind should be \w+ or \w+|apiVersion for \w+ should be [\w./]+)`, "$1"},
		{`unknown field \\*"([\w.-]+)\\*"`, `unknown field "$1"`},
		{`cannot unmarshal (\w+) into Go struct field \S*?(\w+) of type (\S+)`, "$2 has <$1> in place of <type>$3"},
		{`cannot unmarshal (\w+) into Go value of type (\S+)`, "the file has <$1> in place of <type>$2"},
	} {
		all = append(all, knownCause{regexp.MustCompile(pair[0]), pair[1]})
	}
	return all
})

// plainWords replace Go's types and kustomize's blanks, in order.
var plainWords = sync.OnceValue(func() []knownCause {
	return []knownCause{
		{regexp.MustCompile(`<array>|<type>\[\]\S+`), "a list"},
		{regexp.MustCompile(`<string>|<type>string\b`), "a string"},
		{regexp.MustCompile(`<number>|<type>u?int\d*\b`), "a number"},
		{regexp.MustCompile(`<bool>|<type>bool\b`), "a boolean"},
		{regexp.MustCompile(`<object>|<type>\S+`), "a map"},
		{regexp.MustCompile(`\.\[no(?:Grp|Ver|Ns)\]|/\[noName\]`), ""},
	}
})

// wrapping matches what each base adds around an error, and from where on the rest is quoted input.
var wrapping = pattern(`(?s)^.*(?:recursed accumulation of path|couldn't make target for path) '[^']*': ` +
	`|accumulation err='accumulating resources from '[^']*': '[^']*' is not a file': |accumulat\w+(?: resources| components|Directory): "?` +
	"| with config: `\n.*?\n`|(?:\n|\\{|\\[patch: |map\\[).*")

// causeOf returns the gist of a build's error, with paths as findings name them. With private
// set, it holds no word of an error that is not known.
func causeOf(err error, private bool) string {
	text := err.Error()
	if cwd, err := os.Getwd(); err == nil {
		if cwd, err = filepath.EvalSymlinks(cwd); err == nil && cwd != filepath.Dir(cwd) {
			text = strings.NewReplacer(cwd+string(filepath.Separator), "", cwd+"'", ".'", cwd+"\n", ".\n").Replace(text)
		}
	}
	cause := "its message is not shown, as it may quote a secret"
	if !private {
		cause = strings.TrimRight(wrapping().ReplaceAllString(text, ""), `: &"`)
	}
	for _, known := range knownCauses() {
		if match := known.pattern.FindStringSubmatchIndex(text); match != nil {
			cause = string(known.pattern.ExpandString(nil, known.words, text, match))
			break
		}
	}
	for _, plain := range plainWords() {
		cause = plain.pattern.ReplaceAllString(cause, plain.words)
	}
	return cause
}

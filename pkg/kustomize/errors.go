package kustomize

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Cause returns the gist of a build's error: without the layers of "accumulating resources",
// without Go's type names, and with paths as findings name them.
func Cause(err error) string {
	text := err.Error()
	if cwd, err := os.Getwd(); err == nil {
		cwd, _ = filepath.EvalSymlinks(cwd)
		text = strings.ReplaceAll(strings.ReplaceAll(text, cwd+string(filepath.Separator), ""), cwd, ".")
	}
	// Each base wraps the error once more, after its own failed attempt to read the base as a file.
	text = regexp.MustCompile(`(?s)^.*(?:recursed accumulation of path|couldn't make target for path) '[^']*': `).ReplaceAllString(text, "")
	text = regexp.MustCompile(`accumulat\w+(?: resources| components|Directory): "?|invalid Kustomization: |json: `).ReplaceAllString(text, "")
	text = regexp.MustCompile(`cannot unmarshal (\w+) into Go (?:struct field [\w.]*?\.?(\w+)|value) of type \S+`).ReplaceAllString(text, "found a $1 where $2 takes none")
	// A builtin's configuration and a JSON patch are quoted whole, before the cause.
	text = regexp.MustCompile("(?s) with config: `\n.*?\n`").ReplaceAllString(text, "")
	text = regexp.MustCompile(`(?s)Transformer: decoding .*: `).ReplaceAllString(text, "Transformer: the patch does not parse: ")
	// The rest of a long message is a dump of objects, which may be Secrets.
	text, _, _ = strings.Cut(text, "\n")
	for _, dump := range []string{"{", "[patch: ", "map[", " literal source", " literal sources"} {
		text, _, _ = strings.Cut(text, dump)
	}
	return strings.TrimRight(text, `:" &`)
}

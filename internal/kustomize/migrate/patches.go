package migrate

import (
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// unshare writes out the aliases that tie a list to other fields, which must not change with it.
func unshare(k *text, key string) ([]byte, error) {
	_, list := document.EntryFold(k.root, key)
	document.Walk(k.root, func(n *document.Node) {
		if n.Kind == yaml.AliasNode && (n == list || n.Alias == list) {
			k.Set(n, document.Copy(n))
		}
	})
	return k.spliced()
}

// keyEntries gives each string of a list its key: `path` for a file, and `patch` for inline text.
func keyEntries(k *text, key string) ([]byte, error) {
	_, list := document.EntryFold(k.root, key)
	for i, item := range slices.Backward(document.Items(list)) {
		switch {
		case document.TypeOf(item) == document.Null:
			// patchesStrategicMerge skips a blank entry, and patches does not.
			_, comment, _ := strings.Cut(k.lines[item.Line], "#")
			if k.lines[item.Line] = ""; comment != "" {
				k.lines[item.Line] = "#" + comment
			}
			k.Splice(list, i, i+1)
		case isScalar(item):
			word, last := "path", k.LastLine(item)
			if kustomization.Inline(document.Text(item)) {
				word = "patch"
			}
			// Further lines must now stand in from the key, not just from the dash.
			if depth := k.leastIndent(item.Line+1, last); depth < item.Column {
				k.shift(item.Line+1, last, item.Column+1-depth)
			}
			k.insertAt(item.Line, item.Column, word+": ")
			if item.Anchor != "" {
				// The anchor stays on the string, so that its aliases mean what they did.
				k.Splice(list, i, i+1, document.NewMap(document.NewString(word), item))
				continue
			}
			value := *item
			value.Line, value.HeadComment, value.LineComment, value.FootComment = 0, "", "", ""
			k.Set(item, document.NewMap(document.NewString(word), &value))
		}
	}
	if list != nil && len(list.Content) == 0 && list.Style == 0 && k.Edited() {
		k.Set(list, document.NewPlain(""))
	}
	// In brackets an entry needs braces too, and in JSON quotes.
	if list != nil && list.Style&yaml.FlowStyle != 0 {
		return k.spliced()
	}
	return k.result()
}

func (k *text) leastIndent(first, last int) int {
	least := 1 << 30
	for line := first; line <= last; line++ {
		if !k.isBlank(line) {
			least = min(least, indentOf(k.lines[line]))
		}
	}
	return least
}

// keyCommentedEntries does for commented-out strings what keyEntries does for live ones, also
// under a key that is commented out itself.
func keyCommentedEntries(k *text, key string) ([]byte, error) {
	if name, value := document.EntryFold(k.root, key); name != nil {
		s := k.sectionOf(name, value)
		k.keyComments(s.key+1, s.last, s.indent)
	}
	for line := range k.lines {
		if match := commentedKey().FindStringSubmatch(k.lines[line]); key == string(BarePatches) && match != nil && match[1] == key && k.isComment(line) {
			k.keyComments(line+1, k.extend(line, false), -1)
		}
	}
	return k.result()
}

// keyComments rewrites the outermost commented-out entries among some lines. indent is that of the live entries, or -1.
func (k *text) keyComments(first, last, indent int) {
	depths := map[int]int{}
	outermost := 1 << 30
	if indent >= 0 {
		outermost = indent + len("#")
	}
	for line := first; line <= last; line++ {
		if k.isComment(line) && commentedEntry().MatchString(k.lines[line]) {
			depths[line] = strings.IndexByte(k.lines[line], '-')
			outermost = min(outermost, depths[line])
		}
	}
	for line, depth := range depths {
		at := len(commentedEntry().FindString(k.lines[line]))
		entry, _, _ := strings.Cut(k.lines[line][at:], " #")
		switch entry = strings.Trim(strings.TrimSpace(entry), `"'`); {
		case depth > outermost+len(" "): // `# - x` is as deep as `#- x`
		case blockHeader().MatchString(entry):
			k.lines[line] = k.lines[line][:at] + "patch: " + k.lines[line][at:]
			end := line
			for end < last && k.isComment(end+1) && len(k.lines[end+1])-len(strings.TrimLeft(k.lines[end+1], "# \r\n")) > min(depth, len(strings.TrimSpace(k.lines[end+1]))) {
				end++
			}
			k.shift(line+1, end, 2)
		case namesFile(entry):
			k.lines[line] = k.lines[line][:at] + "path: " + k.lines[line][at:]
		}
	}
}

// namesFile tells a commented-out path from a bullet of prose.
func namesFile(entry string) bool {
	extension := strings.ToLower(path.Ext(entry))
	return !strings.ContainsAny(entry, " \t:") && (extension == ".yaml" || extension == ".yml" || extension == ".json" || extension == ".patch")
}

func hasCommentedBareEntries(r *document.Resource) bool {
	data, err := r.Text()
	if err != nil || !strings.Contains(string(data), "#") {
		return false
	}
	k, err := parseText(data)
	if err != nil {
		return false
	}
	before := slices.Clone(k.lines)
	_, err = keyCommentedEntries(k, string(BarePatches))
	return err == nil && !slices.Equal(before, k.lines)
}

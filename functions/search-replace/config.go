package searchreplace

import (
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// A config is a search. As in the catalog, a key with an empty value counts as not given.
type config struct {
	// data is the map that the search was read from.
	data        *document.Node
	value, file string
	regex       *regexp.Regexp
	path        pattern

	putValue, putComment string
}

func readConfig(pass *function.Pass) *config {
	s := pass.Settings("by-value", "by-value-regex", "by-path", "by-file-path", "put-value", "put-comment")
	c := &config{data: s.Node, value: s.Text("by-value"), file: s.Text("by-file-path"), putValue: s.Text("put-value"), putComment: s.Text("put-comment")}
	if path := s.Text("by-path"); path != "" {
		c.path = strings.Split(path, ".")
	}
	if text := s.Text("by-value-regex"); text != "" {
		var err error
		if c.regex, err = regexp.Compile(text); err != nil {
			s.Invalid("by-value-regex", "a regular expression")
		}
	}
	switch {
	case pass.Failed():
	case c.value != "" && c.regex != nil:
		s.Report(s.Get("by-value"), function.ConfigInvalid.New("the configuration has both by-value and by-value-regex").WithHint("keep one of them"))
	case c.path == nil && !c.byValue():
		s.Report(s.Node, function.ConfigInvalid.New("the configuration searches for nothing").WithHint("set by-path, by-value or by-value-regex"))
	case !doublestar.ValidatePattern(c.file):
		s.Invalid("by-file-path", "a pattern of files, such as **/*.yaml")
	case strings.ContainsAny(c.putComment, "\r\n"):
		s.Invalid("put-comment", "one line")
	case c.regex != nil:
		c.checkGroups(s, "put-value")
		c.checkGroups(s, "put-comment")
	}
	return c
}

var groupReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{\d+\}`) })

// groupOf returns the number in a reference such as ${1}.
func groupOf(reference string) int {
	group, _ := strconv.Atoi(strings.Trim(reference, "${}"))
	return group
}

func (c *config) checkGroups(s function.Settings, key string) {
	for _, reference := range groupReference().FindAllString(s.Text(key), -1) {
		if groupOf(reference) > c.regex.NumSubexp() {
			s.Report(s.Get(key), function.ConfigInvalid.New("%s uses %s, and by-value-regex has no such group", key, reference))
		}
	}
}

func (c *config) byValue() bool { return c.value != "" || c.regex != nil }

func (c *config) puts() bool { return c.putValue != "" || c.putComment != "" }

func (c *config) matchesValue(text string) bool {
	if c.regex != nil {
		return c.regex.MatchString(text)
	}
	return c.value == "" || c.value == text
}

// mostAdded bounds how much longer the value and the comment of a field can get.
func (c *config) mostAdded(value string) int {
	groups := strings.Count(c.putValue, "${") + strings.Count(c.putComment, "${")
	return len(c.putValue) + len(c.putComment) + max(groups-1, 0)*len(value)
}

// expand fills a template with the groups that the regular expression finds in a value.
func (c *config) expand(template, value string) string {
	if c.regex == nil {
		return template
	}
	groups := c.regex.FindStringSubmatch(value)
	return groupReference().ReplaceAllStringFunc(template, func(reference string) string { return groups[groupOf(reference)] })
}

// results returns an expression for all that put-value can expand to.
func (c *config) results() *regexp.Regexp {
	literals := []string{c.putValue}
	if c.regex != nil {
		literals = groupReference().Split(c.putValue, -1)
	}
	for i, literal := range literals {
		literals[i] = regexp.QuoteMeta(literal)
	}
	results, _ := regexp.Compile(`(?s)^` + strings.Join(literals, ".*") + `$`) // nil for a vast one, which then matches all
	return results
}

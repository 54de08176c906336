package pulumi

import (
	"regexp"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// respellOuter repairs the prefix of an expression, or the quotes and commas of a list.
func respellOuter(text string) string {
	text = strings.TrimSpace(text)
	if strings.HasPrefix(text, "[") {
		var members []string
		for _, match := range regexp.MustCompile(`(?s)["']?((?:condition|jsonpath)=(?:\{.*?\}|[^,\]"'{])*)`).FindAllStringSubmatch(text, -1) {
			members = append(members, strings.TrimSpace(match[1]))
		}
		if members == nil {
			return ""
		}
		return jsonList(members)
	}
	text = strings.TrimPrefix(strings.Trim(text, `"'`), "--for=")
	word, rest, _ := strings.Cut(text, "=")
	for _, prefix := range []string{pathPrefix, conditionPrefix} {
		if word+"=" == prefix || finding.Nearest(word+"=", []string{prefix}) != "" {
			return prefix + rest
		}
	}
	if strings.HasPrefix(text, "{") {
		return pathPrefix + text
	}
	return ""
}

// respellFilter turns the comparisons that Pulumi would split into ones that it keeps whole.
func respellFilter(text string) string {
	end := strings.LastIndexByte(text, '}')
	if end < 0 {
		return ""
	}
	path, rest := text[:end], text[end:]
	operand := `\s*('[^']*'|"[^"]*"|[\w.-]+)`
	for _, rule := range [][2]string{
		{`(@[\w.]*)\s*!=` + operand, "!($1==$2)"}, {`(@[\w.]*)\s*>=` + operand, "!($1<$2)"},
		{`(@[\w.]*)\s*<=` + operand, "!($1>$2)"}, {`(@[\w.]*)\s*=` + operand, "$1==$2"},
	} {
		path = regexp.MustCompile(rule[0]).ReplaceAllString(path, rule[1])
	}
	if len(splitValue(path)) > 1 { // {.a=X}
		field, value, _ := strings.Cut(path, "=")
		return withValue(field+"}", value)
	}
	return pathPrefix + path + rest
}

// respellPath turns kubectl's dialect into RFC 9535.
func respellPath(path string) string {
	if strings.HasPrefix(path, "range ") {
		return path // a loop has no counterpart, and must not become a field called range
	}
	if path != "" && strings.IndexByte(".$[", path[0]) < 0 {
		path = "." + path
	}
	path = strings.NewReplacer("[]", "[*]", ".[", "[").Replace(path)
	path = regexp.MustCompile(`(==\s*)([A-Za-z]\w*)`).ReplaceAllStringFunc(path, func(match string) string {
		if word := strings.TrimLeft(match, "= "); word != "true" && word != "false" && word != "null" {
			return "=='" + word + "'"
		}
		return match
	})
	name := regexp.MustCompile(`'[^']*'|"[^"]*"|\.(?:\\\.|[\w/-])+`)
	return name.ReplaceAllStringFunc(path, func(match string) string {
		key := strings.ReplaceAll(match[1:], `\.`, ".")
		switch {
		case match[0] != '.':
			return match[:1] + key
		case strings.Trim(key, "0123456789") == "":
			return "[" + key + "]"
		case strings.ContainsAny(key, "./-"):
			return "['" + key + "']"
		}
		return match
	})
}

package openapi

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"

	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

type limits = structuralschema.ValueValidation

// readLimit reads the keywords that narrow down a value, and reports whether this is one. It
// makes *all on the first, since most schemas have none.
func (r reader) readLimit(all **limits, keyword string, value *document.Node) bool {
	if isAnnotation(keyword) {
		return false
	}
	if *all == nil {
		*all = &limits{}
	}
	switch v := *all; keyword {
	case "required":
		v.Required = texts(value)
	case "format":
		v.Format = document.Text(value)
	case "pattern":
		v.Pattern = document.Text(value)
	case "enum":
		for _, item := range document.Items(value) {
			v.Enum = append(v.Enum, structuralschema.JSON{Object: document.Data(item)})
		}
	case "const":
		v.Enum = []structuralschema.JSON{{Object: document.Data(value)}}
	case "minimum":
		v.Minimum = float(value)
	case "maximum":
		v.Maximum = float(value)
	case "exclusiveMinimum":
		readExclusive(value, &v.ExclusiveMinimum, &v.Minimum)
	case "exclusiveMaximum":
		readExclusive(value, &v.ExclusiveMaximum, &v.Maximum)
	case "multipleOf":
		v.MultipleOf = float(value)
	case "minLength":
		v.MinLength = integer(value)
	case "maxLength":
		v.MaxLength = integer(value)
	case "minItems":
		v.MinItems = integer(value)
	case "maxItems":
		v.MaxItems = integer(value)
	case "minProperties":
		v.MinProperties = integer(value)
	case "maxProperties":
		v.MaxProperties = integer(value)
	default:
		return r.readAlternatives(v, keyword, value)
	}
	return true
}

// readExclusive reads OpenAPI's flag, or the bound that later JSON schemas have in its place.
func readExclusive(n *document.Node, exclusive *bool, bound **float64) {
	*exclusive = document.IsTrue(n)
	if value := float(n); value != nil {
		*exclusive, *bound = true, value
	}
}

func integer(n *document.Node) *int64 {
	if value, ok := document.Data(n).(int64); ok {
		return &value
	}
	return nil
}

func float(n *document.Node) *float64 {
	if value, ok := asFloat(document.Data(n)); ok {
		return &value
	}
	return nil
}

func asFloat(data any) (float64, bool) {
	if whole, ok := data.(int64); ok {
		return float64(whole), true
	}
	value, ok := data.(float64)
	return value, ok
}

// checkLimits reports the first limit that a value of the right type breaks.
func (w *walk) checkLimits(v value, l *limits) {
	if l.Enum != nil && !w.checkEnum(v, l.Enum) {
		return
	}
	demand := ""
	switch data := v.data.(type) {
	case string:
		demand = stringDemand(data, l)
	case int64, float64:
		demand = numberDemand(data, l)
	case []any:
		demand = countDemand(len(data), l.MinItems, l.MaxItems, "item")
	case map[string]any:
		if !w.pruned { // a misspelt or misplaced field does not count, and is the only fault
			demand = countDemand(len(data), l.MinProperties, l.MaxProperties, "field")
		}
	}
	if demand != "" {
		w.Invalid(v.node, "%s", demand)
	}
}

func (w *walk) checkEnum(v value, enum []structuralschema.JSON) (ok bool) {
	text, isString := v.data.(string)
	if isString && slices.ContainsFunc(enum, func(entry structuralschema.JSON) bool { return entry.Object == text }) {
		return true
	}
	var allowed []any
	var words []string
	for _, entry := range enum {
		allowed = append(allowed, entry.Object)
		if entry.Object != nil {
			words = append(words, fmt.Sprint(entry.Object))
		}
	}
	switch {
	case validate.Enum("", "", v.data, allowed) == nil:
		return true
	case isString:
		w.NotAmong(v.node, words)
	default:
		w.Invalid(v.node, "be one of %v", words)
	}
	return false
}

// stringDemand completes "it must ..." for the first limit that text breaks, or is "".
func stringDemand(text string, l *limits) string {
	switch {
	case l.MaxLength != nil && validate.MaxLength("", "", text, *l.MaxLength) != nil:
		return "have at most " + finding.Count(int(*l.MaxLength), "character")
	case l.MinLength != nil && validate.MinLength("", "", text, *l.MinLength) != nil:
		return "have at least " + finding.Count(int(*l.MinLength), "character")
	case l.Pattern != "" && validate.Pattern("", "", text, l.Pattern) != nil && isPattern(l.Pattern):
		return "match " + l.Pattern
	case l.Format != "" && strfmt.Default.ContainsName(l.Format) && !strfmt.Default.Validates(l.Format, text):
		return "have the format " + l.Format
	}
	return ""
}

// isPattern is false for a broken pattern, which is the schema's fault and not the value's.
func isPattern(pattern string) bool {
	_, err := regexp.Compile(pattern)
	return err == nil
}

func numberDemand(number any, l *limits) string {
	bound := func(inclusive, exclusive string, isExclusive bool, limit float64) string {
		if isExclusive {
			inclusive = exclusive
		}
		return inclusive + strconv.FormatFloat(limit, 'f', -1, 64)
	}
	value, _ := asFloat(number)
	switch {
	case l.Minimum != nil && validate.Minimum("", "", value, *l.Minimum, l.ExclusiveMinimum) != nil:
		return bound("be at least ", "be above ", l.ExclusiveMinimum, *l.Minimum)
	case l.Maximum != nil && validate.Maximum("", "", value, *l.Maximum, l.ExclusiveMaximum) != nil:
		return bound("be at most ", "be below ", l.ExclusiveMaximum, *l.Maximum)
	case l.MultipleOf != nil && *l.MultipleOf > 0 && validate.MultipleOf("", "", value, *l.MultipleOf) != nil:
		return bound("be a multiple of ", "", false, *l.MultipleOf)
	}
	return ""
}

func countDemand(count int, least, most *int64, noun string) string {
	switch {
	case least != nil && int64(count) < *least:
		return "have at least " + finding.Count(int(*least), noun)
	case most != nil && int64(count) > *most:
		return "have at most " + finding.Count(int(*most), noun)
	}
	return ""
}

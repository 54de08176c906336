package builtin

import (
	"encoding/base64"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// walk judges a value and all below it. With no table it asks only whether the server can decode it.
func walk(v value, checks table) {
	if !v.present() || v.o.Faulty(v.node) {
		return
	}
	if strings.HasSuffix(v.schema.Name(), ".JSONSchemaProps") {
		return // package custom judges the schema in a CRD
	}
	if !v.hasItsType() {
		v.o.WrongType(v.node, v.schema.Type())
		v.o.SetAside(v.node)
		return
	}
	switch v.schema.Type() {
	case kinds.Object:
		walkFields(v, checks)
	case kinds.Array:
		for item := range v.items() {
			walk(item, checks)
			// The server reads a bare dash as an entry with no fields.
			if !item.present() {
				all(checks[item.schema.Name()]...)(item)
			}
		}
	case kinds.Any:
	default:
		checkFormat(v)
		if allowed := v.schema.Enum(); allowed != nil && checks != nil && v.given() && !slices.Contains(allowed, v.text()) {
			v.o.NotAmong(v.node, slices.DeleteFunc(slices.Clone(allowed), func(word string) bool { return word == "" }))
		}
	}
}

func walkFields(v value, checks table) {
	if v.o.Pass.Target.Excuses(v.node) {
		v.o.SetAside(v.node)
		return
	}
	// Unknown keys come first, since one may be what a check further down would miss.
	if !v.schema.Open() {
		for key := range document.Fields(v.node) {
			checkKey(v, key)
		}
	}
	for key, field := range v.fields() {
		if isOnlyDecoded(v, key.text(), field) {
			walk(field, nil)
		} else {
			walk(field, checks)
		}
	}
	for _, c := range checks[v.schema.Name()] {
		c(v)
	}
}

// isOnlyDecoded reports whether the server asks no more of a field than its types. It drops a status.
func isOnlyDecoded(holder value, name string, field value) bool {
	switch name {
	case "status":
		return field.schema.Type() == kinds.Object
	case "selector":
		return holder.schema.Name() == "autoscaling/v2.MetricIdentifier"
	default:
		return name == "reclaimPolicy" // a StorageClass's has fewer values than its type, and may be empty
	}
}

func (v value) hasItsType() bool {
	got := document.TypeOf(v.node)
	switch v.schema.Type() {
	case kinds.String:
		return got == document.String
	case kinds.Integer:
		return v.isWhole()
	case kinds.Number:
		return got == document.Integer || got == document.Float
	case kinds.Boolean:
		return got == document.Boolean
	case kinds.IntOrString:
		return got == document.String || v.isWhole()
	case kinds.Quantity:
		return got == document.String || got == document.Integer || got == document.Float
	case kinds.Object:
		return got == document.Map
	case kinds.Array:
		return got == document.List
	default:
		return true
	}
}

// isWhole also holds for 1.0 and 1e3, which clients send as integers.
func (v value) isWhole() bool {
	_, ok := v.integer()
	return ok
}

func checkFormat(v value) {
	switch format := v.schema.Format(); {
	case format == kinds.Int32, v.schema.Type() == kinds.IntOrString:
		if n, _ := v.integer(); n < math.MinInt32 || n > math.MaxInt32 {
			v.invalid("fit in 32 bits")
		}
	case v.schema.Type() == kinds.Quantity:
		if !isQuantity(v) && !v.o.IsReminder(v.node) {
			v.invalid("be a quantity, such as 500m, 2, 128Mi or 1.5Gi")
		}
	case format == kinds.Bytes:
		if _, ok := v.bytes(); !ok && !v.o.IsReminder(v.node) {
			v.invalid("be encoded in base64")
		}
	case format == kinds.Time:
		checkTime(v, time.RFC3339, "2025-01-31T12:00:00Z")
	case format == kinds.MicroTime:
		checkTime(v, "2006-01-02T15:04:05.000000Z07:00", "2025-01-31T12:00:00.000000Z")
	case format == kinds.Duration:
		if _, err := time.ParseDuration(v.text()); err != nil {
			v.invalid("be a duration, such as 90s or 1h30m")
		}
	}
}

func checkTime(v value, layout, example string) {
	if _, err := time.Parse(layout, v.text()); err != nil {
		v.invalid("be a time, such as %s", example)
	}
}

// bytes returns what a string holds, decoded if its field takes base64.
func (v value) bytes() (data []byte, ok bool) {
	if v.schema.Format() != kinds.Bytes {
		return []byte(v.text()), true
	}
	data, err := base64.StdEncoding.DecodeString(v.text())
	return data, err == nil
}

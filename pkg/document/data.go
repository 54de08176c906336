package document

import (
	"math"
	"strconv"
	"strings"
)

// Data returns n as the API server holds it once it is decoded: nil, a string, a bool, an int64,
// a float64, a []any or a map[string]any. It is for libraries that take such values.
func Data(n *Node) any {
	n = Resolve(n)
	switch TypeOf(n) {
	case Null:
		return nil
	case Boolean:
		value, _ := ParseBool(n.Value)
		return value
	case Integer, Float:
		return number(n.Value)
	case List:
		items := make([]any, len(n.Content))
		for i, item := range n.Content {
			items[i] = Data(item)
		}
		return items
	case Map:
		fields := make(map[string]any, len(n.Content)/2)
		for key, value := range Fields(n) {
			fields[Resolve(key).Value] = Data(value)
		}
		return fields
	default:
		return n.Value
	}
}

// number gives an int64 for 1.0 too, as that is sent as 1. What JSON cannot hold, such as .inf, stays text.
func number(text string) any {
	digits := strings.ReplaceAll(text, "_", "")
	if whole, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return whole
	}
	value, err := strconv.ParseFloat(digits, 64)
	switch {
	case err != nil:
		return text
	case value == math.Trunc(value) && math.Abs(value) < math.MaxInt64:
		return int64(value)
	default:
		return value
	}
}

package wire

import (
	"bufio"
	"encoding/gob"
	"io"
	"strings"
	"time"
)

// A Request is a script with its input.
type Request struct {
	Source string
	// Items is a list of maps, and Config a map.
	Items, Config Value
	Limits        Limits
}

// Write sends the request. The items follow the rest as they are, since gob would copy them three times.
func (r Request) Write(w io.Writer) error {
	items := r.Items
	r.Items = ""
	err := gob.NewEncoder(w).Encode(header{r, len(items)})
	if err == nil {
		_, err = io.WriteString(w, string(items))
	}
	return err
}

type header struct {
	Request   Request
	ItemsSize int
}

// ReadRequest reads what [Request.Write] wrote.
func ReadRequest(input io.Reader) (Request, error) {
	buffered := bufio.NewReader(input) // gob reads no further than it must from one that is buffered already
	var h header
	if err := gob.NewDecoder(buffered).Decode(&h); err != nil {
		return Request{}, err
	}
	var items strings.Builder
	items.Grow(h.ItemsSize)
	_, err := io.CopyN(&items, buffered, int64(h.ItemsSize))
	h.Request.Items = Value(items.String())
	return h.Request, err
}

// Limits bound one run of a script.
type Limits struct {
	Time time.Duration
	// Memory is in bytes, and Output about so.
	Memory, Output int
}

// A Response is what came of a script.
type Response struct {
	// Log is what it printed.
	Log string
	// Items is empty if there is a Fault.
	Items []Item
	Fault *Fault
}

// An Item is one of the items that a script left.
type Item struct {
	// Index is its place in the request, or -1 if the script made it.
	Index int
	// Data is "" if it is as it was.
	Data Value
}

// A Fault is why a script did not end well.
type Fault struct {
	Cause   Cause
	Message string
	// Line and Column are in the script, and count from 1. They are 0 if unknown.
	Line, Column int
	// Ran is set if the script had started, so that the fault may depend on its input.
	Ran bool
}

// A Cause is a sort of fault.
type Cause uint8

// The causes.
const (
	// Failed stands for any error of the script, a call of fail included.
	Failed Cause = iota
	OverLimit
	// NeedsImage says that the script loads a module which only the catalog's image has.
	NeedsImage
)

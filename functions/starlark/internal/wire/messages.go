package wire

import "time"

// A Request is a script with its input.
type Request struct {
	Source string
	// Items is a list of maps, and Config a map.
	Items, Config Value
	Limits        Limits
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

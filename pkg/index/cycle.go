package index

import "github.com/krmpipe/krmpipe/pkg/finding"

// Cycle is the rule of objects that wait for each other, under whichever applier.
var Cycle = finding.Rule{ID: "dependency-cycle", Severity: finding.Error, Summary: "Objects depend on each other."}

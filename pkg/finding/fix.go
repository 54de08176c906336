package finding

// A Fix repairs a finding.
type Fix struct {
	// Safe is set if what is applied stays the same, or if what is rejected today has only one
	// possible meaning. Any other fix is a guess, and is made only on request.
	Safe  bool   `json:"safe"`
	Edits []Edit `json:"edits"`
}

// An Operation is what an edit does to its node.
type Operation string

// The operations.
const (
	// Set gives a field the string Value.
	Set Operation = "set"
	// Unquote gives a field the number or boolean that Value spells.
	Unquote Operation = "unquote"
	// Rename gives a key the name Value.
	Rename Operation = "rename"
	// Delete removes a key with its value, or an entry of a list.
	Delete Operation = "delete"
	// Replace puts Value in place of the first Old in a string.
	Replace Operation = "replace"
	// Migrate rewrites the deprecated field of a kustomization that Value names. Only the command makes it.
	Migrate Operation = "migrate"
)

// An Edit is one change to a source file. The methods of document.Resource make them.
type Edit struct {
	Operation Operation `json:"operation"`
	// Position is where the node starts. It has no line if the user's files hold no such
	// node, as for an object from a stream. The edit then only tells what is right.
	Position
	// Keys lead from that node, a map, to the field that is set or deleted.
	Keys  []string `json:"keys,omitempty"`
	Old   string   `json:"old,omitempty"`
	Value string   `json:"value,omitempty"`
}

// WithFix returns the finding with a safe fix.
func (f Finding) WithFix(edits ...Edit) Finding {
	f.Fix = &Fix{Safe: true, Edits: edits}
	// With keys, the value is that of another field than the finding's.
	if len(edits[0].Keys) == 0 {
		f.Proposed = edits[0].Value
	}
	return f
}

// WithGuess returns the finding with a fix that is not safe.
func (f Finding) WithGuess(edits ...Edit) Finding {
	f = f.WithFix(edits...)
	f.Fix.Safe = false
	return f
}

// Applicable reports whether there is a fix, and each of its edits has a place in a file.
func (x *Fix) Applicable() bool {
	if x == nil {
		return false
	}
	for _, edit := range x.Edits {
		if edit.Line == 0 || edit.File == Stdin {
			return false
		}
	}
	return true
}

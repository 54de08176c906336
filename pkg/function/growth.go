package function

import (
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// MaxGrowth bounds the bytes that one run may add to its input, for a function whose
// configuration can make it copy without end.
func (in Input) MaxGrowth() int { return 16<<20 + len(in.Resources)*4<<10 }

// TooMuchGrowth returns the finding for a run that passes [Input.MaxGrowth].
func (p *Pass) TooMuchGrowth() finding.Finding {
	return document.OverLimit.New("%s would add more than the limit of 16 MiB, and 4 KiB for each resource", p.function.Name)
}

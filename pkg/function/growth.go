package function

import "github.com/krmpipe/krmpipe/pkg/document"

// NodeWeight is what a new key or value counts for in [Pass.Grow], besides its text.
const NodeWeight = 64

// MaxGrowth bounds the bytes that one run may add to its input.
func (in Input) MaxGrowth() int { return 16<<20 + len(in.Resources)*8<<10 }

// Grow counts bytes that the function adds, and reports whether all are within [Input.MaxGrowth].
// A function whose configuration can make it copy without end calls it as it goes. The call that
// passes the limit reports an error, at the node n of the configuration.
func (p *Pass) Grow(bytes int, n *document.Node) bool {
	within := p.growth <= p.MaxGrowth()
	if within {
		p.growth += bytes
	}
	if within && p.growth > p.MaxGrowth() {
		f := document.OverLimit.New("%s would add more than the limit of 16 MiB, and 8 KiB for each resource", p.function.Name)
		p.Report(p.Config, n, f)
		p.Findings[len(p.Findings)-1].Ignored = false // the run stops halfway, so it must not be written
	}
	return p.growth <= p.MaxGrowth()
}

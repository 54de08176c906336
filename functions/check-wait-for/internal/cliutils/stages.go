package cliutils

import (
	"fmt"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/functions/check-wait-for/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/index"
)

// An edge is a dependency. Its annotation is nil if it is implied by a Namespace or a CRD.
type edge struct {
	to         *object
	annotation *document.Node
}

func (c *checker) addImplicitEdges() {
	var namespace *object
	for _, o := range c.objects {
		if namespace == nil || namespace.id.Name != o.id.Namespace {
			namespace = c.find(index.ID{GroupKind: index.Namespace, Name: o.id.Namespace})
		}
		if namespace != nil && o.id.Namespace != "" {
			o.edges = append(o.edges, edge{to: namespace})
		}
		if crd := c.catalog.CRD(o.id.GroupKind); crd != nil && c.byResource[crd] != nil {
			o.edges = append(o.edges, edge{to: c.byResource[crd]})
		}
	}
}

// sortIntoStages puts each object one stage after its latest dependency, as cli-utils does,
// and reports cycles. It keeps its own stack, as a chain may be as long as the input.
func (c *checker) sortIntoStages() {
	c.addImplicitEdges()
	const done = -1
	depth := make(map[*object]int, len(c.objects)) // of each object on the path, from 1
	var path []visit
	for _, start := range c.objects {
		if depth[start] == 0 {
			path, depth[start] = append(path, visit{object: start}), 1
		}
		for len(path) > 0 {
			top := &path[len(path)-1]
			if top.next == len(top.edges) {
				path, depth[top.object] = path[:len(path)-1], done
				continue
			}
			switch to := top.edges[top.next].to; depth[to] {
			case 0:
				path, depth[to] = append(path, visit{object: to}), len(path)+1
				continue
			case done:
				top.stage, top.stageUnknown = max(top.stage, to.stage+1), top.stageUnknown || to.stageUnknown
			default:
				// One cycle through an object is enough to tell, and more would repeat each other.
				if cycle := path[depth[to]-1:]; !top.reported && !cycle[0].reported {
					top.reported, cycle[0].reported = true, true
					c.reportCycle(cycle)
				}
				top.stageUnknown = true
			}
			top.next++
		}
	}
}

// A visit is an object on the path, with the index of the edge that the path leaves it by.
type visit struct {
	*object
	next     int
	reported bool
}

func (c *checker) reportCycle(cycle []visit) {
	const mostShown = 12
	// Start at an annotation, which is what the user can change.
	first := max(slices.IndexFunc(cycle, func(v visit) bool { return v.edges[v.next].annotation != nil }), 0)
	var text strings.Builder
	for i := range min(len(cycle), mostShown) {
		v := cycle[(first+i)%len(cycle)]
		text.WriteString(v.String() + " -> ")
		if e := v.edges[v.next]; e.annotation == nil {
			text.WriteString("its ")
		}
	}
	if len(cycle) > mostShown {
		fmt.Fprintf(&text, "(%d more) -> ", len(cycle)-mostShown)
	}
	start := cycle[first]
	c.Report(start.Resource, start.edges[start.next].annotation, rules.Cycle.New("the apply is refused because of a cycle: %s%s", &text, start.object).
		WithHint("remove one of these dependencies; an object always depends on its Namespace and its CRD"))
}

package validatereferences

import (
	"cmp"
	"slices"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/index"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

type partsOf struct {
	use
	sort index.PartSort
}

// partNames holds the names of an entry's parts, sorted. It is empty if they are not known.
type partNames []string

func (v *validator) partsOf(e index.Entry, sort index.PartSort) partNames {
	key := partsOf{useOf(e), sort}
	names, known := v.parts[key]
	if !known && !v.isLayer(e.Source) {
		names = slices.Compact(slices.Sorted(slices.Values(e.Parts(sort))))
		v.parts[key] = names
	}
	return names
}

// checkParts reports each key, port or listener that none of the entries has. isSure tells that
// they are applied with the input.
func (v *validator) checkParts(ref reference, found []index.Entry, isSure bool) {
	for _, part := range ref.Parts {
		mayHave := func(e index.Entry) bool {
			names := v.partsOf(e, part.Sort)
			_, has := slices.BinarySearch(names, part.Name)
			return has || len(names) == 0
		}
		if kinds.Placeholder(part.Name) || v.isLayer(ref.from) || slices.ContainsFunc(found, mayHave) {
			continue
		}
		rule, target := rulePort, found[0]
		if part.Sort == index.Key {
			rule = ruleKey
		}
		f := rule.New("%s, which has no %s %q%s", ref, part.Sort, part.Name, ref.outcome()).About(part.Name)
		names := v.partsOf(target, part.Sort)
		f = f.WithHint("it has %s", finding.Quoted(names, "and"))
		if near := nearestPart(part.Name, names); near != "" && part.Node != nil {
			f = f.WithHint("did you mean %q?", near).WithGuess(ref.from.SetEdit(part.Node, near))
		}
		if !isSure || ref.Guessed || target.Namespace != ref.Target.Namespace || isTakenForTarget(ref, part, target) {
			f.Severity = finding.Warning
		}
		v.Report(ref.from, cmp.Or(part.Node, ref.NameNode), v.Target.UnlessUnfinished(f))
	}
}

// isTakenForTarget reports an Ingress that names the Service's targetPort, which ingress-nginx alone accepts.
func isTakenForTarget(ref reference, part index.Part, service index.Entry) bool {
	return ref.from.Kind() == "Ingress" && slices.ContainsFunc(document.Items(service.Source.Root, "spec", "ports"), func(port *document.Node) bool {
		return document.Text(port, "targetPort") == part.Name
	})
}

// nearestPart returns the name that one is likely a slip for, or "". It leaves out numbers, which an edit would write as text.
func nearestPart(name string, names []string) string {
	const mostTried = 1000
	if near := finding.Nearest(name, names[:min(len(names), mostTried)]); !isNumber(near) && !isNumber(name) {
		return near
	}
	return ""
}

func isNumber(text string) bool { return finding.SameButForDigits(text, "") }

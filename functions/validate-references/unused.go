package validatereferences

import (
	"strings"
	"unicode"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/index"
)

// leftUnused takes a looser likeness for a clue, where nothing else uses the object that has it.
func (v *validator) leftUnused(ref reference) *clue {
	if ref.Guessed || strings.HasPrefix(ref.Target.Kind, "*") || isListed(reserved, ref.Target) || v.mayBeMade(ref) {
		return nil
	}
	name, isOnlyOne := ref.Target.Name, len(v.own.Peers(ref.Target)) == 1
	meant, ok := first(v.unusedPeers(ref.Target), func(e index.Entry) bool {
		written := e.WrittenName()
		switch {
		case !ref.isIntended(e), finding.SameButForDigits(name, written):
			return false
		case comesWithItsUser(ref) && (index.HasWords(ref.from.WrittenName(), written) || isOnlyOne && !v.Target.Partial):
			return true
		}
		return index.IsSlip(name, written) || index.HasWords(written, name) || addsOneWord(ref, written)
	})
	if !ok || v.isMentioned(name) {
		return nil
	}
	c := didYouMean(ref, meant)
	c.Hint += " Nothing else uses it"
	return c
}

// unusedPeers returns the objects of a target's kind and namespace that nothing in the input uses.
func (v *validator) unusedPeers(target index.ID) []index.Entry {
	const mostTried = 32 // each is compared with each absent name
	target.Name = ""
	unused, known := v.unused[target]
	if known {
		return unused
	}
	for _, e := range v.own.Peers(target) {
		if len(unused) < mostTried && e.IsOfKind(target) && !v.used[useOf(e)] {
			unused = append(unused, e)
		}
	}
	v.unused[target] = unused
	return unused
}

// comesWithItsUser reports a reference whose target is seldom kept apart from it, and is of no use alone.
func comesWithItsUser(ref reference) bool {
	switch ref.Target.Kind {
	case "Deployment", "StatefulSet":
		return true
	case index.ServiceAccount.Kind, index.Claim.Kind:
		return ref.Local
	}
	return false
}

// isMentioned reports whether the input has a name as a word in other text than that of its
// references, such as the flag that tells a controller to make an object of that name.
func (v *validator) isMentioned(name string) bool {
	if v.words != nil {
		return v.words[name]
	}
	v.words = map[string]bool{}
	isBreak := func(r rune) bool { return r != '-' && r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for _, r := range v.Objects() {
		references := map[*document.Node]bool{}
		for _, need := range v.Index().Needs(r) {
			references[need.NameNode] = true
		}
		document.Walk(r.Root, func(n *document.Node) {
			// A string that is only the name is as likely a volume's or a label.
			if references[n] || !strings.ContainsFunc(n.Value, isBreak) {
				return
			}
			for word := range strings.FieldsFuncSeq(n.Value, isBreak) {
				v.words[word] = true
			}
		})
	}
	return v.words[name]
}

// addsOneWord reports whether a reference is a name and one word more. That proves nothing of a
// Secret, as those that are kept out of git are named like the rest.
func addsOneWord(ref reference, name string) bool {
	return ref.Target.GroupKind != index.Secret && index.HasWords(ref.Target.Name, name) && strings.Count(ref.Target.Name, "-") == strings.Count(name, "-")+1
}

package validatereferences

import (
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/index"
)

// A clue shows that a reference is a mistake.
type clue struct {
	finding.Finding
	meant index.Entry
	// conclusive is set if it holds even though some other file has an object of the missing name.
	conclusive bool
}

// explain reports a reference whose target is absent, if something shows that to be a mistake.
func (v *validator) explain(ref reference) {
	if isListed(standard, ref.Target) || isListed(v.external, ref.Target) {
		return
	}
	for _, look := range []func(reference) *clue{v.renamed, v.inOtherNamespace, v.ofOtherKind, v.misspelt, v.leftUnused} {
		c := look(ref)
		if c == nil {
			continue
		}
		if !v.matchesPattern(ref.Target) && (c.conclusive || !v.isMadeElsewhere(ref, c.meant)) {
			if v.demands(ref) {
				c.Severity = v.severityOfMissing()
			}
			v.Report(ref.from, ref.NameNode, c.About(ref.Target.Name))
			return
		}
		break
	}
	v.checkClosed(ref)
}

// near returns the stocks that the input is applied with, the surest first.
func (v *validator) near() []*index.Stock {
	return []*index.Stock{v.own, stock(v.Target.Rest.Cluster), stock(v.Target.Rest.Folder)}
}

func (v *validator) matchesPattern(target index.ID) bool {
	return slices.ContainsFunc(v.near(), func(s *index.Stock) bool { return len(s.Matching(target)) > 0 })
}

// isMadeElsewhere reports whether the repository shows the name to be that of another object than the one meant.
func (v *validator) isMadeElsewhere(ref reference, meant index.Entry) bool {
	target := ref.Target
	// A name that is spelt the same in any namespace is no slip.
	if meant.Name != target.Name {
		target.Namespace = ""
	}
	isOther := func(e index.Entry) bool {
		return e.Source.Path != meant.Source.Path || e.Source.Index != meant.Source.Index
	}
	if slices.ContainsFunc(stock(v.Target.Rest.Repository).Find(target), isOther) {
		return true
	}
	return v.Target.Rest.InScripts != nil && meant.Name != target.Name && v.Target.Rest.InScripts(target.Name)
}

// isIntended reports whether an entry may be what a reference means. No object refers to itself.
func (ref reference) isIntended(e index.Entry) bool { return e.Source != ref.from }

func first(entries []index.Entry, fits func(index.Entry) bool) (index.Entry, bool) {
	if i := slices.IndexFunc(entries, fits); i >= 0 {
		return entries[i], true
	}
	return index.Entry{}, false
}

func (v *validator) inOtherNamespace(ref reference) *clue {
	if ref.Guessed || ref.Target.Namespace == "" {
		return nil
	}
	found := v.own.Anywhere(ref.Target)
	isSame := func(other index.Reference) bool { return other.Holder == ref.Holder }
	if !ref.Local && len(found) > 0 && slices.ContainsFunc(v.Index().References(ref.from), isSame) {
		return nil // validate-namespace reports it
	}
	if len(found) == 0 && ref.Node == nil && !ref.Local {
		found = stock(v.Target.Rest.Cluster).Anywhere(ref.Target)
	}
	if len(found) == 0 && ref.Local {
		found = stock(v.Target.Rest.Folder).Anywhere(ref.Target)
	}
	meant, ok := first(found, func(e index.Entry) bool { return ref.isIntended(e) && (!ref.Local || !v.used[useOf(e)]) })
	if !ok || v.mayBeMade(ref) {
		return nil
	}
	return misplaced(ref, meant)
}

func misplaced(ref reference, meant index.Entry) *clue {
	f := ruleMisplaced.New("%s, which is in the namespace %q and not in %q%s", ref, meant.Namespace, ref.Target.Namespace, ref.outcome())
	switch {
	case isGenerated(meant):
		f = f.WithHint("give its generator `namespace: %s`", ref.Target.Namespace)
	case ref.Local:
		f = f.WithHint("this field cannot reach another namespace; put %s in %q", meant.Source, ref.Target.Namespace)
	default:
		f = f.WithHint("write `namespace: %s` here", meant.Namespace).WithGuess(ref.from.SetEdit(ref.Holder, meant.Namespace, "namespace"))
	}
	return &clue{f, meant, isGenerated(meant)}
}

func isGenerated(e index.Entry) bool {
	return e.Source.Origin != nil && e.Source.Origin.Source() == nil
}

// families lists the kinds that are taken for each other.
var families = [][]string{
	{"Role", "ClusterRole"}, {"Issuer", "ClusterIssuer"}, {"SecretStore", "ClusterSecretStore"}, {"TriggerAuthentication", "ClusterTriggerAuthentication"},
	{"Deployment", "StatefulSet", "Rollout"}, {"ConfigMap", "Secret"},
}

func (v *validator) ofOtherKind(ref reference) *clue {
	family := slices.IndexFunc(families, func(family []string) bool { return slices.Contains(family, ref.Target.Kind) })
	if family < 0 || ref.Guessed || isListed(reserved, ref.Target) {
		return nil
	}
	// An application's ConfigMap and its Secret often share a name, and only one of them is in git.
	isData := ref.Target.GroupKind == index.Secret || ref.Target.GroupKind == index.ConfigMap
	stocks := v.near()
	if isData {
		stocks = stocks[:1]
	}
	for _, kind := range families[family] {
		other := ref.Target
		other.Kind = kind
		if other.Namespace == "" {
			other.Namespace = v.Index().EntryOf(ref.from).Namespace
		}
		for _, s := range stocks {
			meant, ok := first(append(s.Find(other), s.Renamed(other)...), func(e index.Entry) bool { return e.SharesNamespace(other) && (!isData || !v.used[useOf(e)]) })
			if !ok || kind == ref.Target.Kind || isData && v.mayBeMade(ref) {
				continue
			}
			f := ruleMisplaced.New("%s, but that is the name of a %s%s", ref, kind, ref.outcome()).WithHint("refer to it as a %s", kind)
			if !isData || document.Get(ref.Holder, "kind") != nil {
				f = f.WithHint("write `kind: %s` here", kind).WithGuess(ref.from.SetEdit(ref.Holder, kind, "kind"))
			}
			if ref.Holder == document.Get(ref.from.Root, "metadata", "annotations") {
				f.Fix, f.Hint = nil, "use the annotation cert-manager.io/cluster-issuer for a ClusterIssuer, and cert-manager.io/issuer for an Issuer"
			}
			return &clue{Finding: f, meant: meant}
		}
	}
	return nil
}

func (v *validator) misspelt(ref reference) *clue {
	if v.isOtherConfigConnectorKind(ref) {
		return nil
	}
	for _, s := range v.near() {
		if meant, ok := first(s.Similar(ref.Target), ref.isIntended); ok {
			return didYouMean(ref, meant)
		}
	}
	if meant, ok := first(stock(v.Target.Rest.Repository).Similar(ref.Target), ref.isIntended); ok {
		return didYouMean(ref, meant)
	}
	return nil
}

// isOtherConfigConnectorKind reports that the name is here, so that the field's name may have misled about the kind.
func (v *validator) isOtherConfigConnectorKind(ref reference) bool {
	target := ref.Target
	target.Kind = "*"
	return strings.HasPrefix(ref.Target.Kind, "*") && slices.ContainsFunc(v.own.Find(target), ref.isIntended)
}

func didYouMean(ref reference, meant index.Entry) *clue {
	name := meant.Name
	if !index.IsSlip(ref.Target.Name, name) {
		name = meant.WrittenName()
	}
	f := ruleMisspelt.New("%s, which nothing here makes%s", ref, ref.outcome()).WithHint("did you mean %q?", name)
	return &clue{Finding: f.WithGuess(ref.from.SetEdit(ref.NameNode, name)), meant: meant}
}

// mayBeMade reports whether a chart or an operator in the target's namespace may make it. They
// name what they make after their own object.
func (v *validator) mayBeMade(ref reference) bool {
	for _, s := range v.near() {
		if slices.ContainsFunc(s.Namesakes(ref.Target), ref.isIntended) {
			return true
		}
	}
	return false
}

package custom

import (
	"slices"
	"strings"

	kubeversion "k8s.io/apimachinery/pkg/version"

	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// reportMismatch reports an object that no schema serves, if a CRD shows that to be its own fault.
func (j *Judge) reportMismatch(o *rules.Object, found *sources) (reported bool) {
	before := len(j.pass.Findings)
	if len(found.crds) > 0 {
		reportVersion(o, found)
	} else {
		j.reportKind(o)
	}
	return len(j.pass.Findings) > before
}

func reportVersion(o *rules.Object, found *sources) {
	var served []string
	for _, crd := range found.crds {
		for _, entry := range document.Items(crd.Root, "spec", "versions") {
			if name := document.Text(entry, "name"); isServed(entry) && !slices.Contains(served, name) {
				served = append(served, name)
			}
		}
	}
	if len(served) == 0 {
		return
	}
	_, written, _ := strings.Cut(o.APIVersion(), "/")
	newest := slices.MaxFunc(served, kubeversion.CompareKubeAwareVersionStrings)
	f := rules.CRDMismatch.New("%s has the version %q, which its CRD does not serve", o, written).
		WithHint("use %s", finding.Quoted(served, "or"))
	if !found.stated {
		if kubeversion.CompareKubeAwareVersionStrings(written, newest) > 0 || isLaterMajor(written, newest) {
			return // the cluster's CRD is likely to be newer than this copy
		}
		f.Severity = finding.Warning
	}
	n := document.Get(o.Root, "apiVersion")
	o.Report(n, f.WithGuess(o.SetEdit(n, o.Group()+"/"+newest)))
}

// isLaterMajor is true for v2alpha1 after v1, which Kubernetes ranks the other way round.
func isLaterMajor(a, b string) bool {
	major := func(name string) string {
		name, _, _ = strings.Cut(name, "alpha")
		name, _, _ = strings.Cut(name, "beta")
		return name
	}
	return kubeversion.CompareKubeAwareVersionStrings(major(a), major(b)) > 0
}

// reportKind reports a kind that is written as a CRD's plural or in other letter case. Any other
// may be real, however near: ComputeRoute and ComputeRouter both are.
func (j *Judge) reportKind(o *rules.Object) {
	var crds []*document.Resource
	for _, definitions := range []kinds.Definitions{j.own(), j.pass.Known.Configured, j.pass.Known.Repository} {
		for _, copies := range definitions[o.Group()] {
			crds = append(crds, copies...)
		}
	}
	var meant []string
	for _, crd := range crds {
		names := document.Get(crd.Root, "spec", "names")
		kind := document.Text(names, "kind")
		if kind == o.Kind() {
			return
		}
		if strings.EqualFold(kind, o.Kind()) || strings.EqualFold(document.Text(names, "plural"), o.Kind()) {
			meant = append(meant, kind)
		}
	}
	if meant != nil {
		n, kind := document.Get(o.Root, "kind"), slices.Min(meant)
		o.Report(n, rules.CRDMismatch.New("%s has a kind that the CRDs of %s spell otherwise", o, o.Group()).
			WithHint("did you mean %q?", kind).WithGuess(o.SetEdit(n, kind)))
	}
}

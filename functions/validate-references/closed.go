package validatereferences

import (
	"path"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/index"
)

// A closure is the user's word on what a cluster holds besides the input.
type closure struct {
	// closed is set if it holds nothing else, and stated if the function's own configuration says so.
	closed, stated bool
	// external holds patterns of the form Kind/name for the exceptions.
	external []string
}

func readClosure(pass *function.Pass) closure {
	s := pass.Settings("closed", "external")
	c := closure{closed: pass.Target.Closed, stated: s.Get("closed") != nil, external: s.List("external")}
	if c.stated {
		c.closed = s.Bool("closed")
	}
	for _, pattern := range c.external {
		if _, err := path.Match(pattern, ""); err != nil || strings.Count(pattern, "/") != 1 {
			s.Invalid("external", "a list of Kind/name, in which * stands for any text")
		}
	}
	return c
}

var (
	// standard lists what Kubernetes and OpenShift make by themselves.
	standard = strings.Fields(`ServiceAccount/default ConfigMap/kube-root-ca.crt ConfigMap/openshift-service-ca.crt Service/kubernetes
		ClusterRole/cluster-admin ClusterRole/admin ClusterRole/edit ClusterRole/view Role/extension-apiserver-authentication-reader`)
	// reserved lists the names among which they make many more.
	reserved = strings.Fields(`ClusterRole/system:* Role/system:*`)
)

func isListed(patterns []string, target index.ID) bool {
	name := target.Kind + "/" + target.Name
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		ok, _ := path.Match(pattern, name)
		return ok
	})
}

// demands reports whether the user demands that a reference's target be here. Classes come with the cluster.
func (v *validator) demands(ref reference) bool {
	return v.closed && !ref.Guessed && !strings.HasSuffix(ref.Target.Kind, "Class") && !isListed(reserved, ref.Target)
}

func (v *validator) severityOfMissing() finding.Severity {
	lacksObjects := v.Target.Partial && v.Target.Rest.Folder == nil || v.Target.Unfinished
	if lacksObjects && !v.stated {
		return finding.Warning
	}
	return finding.Error
}

func (v *validator) checkClosed(ref reference) {
	if !v.demands(ref) || v.matchesPattern(ref.Target) || v.mayBeMade(ref) {
		return
	}
	// Only Flux's objects tell which sets share a cluster. Otherwise any in the repository may.
	if v.Target.Rest.Cluster == nil && len(stock(v.Target.Rest.Repository).Find(ref.Target)) > 0 {
		return
	}
	f := ruleMissing.New("%s, which nothing here makes%s", ref, ref.outcome()).About(ref.Target.Name).
		WithHint("add it, or waive this rule with the annotation krmpipe.dev/ignore")
	if v.stated {
		f = f.WithHint("add it, or list %s/%s under `external`", ref.Target.Kind, ref.Target.Name)
	}
	f.Severity = v.severityOfMissing()
	v.Report(ref.from, ref.NameNode, f)
}

package check

import (
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// A plainSet is the files of one folder that no package or kustomization claims.
type plainSet struct {
	files []*tree.File
	// fragments is set beside a kustomization, where such files are patches that are switched off, or samples.
	fragments, partial bool
}

func (c *checker) checkPlain(u *unit, set plainSet) {
	for _, file := range set.files {
		u.resources, u.findings = append(u.resources, file.Resources...), append(u.findings, file.Findings...)
	}
	findings := c.validate(u.resources, set.partial)
	// Files with variables go through envsubst, Flux or their like on their way.
	soften(findings, namespacePlaceholder)
	if set.fragments {
		findings = without(findings, namespaceMissing, scopeUnknown, objectDuplicate, "subject-namespace-missing", "reference-dangling")
		soften(findings, function.MetadataInvalid.ID)
		u.findings = without(u.findings, tree.Incomplete.ID)
	}
	// A folder often holds alternatives, so one warning for a file is all that a twin in another deserves.
	twinned := map[string]bool{}
	findings = slices.DeleteFunc(findings, func(f finding.Finding) bool {
		if f.Rule != objectDuplicate || !strings.Contains(f.Message, " defined in ") {
			return false
		}
		if f.Severity = finding.Warning; !twinned[f.File] {
			u.findings, twinned[f.File] = append(u.findings, f), true
		}
		return true
	})
	u.addForKubectl(findings)
}

func (u *unit) addForKubectl(findings []finding.Finding) {
	findings, open := forKubectl(findings, u.resources)
	if u.findings = append(u.findings, findings...); open != nil {
		u.findings = append(u.findings, *open)
	}
}

func (c *checker) checkStream(u *unit, stream *tree.File) {
	u.resources, u.findings = stream.Resources, stream.Findings
	if stream.Doc != nil && len(stream.Resources) == 0 {
		u.findings = append(u.findings, function.InputInvalid.New("the input holds no resource").
			WithHint("check that the command before the pipe succeeded").At(finding.Position{File: Stdin, Line: 1, Column: 1}))
	}
	u.addForKubectl(c.validate(u.resources, false))
}

package fix

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/krmpipe/krmpipe/internal/check"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// repaired is what came of the fixes of a check's findings.
type repaired struct {
	made, refused []finding.Finding
	guesses       int
}

// A round looks, among the fixes of one check, for a group that does only good.
type round struct {
	*fixer
	before  []finding.Finding
	refused []finding.Finding
}

// A trial is a check with some fixes applied.
type trial struct {
	group []finding.Finding
	texts map[string][]byte
	after []finding.Finding
	// objections holds, by real name, the files that are not as the fixes promised, and what is wrong.
	objections map[string]string
}

// repair applies fixes until none is left that removes its finding and adds no other.
func (f *fixer) repair(ctx context.Context) (repaired, error) {
	var out repaired
	checked, err := check.Run(ctx, f.repository, f.Options.Options)
	if err != nil {
		return out, err
	}
	// An edit moves what follows it, so each round takes its fixes from the check of the last.
	for findings := checked.Findings; ; {
		var pending []finding.Finding
		pending, out.guesses = f.repairable(findings)
		r := round{fixer: f, before: findings}
		good, err := r.search(ctx, pending)
		if good == nil {
			out.refused = r.refused
			return out, err
		}
		f.accept(good.texts)
		out.made, findings = append(out.made, good.group...), good.after
	}
}

// repairable returns the findings whose fixes this run may try, and counts the guesses that it may not.
func (f *fixer) repairable(findings []finding.Finding) (pending []finding.Finding, guesses int) {
	barred := func(edit finding.Edit) bool { return isMigration(edit) || !f.mayChange(edit.File) }
	for _, each := range findings {
		switch {
		case !each.Fix.Applicable() || slices.ContainsFunc(each.Fix.Edits, barred):
		case each.Fix.Safe || f.Unsafe:
			pending = append(pending, each)
		default:
			guesses++
		}
	}
	return pending, guesses
}

// search returns a successful trial of all of the group, or else of a part of it, or nil.
func (r *round) search(ctx context.Context, group []finding.Finding) (*trial, error) {
	if len(group) == 0 {
		return nil, nil
	}
	t, err := r.try(ctx, group)
	if err != nil || len(t.objections) == 0 {
		return t, err
	}
	for _, part := range r.narrow(t) {
		if good, err := r.search(ctx, part); good != nil || err != nil {
			return good, err
		}
	}
	return nil, nil
}

// narrow refuses the fixes that alone answer for a file's objection, and divides the others.
// Files are narrowed side by side, so that many bad fixes do not cost a check each.
func (r *round) narrow(t *trial) [][]finding.Finding {
	var innocent []finding.Finding
	var files []string
	suspects := map[string][]finding.Finding{}
	for _, f := range t.group {
		file := r.objectingFile(t, f)
		if file == "" {
			innocent = append(innocent, f)
			continue
		}
		if suspects[file] == nil {
			files = append(files, file)
		}
		suspects[file] = append(suspects[file], f)
	}
	if len(files) == 0 { // the harm shows only in other files
		files, innocent = []string{firstKey(t.objections)}, nil
		suspects[files[0]] = t.group
	}
	var firstHalves, secondHalves []finding.Finding
	for _, file := range files {
		group := suspects[file]
		if len(group) == 1 {
			r.refuse(group[0], t.objections[file])
			continue
		}
		firstHalves = append(firstHalves, group[:len(group)/2]...)
		secondHalves = append(secondHalves, group[len(group)/2:]...)
	}
	return [][]finding.Finding{innocent, firstHalves, secondHalves}
}

func firstKey(objections map[string]string) string {
	return slices.Min(slices.Collect(maps.Keys(objections)))
}

// objectingFile returns the file of a finding or of one of its edits that has an objection, or "".
func (r *round) objectingFile(t *trial, f finding.Finding) string {
	names := []string{f.File}
	for _, edit := range f.Fix.Edits {
		names = append(names, edit.File)
	}
	for _, name := range names {
		if name = realName(r.repository, name); t.objections[name] != "" {
			return name
		}
	}
	return ""
}

func (r *round) refuse(f finding.Finding, objection string) {
	f.Message += "; it stays, because " + objection
	r.refused = append(r.refused, f)
}

func (r *round) try(ctx context.Context, group []finding.Finding) (*trial, error) {
	t := &trial{group: group, texts: map[string][]byte{}, objections: map[string]string{}}
	var fixes []*finding.Fix
	for _, f := range group {
		fixes = append(fixes, f.Fix)
	}
	for name, edits := range editsByFile(r.repository, fixes...) {
		text, err := edited(name, r.repository.ReadFor(path.Dir(name), name).Data, edits)
		if err != nil {
			t.objections[name] = "its repair cannot be written: " + err.Error()
		}
		t.texts[name] = text
	}
	if len(t.objections) > 0 {
		return t, nil
	}
	checked, err := check.Run(ctx, r.repository.With(t.texts), r.Options.Options)
	if err != nil {
		return nil, err
	}
	t.after = checked.Findings
	r.compare(t)
	return t, nil
}

// compare objects wherever a file has more findings of a rule than those that were not to be
// repaired. Counts serve best, since a repair moves lines, and changes what other findings quote.
func (r *round) compare(t *trial) {
	type bucket struct {
		rule, file string
		severity   finding.Severity
	}
	bucketOf := func(f finding.Finding) bucket { return bucket{f.Rule, f.File, f.Severity} }
	allowed, aimedAt := map[bucket]int{}, map[bucket]bool{}
	for _, f := range r.before {
		allowed[bucketOf(f)]++
	}
	for _, f := range t.group {
		allowed[bucketOf(f)]--
		aimedAt[bucketOf(f)] = true
	}
	for _, f := range t.after {
		b := bucketOf(f)
		allowed[b]--
		switch {
		case allowed[b] >= 0:
		case aimedAt[b]:
			t.objections[realName(r.repository, f.File)] = "its repair would leave a finding of the same rule"
		case f.Severity != finding.Info:
			t.objections[realName(r.repository, f.File)] = fmt.Sprintf("its repair would bring %s in %s", f.Rule, f.File)
		}
	}
}

package history

import (
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
	"github.com/go-git/go-git/v5/plumbing/storer"

	"github.com/krmpipe/krmpipe/pkg/finding"
)

// deepen is the advice for a shallow clone.
const deepen = "run git fetch --unshallow, or clone with the whole history (GitHub: fetch-depth: 0; GitLab: GIT_DEPTH: 0)"

// A revision is a name, and the steps from there to an ancestor.
type revision struct {
	name  string
	steps []step
}

// A step goes some times to the parent with a number, from 1.
type step struct{ parent, times int }

// parseRevision reads a branch, a tag or a hash, followed by any number of ~N and ^N.
func parseRevision(text string) (revision, error) {
	match := regexp.MustCompile(`^([^~^]+)((?:[~^]\d{0,9})*)$`).FindStringSubmatch(text)
	if match != nil && match[1] == "@" {
		match[1] = "HEAD"
	}
	if match == nil || plumbing.NewTagReferenceName(match[1]).Validate() != nil {
		return revision{}, fmt.Errorf("%q is not a branch, a tag or a commit's hash, with or without ~N or ^N after it", text)
	}
	r := revision{name: match[1]}
	for _, suffix := range regexp.MustCompile(`[~^]\d*`).FindAllString(match[2], -1) {
		n, err := strconv.Atoi(suffix[1:])
		if err != nil {
			n = 1
		}
		if suffix[0] == '~' {
			r.steps = append(r.steps, step{parent: 1, times: n})
		} else if n > 0 {
			r.steps = append(r.steps, step{parent: n, times: 1})
		}
	}
	return r, nil
}

// Resolve returns the commit that a revision names, as git rev-parse does.
func (h *History) Resolve(text string) (plumbing.Hash, error) {
	r, err := parseRevision(text)
	if err != nil {
		return plumbing.ZeroHash, err
	}
	id, err := h.lookUp(r.name)
	if err == nil {
		id, err = h.peel(r.name, id)
	}
	for _, s := range r.steps {
		for i := 0; i < s.times && err == nil; i++ {
			id, err = h.parentOf(id, s.parent, text)
		}
	}
	return id, err
}

func (h *History) parentOf(id plumbing.Hash, number int, text string) (plumbing.Hash, error) {
	commit, err := h.commit(id)
	switch {
	case err != nil:
		return id, err
	case number > len(commit.ParentHashes):
		return id, fmt.Errorf("there is no commit %q, since %s has %s", text, Short(id), finding.Count(len(commit.ParentHashes), "parent"))
	case slices.Contains(h.shallow, id):
		return id, fmt.Errorf("this clone is shallow, and its history ends before %q; %s", text, deepen)
	}
	return commit.ParentHashes[number-1], nil
}

// lookUp tries a name as a whole hash, as a reference in git's order, and as the start of a hash.
func (h *History) lookUp(name string) (plumbing.Hash, error) {
	if plumbing.IsHash(name) {
		return plumbing.NewHash(name), nil
	}
	for _, rule := range plumbing.RefRevParseRules {
		full := fmt.Sprintf(rule, name)
		// Any other file of git's folder, such as config, is no reference.
		if !strings.HasPrefix(full, "refs/") && !strings.HasSuffix(full, "HEAD") {
			continue
		}
		if ref, err := storer.ResolveReference(h.stores[0], plumbing.ReferenceName(full)); err == nil && !ref.Hash().IsZero() {
			return ref.Hash(), nil
		}
	}
	switch ids := h.commitsStartingWith(strings.ToLower(name)); len(ids) {
	case 0:
		return plumbing.ZeroHash, h.unknown(name)
	case 1:
		return ids[0], nil
	default:
		return plumbing.ZeroHash, fmt.Errorf("the hashes of %d commits start with %q; give more of it", len(ids), name)
	}
}

func (h *History) commitsStartingWith(digits string) []plumbing.Hash {
	const fewest = 4 // as in git
	prefix, err := hex.DecodeString(digits[:len(digits)&^1])
	if err != nil || len(digits) < fewest {
		return nil
	}
	var found []plumbing.Hash
	for _, store := range h.stores {
		ids, _ := store.HashesWithPrefix(prefix) // a store that cannot be read has none
		for _, id := range ids {
			if _, err := h.commit(id); err == nil && strings.HasPrefix(id.String(), digits) && !slices.Contains(found, id) {
				found = append(found, id)
			}
		}
	}
	return found
}

// peel returns the commit that an object is, or that it tags.
func (h *History) peel(name string, id plumbing.Hash) (plumbing.Hash, error) {
	for seen := map[plumbing.Hash]bool{}; !seen[id]; {
		seen[id] = true
		err := h.read(id, func(found plumbing.EncodedObject) error {
			if found.Type() == plumbing.CommitObject {
				return nil
			}
			var tag object.Tag
			err := tag.Decode(found)
			id = tag.Target
			return err
		})
		if errors.Is(err, ErrMissing) {
			return id, h.unknown(name)
		} else if err != nil {
			return id, fmt.Errorf("%q names no commit", name)
		}
	}
	return id, nil
}

// unknown explains a name that leads nowhere.
func (h *History) unknown(name string) error {
	if name == "HEAD" {
		return errors.New("the repository has no commit yet")
	}
	var names []string
	if refs, err := h.stores[0].IterReferences(); err == nil {
		_ = refs.ForEach(func(ref *plumbing.Reference) error { // it only collects
			names = append(names, ref.Name().Short())
			return nil
		})
	}
	slices.Sort(names)
	hint := "fetch it first"
	if i := slices.IndexFunc(names, func(known string) bool { return strings.HasSuffix(known, "/"+name) }); i >= 0 {
		hint = fmt.Sprintf("did you mean %q?", names[i])
	} else if near := finding.Nearest(name, names); near != "" {
		hint = fmt.Sprintf("did you mean %q?", near)
	} else if len(h.shallow) > 0 {
		hint = "it is shallow, so fetch that with its history, or clone the whole (GitHub: fetch-depth: 0; GitLab: GIT_DEPTH: 0)"
	}
	return fmt.Errorf("this clone has no branch, tag or commit %q; %s", name, hint)
}

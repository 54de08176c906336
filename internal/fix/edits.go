package fix

import (
	"errors"
	"maps"
	"path"
	"reflect"
	"slices"

	"github.com/krmpipe/krmpipe/internal/kustomize/migrate"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/internal/stage"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// Preview returns what one fix would make of the files, with no proof. It is nil if the fix cannot be applied.
func Preview(r *repository.Repository, fix *finding.Fix) []stage.Change {
	var changes []stage.Change
	edits := editsByFile(r, fix)
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		old := r.ReadFor(path.Dir(name), name)
		text, err := edited(name, old.Data, edits[name])
		if err != nil {
			return nil
		}
		changes = append(changes, stage.Change{Path: name, Info: old.Info, Old: old.Data, New: text})
	}
	return changes
}

// editsByFile sorts edits by the real name of their file. One that several fixes share counts once.
func editsByFile(r *repository.Repository, fixes ...*finding.Fix) map[string][]finding.Edit {
	byFile, byPlace := map[string][]finding.Edit{}, map[finding.Position][]finding.Edit{}
	for _, fix := range fixes {
		for _, edit := range fix.Edits {
			edit.File = realName(r, edit.File)
			if !slices.ContainsFunc(byPlace[edit.Position], func(other finding.Edit) bool { return reflect.DeepEqual(edit, other) }) {
				byPlace[edit.Position] = append(byPlace[edit.Position], edit)
				byFile[edit.File] = append(byFile[edit.File], edit)
			}
		}
	}
	return byFile
}

func isMigration(edit finding.Edit) bool { return edit.Operation == finding.Migrate }

// edited returns the text of a file with the edits made.
func edited(name string, data []byte, edits []finding.Edit) ([]byte, error) {
	if isMigration(edits[0]) {
		return migrate.Apply(data, migrate.Field(edits[0].Value))
	}
	file, err := document.Parse(name, data)
	if err != nil {
		return nil, err
	}
	if err := file.Apply(edits...); err != nil {
		return nil, err
	}
	text, changed, err := file.Bytes()
	if err == nil && !changed {
		err = errors.New("it would change nothing")
	}
	return text, err
}

package validateschema

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/functions/validate-schema/internal/rules"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// This file holds the settings of the catalog's kubeval and kubeconform.

const (
	keyLocation      = "schema_location"
	keyMoreLocations = "additional_schema_locations"
	keyIgnoreMissing = "ignore_missing_schemas"
	keySkipKinds     = "skip_kinds"
	keyStrict        = "strict"
)

var (
	catalogKeys   = []string{keyLocation, keyMoreLocations, keyIgnoreMissing, keySkipKinds, keyStrict}
	catalogImages = []function.Image{
		{Name: "kubeval", Versions: []string{"v0.1", "v0.2", "v0.3", "v0.4"}},
		{Name: "kubeconform", Versions: []string{"v0.1"}},
	}
)

type catalogSettings struct {
	function.Settings
	folders []fs.FS
	// skipped holds kinds, alone or after their apiVersion and a slash.
	skipped []string
	// lenient is set if an unknown field must not fail the step.
	lenient bool
	// wantsSchemas is set if the user has asked to be told of kinds that have none.
	wantsSchemas bool
}

func readCatalogSettings(pass *function.Pass, s function.Settings) catalogSettings {
	c := catalogSettings{
		Settings:     s,
		skipped:      s.List(keySkipKinds),
		lenient:      !s.Bool(keyStrict) && (pass.Image != "" || s.Text(keyStrict) != ""),
		wantsSchemas: !s.Bool(keyIgnoreMissing) && s.Text(keyIgnoreMissing) != "",
	}
	for _, key := range []string{keyLocation, keyMoreLocations} {
		// Not List, since a template may have spaces.
		for location := range strings.SplitSeq(s.Text(key), ",") {
			if location = strings.TrimSpace(location); location == "" || location == "default" {
				continue
			}
			folder, err := openLocation(pass.Dir, location)
			if err != nil {
				s.Report(s.Get(key), function.Unchecked("schema location", key, "a location in %s is not read, because %v", key, err).
					WithHint("keep the CRDs or their JSON schemas in the package, or list their folder in .krmpipe.yaml"))
				continue
			}
			c.folders = append(c.folders, folder)
		}
	}
	return c
}

// openLocation opens the folder that a location starts with, if that lies in the package at dir.
// In a container the package is at the root, so that is any folder which the user has mounted.
func openLocation(dir, location string) (fs.FS, error) {
	location = strings.TrimPrefix(location, "file://")
	if strings.Contains(location, "://") {
		return nil, errors.New("nothing is fetched")
	}
	if fixed, _, isTemplate := strings.Cut(location, "{{"); isTemplate {
		location = path.Dir(fixed)
	}
	dir, err := filepath.Abs(dir)
	if err == nil && filepath.IsAbs(location) {
		location, err = filepath.Rel(dir, location)
	}
	if err == nil {
		var folder fs.FS
		if folder, err = openBelow(dir, location); err == nil {
			return folder, nil
		}
	}
	return nil, errors.New("the package has no such folder")
}

// openBelow follows no link out of dir.
func openBelow(dir, name string) (fs.FS, error) {
	top, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = top.Close() }()
	folder, err := top.OpenRoot(name)
	if err != nil {
		return nil, err
	}
	return folder.FS(), nil
}

func (c catalogSettings) skips(r *document.Resource) bool {
	return len(c.skipped) > 0 && (slices.Contains(c.skipped, r.Kind()) || slices.Contains(c.skipped, r.APIVersion()+"/"+r.Kind()))
}

// finish applies the settings that speak of the whole run, and gives the end of its summary.
func (c catalogSettings) finish(pass *function.Pass, unchecked []kinds.GroupKind) (summary string) {
	for i, f := range pass.Findings {
		if c.lenient && f.Rule == rules.FieldUnknown.ID {
			pass.Findings[i].Severity = finding.Warning
		}
	}
	if len(unchecked) == 0 {
		return ""
	}
	if c.wantsSchemas {
		var names []string
		for _, kind := range unchecked {
			names = append(names, kind.String())
		}
		f := function.NotChecked.New("there is no schema for %s", finding.Quoted(names, "or")).
			WithHint("add the CRDs to the package as local-config, or list the kinds in %s", keySkipKinds)
		f.Severity = finding.Warning
		c.Report(c.Get(keyIgnoreMissing), f)
	}
	return fmt.Sprintf("; %s without a schema", finding.Count(len(unchecked), "kind"))
}

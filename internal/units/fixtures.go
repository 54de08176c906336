package units

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/krmpipe/krmpipe/internal/config"
	"github.com/krmpipe/krmpipe/internal/repository"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

var (
	// fixtureFolders hold files that are broken on purpose, or are another project's.
	fixtureFolders = strings.Fields(`testdata fixture fixtures golden snapshots conformance node_modules`)
	// scaffoldFolders hold what a script copies elsewhere and fills in.
	scaffoldFolders = strings.Fields(`template templates tmpl skeleton scaffold scaffolds scaffolding boilerplate`)
	// manualFolders hold sketches and lists of every field, which nobody applies.
	manualFolders = strings.Fields(`doc docs documentation design-doc design-docs`)
	// archiveFolders hold what was applied once. Below the top of a repository, archive may be an application.
	archiveFolders = strings.Fields(`archive archived attic deprecated graveyard obsolete retired`)
	// testFolders hold fixtures, unless they are one environment among others.
	testFolders = strings.Fields(`test tests testing e2e`)
	// environments are the names of their siblings then, and environmentHolders those of their parents.
	environments       = strings.Fields(`prod production prd staging stage stg dev development qa uat`)
	environmentHolders = strings.Fields(`overlay overlays cluster clusters env envs environment environments stages tenants namespaces`)
)

// A fixtureFinder tells test fixtures and the files of tools from what is deployed.
type fixtureFinder struct {
	*repository.Repository
	config *config.Config
	// folders caches the answer for each folder.
	folders map[string]string
}

// folderOf returns the fixture folder that a file lies in, or "". No folder counts that the user
// named, that lies above one that was named, or whose content the user says is deployed.
func (f fixtureFinder) folderOf(name string) string {
	folder := f.folderAt(path.Dir(name))
	if folder == "" || slices.Contains(f.Named, name) || f.config.At(name).Deployed {
		return ""
	}
	return folder
}

func (f fixtureFinder) folderAt(dir string) string {
	if known, ok := f.folders[dir]; ok {
		return known
	}
	folder := ""
	isRoot := slices.ContainsFunc(f.Roots, func(root *repository.Root) bool { return root.Name == dir })
	if !isRoot && !slices.Contains(f.Named, dir) && f.RootOf(dir) != nil {
		folder = f.folderAt(f.DirName(path.Join(dir, "..")))
		if folder == "" && f.isFixtureFolder(f.Real(dir)) {
			folder = dir
		}
	}
	f.folders[dir] = folder
	return folder
}

func (f fixtureFinder) isFixtureFolder(dir string) bool {
	name := strings.ToLower(path.Base(dir))
	words := strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '_' })
	switch {
	case strings.HasPrefix(name, "."), slices.Contains(fixtureFolders, strings.Join(words, "")), slices.Contains(fixtureFolders, name), isScaffold(name):
		return true
	case slices.Contains(words, "invalid"):
		return true
	case isArchive(name):
		return name != "archive" || f.DirName(path.Dir(dir)) == f.RootOf(dir).Name
	case slices.Contains(manualFolders, name):
		// Below the top, docs is as likely an application.
		return len(words) > 1 || f.DirName(path.Dir(dir)) == f.RootOf(dir).Name
	case len(words) == 0 || !slices.Contains(testFolders, words[len(words)-1]) && !slices.Contains(fixtureFolders, words[len(words)-1]):
		return false
	// load-test or chaos-testing is as likely a workload, and e2e-tests or test-fixtures is not.
	case len(words) > 1 && !slices.Contains(slices.Concat(testFolders, []string{"unit", "integration", "chainsaw", "kuttl"}), words[0]):
		return false
	case slices.Contains(environmentHolders, strings.ToLower(path.Base(path.Dir(dir)))):
		return false
	}
	siblings, _ := f.FS.ReadDir(path.Dir(dir))
	return !slices.ContainsFunc(siblings, func(e fs.DirEntry) bool { return e.IsDir() && slices.Contains(environments, e.Name()) })
}

func isScaffold(name string) bool {
	return slices.Contains(scaffoldFolders, strings.ToLower(strings.Trim(name, "_"))) || HasDirective(name)
}

func isArchive(name string) bool { return slices.Contains(archiveFolders, strings.Trim(name, "_")) }

// fixtureGap tells of a fixture that is passed over. A tool's hidden folder is not worth a word.
func fixtureGap(folder string) []finding.Finding {
	if strings.HasPrefix(path.Base(folder), ".") {
		return nil
	}
	sort, content := "test folder", "test fixtures"
	if name := strings.ToLower(path.Base(folder)); isScaffold(name) {
		sort, content = "template folder", "templates"
	} else if slices.Contains(manualFolders, name) {
		sort, content = "documentation folder", "documentation"
	} else if isArchive(name) {
		sort, content = "archive folder", "an archive"
	}
	f := function.Unchecked(sort, folder, "this folder looks like %s, so it is checked only as far as something deployed uses it", content).
		WithHint("name it on the command line, or mark it as deployed in %s", config.Name)
	return []finding.Finding{f.At(finding.Position{File: folder, Line: 1, Column: 1})}
}

const helmChart = "Helm chart"

// ChartGap tells that the templates of the Helm chart at a Chart.yaml are passed over.
func ChartGap(chart string) finding.Finding {
	dir := path.Dir(chart)
	return function.Unchecked(helmChart, dir, "the templates of the Helm chart in %s are not checked", dir).
		WithHint("run helm template %s | krmpipe check -", dir)
}

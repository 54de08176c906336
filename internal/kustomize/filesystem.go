package kustomize

import (
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// A fileSystem gives kustomize the repository's files, less those that would make it fetch or explode.
type fileSystem struct {
	filesys.FileSystem
	*recording
	// kustomizations holds those of the build by their absolute paths.
	kustomizations map[string]*Kustomization
}

func (r *recording) fileSystem() filesys.FileSystem {
	fs := &fileSystem{FileSystem: filesys.MakeFsOnDisk(), recording: r, kustomizations: map[string]*Kustomization{}}
	// The root goes last, since a draft stands in for the file on disk.
	for _, k := range slices.Backward(r.closure) {
		fs.kustomizations[filepath.Join(r.graph.Repository.Real(k.Dir), filepath.Base(k.Path))] = k
	}
	return fs
}

func (fs *fileSystem) refuse(err error) ([]byte, error) {
	fs.refusal = err
	return nil, err
}

// CleanedAbs splits a path into its real folder and, unless it is a folder, its name.
func (fs *fileSystem) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	r := fs.graph.Repository
	info, err := r.FS.Stat(name)
	if err != nil {
		return "", "", fmt.Errorf("evalsymlink failure on '%s' : %w", name, err)
	} else if info.IsDir() {
		return filesys.ConfirmedDir(r.Real(name)), "", nil
	}
	return filesys.ConfirmedDir(filepath.Dir(r.Real(name))), filepath.Base(r.Real(name)), nil
}

func (fs *fileSystem) ReadFile(name string) ([]byte, error) {
	if name == recordingPath {
		return nil, handover{fs.recording}
	}
	if filepath.Base(name) == sealFile {
		return []byte(sealConfig), nil
	}
	if k := fs.kustomizations[name]; k != nil && fs.running == nil {
		return fs.enter(k, filepath.Dir(name))
	}
	if l := fs.layers[filepath.Dir(name)]; l != nil && l.inspect().standIns[filepath.Base(name)] != nil {
		return l.inspect().standIns[filepath.Base(name)], nil
	}
	// kustomize tries each base as a file first, and each name of a kustomization file.
	info, err := fs.graph.Repository.FS.Stat(name)
	switch r := fs.graph.Repository; {
	case err != nil && fs.running != nil && fs.partly && r.Ignored(r.Name(name), false):
		return fs.readIgnored()
	case err != nil && fs.running != nil && r.InAbsentSubmodule(name):
		return nil, fs.running.leaveOut(errRemote)
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("'%s' is not a file", name)
	}

	file := fs.graph.Repository.ReadFor(fs.folderFor(name), name)
	if file.Info == nil {
		return fs.refuse(failure(file.Findings[0]))
	}
	prepared := fs.graph.prepare(file)
	if err := fs.admit(file, prepared); err != nil {
		return fs.refuse(err)
	}
	if fs.running != nil {
		fs.running.loaded = append(fs.running.loaded, file)
		return fs.textOf(fs.kustomizations[name], file), nil
	}
	return fs.readObjects(file), nil
}

// readIgnored stands in for a file that each user makes for themselves. A generator goes on without its content.
func (fs *fileSystem) readIgnored() ([]byte, error) {
	if field := fs.running.field; field == kustomization.ConfigMapGenerator || field == kustomization.SecretGenerator {
		return []byte{}, nil
	}
	return nil, fs.running.leaveOut(errIgnored)
}

// folderFor returns the folder of the kustomization on whose behalf a file is read.
func (fs *fileSystem) folderFor(name string) string {
	if fs.running != nil {
		return fs.running.layer.Dir
	}
	for dir := filepath.Dir(name); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if l := fs.layers[dir]; l != nil {
			return l.Dir
		}
	}
	return ""
}

// admit returns the error of a file that kustomize must not be given.
func (fs *fileSystem) admit(file *tree.File, p *prepared) error {
	if p.fault != nil {
		return failure(*p.fault)
	}
	// kustomize holds the aliases of all that it reads expanded.
	fs.aliasGrowth += p.aliasGrowth
	if p.aliasGrowth > 0 && fs.aliasGrowth > document.MaxAliasGrowth {
		return failure(document.OverLimit.New("with this file, the aliases of one build expand past the limit of %d MiB", document.MaxAliasGrowth>>20).
			At(finding.Position{File: file.Path, Line: 1, Column: 1}))
	}
	return nil
}

// enter starts a layer, and returns the text of its kustomization.
func (fs *fileSystem) enter(k *Kustomization, dir string) ([]byte, error) {
	if fs.shared[k] != nil {
		fs.layers[dir] = &layer{Kustomization: k}
		return sealed(fs.standInFor(k))
	}
	if k.Resource == nil {
		return fs.refuse(failure(k.inspect().faults[0]))
	}
	if err := fs.admit(k.File, fs.graph.prepare(k.File)); err != nil {
		return fs.refuse(err)
	}
	text := fs.textOf(k, k.File)
	decoded, err := fs.graph.decode(text)
	if err != nil {
		return fs.refuse(undecodable(k, err))
	}
	// These are the paths that kustomize reads outside of any step.
	paths := slices.Concat(decoded.Resources, decoded.Components, decoded.Generators, decoded.Transformers, decoded.Validators,
		decoded.Configurations, decoded.Crds, []string{decoded.OpenAPI["path"]})
	isAbsent := func(name string) bool {
		return name != "" && fs.graph.Repository.InAbsentSubmodule(filepath.Join(dir, name))
	}
	if slices.ContainsFunc(paths, kustomization.Remote) || slices.ContainsFunc(paths, isAbsent) {
		return fs.refuse(errRemote)
	}
	for _, name := range decoded.Crds {
		if fault, ok := fs.graph.checkDefinitions(k, name); !ok {
			return fs.refuse(failure(fault))
		}
	}
	fs.layers[dir], fs.previous = &layer{Kustomization: k, steps: map[string]int{}}, nil
	if fs.needsSeal(k, decoded) {
		return sealed(*decoded)
	}
	return text, nil
}

// decode reads a kustomization with kustomize's own decoder, which alone says what two equal keys come to.
func (g *Graph) decode(text []byte) (*types.Kustomization, error) {
	once, _ := g.decoded.LoadOrStore(string(text), sync.OnceValues(func() (*types.Kustomization, error) {
		var k types.Kustomization
		err := k.Unmarshal(text)
		k.FixKustomization()
		return &k, err
	}))
	return once.(func() (*types.Kustomization, error))()
}

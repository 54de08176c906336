package kustomize

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/krmpipe/krmpipe/internal/kpt/pipeline"
	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/kustomize/provenance"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// kustomize's plugins stay switched off. In place of a function that may run, it is given the
// configuration of a built-in plugin whose name says which function is meant, and the step of
// that plugin runs the function.

// standInName starts the name of such a configuration, and ends that of a file that holds some.
const standInName = "krmpipe-stand-in"

// The annotations by which a generating function asks for a hash in a name, and for a merge.
const (
	hashAnnotation     = "kustomize.config.k8s.io/needs-hash"
	behaviorAnnotation = "kustomize.config.k8s.io/behavior"
)

var errFunction = errors.New("a function reports an error")

// call returns what a plugin's configuration asks to run. It reports false for what is no KRM
// function, and for a container that needs more than its input.
func (p plugin) call() (pipeline.Plugin, bool) {
	spec, _ := document.ParseValue(document.Text(p.Annotation(functionAnnotation)))
	if container := document.Get(spec, "container"); container != nil {
		image := document.Text(container, "image")
		return pipeline.Plugin{Image: image}, image != "" && len(container.Content) == 2
	}
	call := pipeline.Plugin{Dir: p.owner.Dir, Command: []string{document.Text(spec, "exec", "path")}}
	for _, arg := range document.Items(spec, "exec", "args") {
		call.Command = append(call.Command, document.Text(arg))
	}
	for _, variable := range document.Items(spec, "exec", "envs") {
		if strings.Contains(variable.Value, "=") {
			call.Env = append(call.Env, variable.Value)
		}
	}
	return call, call.Command[0] != ""
}

// mayRun reports whether all that an outsider needs is built in or allowed.
func (g *Graph) mayRun(o Outsider) bool {
	if !o.RunsProgram() || o.Unbuildable == errHelm && !g.mayRunHelm() {
		return false
	}
	return !slices.ContainsFunc(o.plugins, func(p plugin) bool {
		call, ok := p.call()
		return !ok || o.inFolder || !g.allowed.Steps.Allows(call)
	})
}

// standIn returns the entry that kustomize gets for one that holds functions.
func (i *inspection) standIn(g *Graph, k *Kustomization, o Outsider) string {
	kind := "AnnotationsTransformer"
	if o.Field == kustomization.Generators {
		kind = "ConfigMapGenerator"
	}
	var documents []string
	plugins := o.plugins
	for _, config := range g.configurationsAt(k, o.Entry) {
		if config.APIVersion() == builtinVersion {
			documents = append(documents, string(document.Encode(document.Copy(config.Root))))
			continue
		}
		documents = append(documents, fmt.Sprintf("apiVersion: builtin\nkind: %s\nmetadata:\n  name: %s-%d\n", kind, standInName, len(i.functions)))
		i.functions, plugins = append(i.functions, plugins[0]), plugins[1:]
	}
	text := strings.Join(documents, "---\n")
	// kustomize runs inline entries before those in files, so each must stay what it is.
	if kustomization.Inline(document.Text(o.Entry)) {
		return text
	}
	name := fmt.Sprintf("%d.%s", len(i.functions), standInName)
	i.standIns[name] = []byte(text)
	return name
}

// findFunction makes the step that of a function, if the configuration called name stands in for one.
func (s *step) findFunction(name string) bool {
	number, isStandIn := strings.CutPrefix(name, standInName+"-")
	functions := s.layer.inspect().functions
	nth, err := strconv.Atoi(number)
	if !isStandIn || err != nil || nth < 0 || nth >= len(functions) {
		return false
	}
	s.function, s.field, s.entry = &functions[nth], functions[nth].field, functions[nth].entry
	if !s.function.isInline() {
		s.holder, s.entry = s.function.Resource, s.function.Root
	}
	return true
}

// runFunction runs the step's function on kustomize's objects, and gives those its changes.
func (s *step) runFunction(objects resmap.ResMap) error {
	call, _ := s.function.call()
	builtin := s.graph.allowed.Steps.BuiltinFor(call)
	onlyReads := builtin != nil && builtin.Validator
	if !onlyReads {
		s.graph.inflate(objects.Resources())
	}
	in := function.Input{Config: s.function.Resource, FromKustomize: true, Dir: s.layer.Dir}
	// A later overlay may add objects.
	in.Target = function.Target{Partial: true, Unfinished: s.LacksSteps}
	live := map[*document.Resource]*resource.Resource{}
	for _, res := range objects.Resources() {
		r := s.recordOf(res).Snapshot()
		if !onlyReads {
			r = provenance.Editable(r, res.YNode())
		}
		in.Resources, live[r] = append(in.Resources, r), res
	}
	outcome := s.graph.allowed.Steps.RunPlugin(s.graph.allowed.Context, call, in)
	for _, f := range outcome.Findings {
		if f.File == "" {
			f = s.holder.Locate(s.entry, f)
		}
		s.Findings = append(s.Findings, f)
	}
	if finding.Failed(outcome.Findings) {
		return errFunction
	}
	if onlyReads || s.field == kustomization.Validators {
		return nil
	}
	for _, r := range in.Resources {
		live[r].SetYNode(r.Root)
	}
	return s.applyChanges(objects, outcome.Changes, live)
}

// applyChanges adds and removes the objects that a function did.
func (s *step) applyChanges(objects resmap.ResMap, changes []function.Change, live map[*document.Resource]*resource.Resource) error {
	for _, change := range changes {
		if change.Removed {
			// This is how kustomize itself marks an object as deleted.
			live[change.Resource].SetYNode(nil)
		}
	}
	objects.DropEmpties()
	s.follow(objects.Resources())
	for _, change := range changes {
		if change.Resource != nil {
			continue
		}
		res, err := s.helpers.ResmapFactory().RF().FromBytes(document.Encode(change.Root))
		if err == nil && s.field == kustomization.Generators {
			err = takeGeneratorOptions(res)
		}
		if err == nil && s.noteGenerated(res) {
			err = objects.Append(res)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func takeGeneratorOptions(res *resource.Resource) error {
	annotations := res.GetAnnotations()
	needsHash, _ := strconv.ParseBool(annotations[hashAnnotation])
	behavior := types.NewGenerationBehavior(annotations[behaviorAnnotation])
	delete(annotations, hashAnnotation)
	delete(annotations, behaviorAnnotation)
	if err := res.SetAnnotations(annotations); err != nil {
		return err
	}
	if needsHash {
		res.EnableHashSuffix()
	}
	res.SetBehavior(behavior)
	return nil
}

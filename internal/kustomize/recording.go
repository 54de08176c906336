package kustomize

import (
	"slices"

	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/kustomize/provenance"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// A recording is one run of kustomize. The file system tells it what is read, and the hooks
// what each step does.
type recording struct {
	options
	Build
	graph   *Graph
	root    *Kustomization
	closure []*Kustomization

	// shared holds the bases that are built already, and isShared is set while such a one is built.
	shared   map[*Kustomization]*sharedBase
	isShared bool

	// layers holds the kustomizations that were entered, by real folder.
	layers map[string]*layer
	// objects holds the record of each of kustomize's objects that a step has seen or made.
	objects map[*resource.Resource]*object
	// stubs holds the records of the objects that kustomize got stubs of, by their numbers.
	stubs []*object
	// unseen holds the other objects that were read and that no step has seen, the latest last.
	unseen map[identity][]*object
	// latest holds the last object that was read or made under each kind and name.
	latest map[identity]*object

	// files holds the files of objects that were read, in order.
	files []*tree.File
	// running is the step that kustomize is in, or nil. previous is the last thing that it
	// finished, if that was a step.
	running, previous *step
	holdsSecret       bool
	// withSchemas is set if kustomize gets the schemas of CRDs from the start, and not placeholders.
	withSchemas bool
	// mergesData is set if a generator may merge into an object.
	mergesData bool
	// aliasGrowth and replacementGrowth add up what is bounded for the whole build.
	aliasGrowth, replacementGrowth int
	// refusal is kept here because kustomize swallows or rewords the errors of reads.
	refusal error
}

// A layer is one visit to a kustomization.
type layer struct {
	*Kustomization
	// steps counts its steps of each kind so far.
	steps map[string]int
}

type object struct {
	*provenance.Object
	// generator is the step that made the object, until another has seen it.
	generator *step
}

type identity struct{ kind, name, apiVersion, namespace string }

func identityOf(root *document.Node) identity {
	return identity{
		kind: document.Text(root, "kind"), name: document.Text(root, "metadata", "name"),
		apiVersion: document.Text(root, "apiVersion"), namespace: document.Text(root, "metadata", "namespace"),
	}
}

func (id identity) kindAndName() identity { return identity{kind: id.kind, name: id.name} }

func (g *Graph) newRecording(k *Kustomization, closure []*Kustomization, o options) *recording {
	r := &recording{
		options: o, graph: g, root: k, closure: closure, layers: map[string]*layer{},
		objects: map[*resource.Resource]*object{}, unseen: map[identity][]*object{}, latest: map[identity]*object{},
	}
	for _, each := range closure {
		if o.partly {
			r.LacksObjects = r.LacksObjects || each.inspect().lacksObjects || each.inspect().broken
			r.LacksSteps = r.LacksSteps || each.inspect().lacksSteps
		}
		r.withSchemas = r.withSchemas || g.needsSchemas(each)
		r.mergesData = r.mergesData || mergesData(each)
		r.holdsSecret = r.holdsSecret || each.View.Has(kustomization.SecretGenerator)
	}
	return r
}

// readObjects records that kustomize reads a file of objects, and returns the text that it gets.
func (r *recording) readObjects(file *tree.File) []byte {
	r.files, r.previous = append(r.files, file), nil
	text, stubs := r.stubbed(file)
	for _, source := range file.Resources {
		o, id := stubs[source], identityOf(source.Root)
		if o == nil {
			o = r.newObject(source)
			r.unseen[id] = append(r.unseen[id], o)
		}
		r.latest[id.kindAndName()], r.holdsSecret = o, r.holdsSecret || id.kind == "Secret"
	}
	return text
}

func (r *recording) newObject(source *document.Resource) *object {
	o := &object{Object: provenance.From(source)}
	if source.Kind() == crdKind {
		o.Restore = r.graph.restoreSchema
	}
	return o
}

// recordOf returns the record of one of kustomize's objects. One that no step has seen is still
// as its file has it. Two such cannot share an identity in one kustomization's input, and that
// input is all that was read since it was entered, so the latest of that identity is the one.
func (r *recording) recordOf(res *resource.Resource) *object {
	o := r.objects[res]
	if o == nil {
		o = r.fill(res)
		r.objects[res] = o
	}
	if o == nil {
		id := identityOf(res.YNode())
		if waiting := r.unseen[id]; len(waiting) > 0 {
			o, r.unseen[id] = waiting[len(waiting)-1], waiting[:len(waiting)-1]
		} else {
			// kustomize reads a few things as objects that Kubernetes does not.
			o = &object{Object: provenance.Generated(id.name), generator: &step{recording: r, holder: r.root.Resource}}
		}
		r.objects[res] = o
	}
	// kustomize merges a generated object with its namesake only after the generator has run.
	if o.generator != nil {
		o.Follow(res.YNode(), o.generator)
		o.generator = nil
	}
	return o
}

// finish records what kustomize does after the last step: hashes, name references and vars.
func (r *recording) finish(output resmap.ResMap) *Build {
	fromSecret := slices.ContainsFunc(r.closure, hasSecretVar)
	for _, res := range output.Resources() {
		o := r.recordOf(res)
		written := o.Follow(res.YNode(), nil)
		if fromSecret {
			r.noteSecrets(written)
		}
		r.Objects = append(r.Objects, o.Resource())
	}
	r.forget()
	return &r.Build
}

// forget lets go of kustomize's copies, which the objects would keep in memory through their steps.
func (r *recording) forget() {
	r.objects, r.unseen, r.latest, r.layers, r.stubs = nil, nil, nil, nil, nil
}

func hasSecretVar(k *Kustomization) bool {
	return slices.ContainsFunc(k.View.Items(kustomization.Vars), func(entry *document.Node) bool {
		return document.Text(document.GetFold(document.GetFold(entry, "objref"), "kind")) == "Secret"
	})
}

func (r *recording) noteSecrets(values []*document.Node) {
	for _, n := range values {
		if n.Value != "" && !slices.Contains(r.Secrets, n.Value) {
			r.Secrets = append(r.Secrets, n.Value)
		}
	}
}

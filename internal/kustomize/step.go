package kustomize

import (
	"bytes"
	"cmp"
	"slices"

	"sigs.k8s.io/kustomize/api/ifc"
	"sigs.k8s.io/kustomize/api/resmap"
	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"

	"github.com/krmpipe/krmpipe/internal/kustomize/kustomization"
	"github.com/krmpipe/krmpipe/internal/kustomize/provenance"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
)

// A step is one generator or transformer of a build, with the place that asks for it.
type step struct {
	*recording
	// field is what the step does, also if a file under transformers or generators asks for it.
	field kustomization.Field
	// holder is a kustomization or a plugin's configuration, and entry its node for this step.
	holder *document.Resource
	entry  *document.Node
	layer  *layer

	// isSeal is set for a seal, which is no step of the user's.
	isSeal bool
	// function is what the step runs in place of its plugin, or nil.
	function *plugin
	// download is where Helm is to pull a chart to, or nil.
	download *download

	helpers *resmap.PluginHelpers
	config  []byte
	// loaded holds the files that the step has read.
	loaded []*tree.File
	// configured is set once kustomize has accepted the configuration and the files that it names.
	configured bool
	// skipped is set if the step needs what is left out, and secret if it works on a Secret.
	skipped, secret bool
	// sought is the last object that a patch with no target looked for.
	sought *resid.ResId
}

// fieldsOf lists, for the type of each built-in plugin, the fields that kustomize makes one of.
// It makes one for each entry of a list, in this order, and one for any other value.
var fieldsOf = map[string][]kustomization.Field{
	"ConfigMapGeneratorPlugin":             {kustomization.ConfigMapGenerator},
	"SecretGeneratorPlugin":                {kustomization.SecretGenerator},
	"HelmChartInflationGeneratorPlugin":    {kustomization.HelmCharts},
	"PatchStrategicMergeTransformerPlugin": {kustomization.PatchesStrategicMerge},
	"PatchTransformerPlugin":               {kustomization.Patches},
	"NamespaceTransformerPlugin":           {kustomization.Namespace},
	"PrefixTransformerPlugin":              {kustomization.NamePrefix},
	"SuffixTransformerPlugin":              {kustomization.NameSuffix},
	"LabelTransformerPlugin":               {kustomization.Labels, kustomization.CommonLabels},
	"AnnotationsTransformerPlugin":         {kustomization.CommonAnnotations},
	"PatchJson6902TransformerPlugin":       {kustomization.PatchesJSON6902},
	"ReplicaCountTransformerPlugin":        {kustomization.Replicas},
	"ImageTagTransformerPlugin":            {kustomization.Images, kustomization.ImageTags},
	"ReplacementTransformerPlugin":         {kustomization.Replacements},
}

func (r *recording) newStep(plugin string, helpers *resmap.PluginHelpers, config []byte) *step {
	l := r.layers[helpers.Loader().Root()]
	s := &step{recording: r, holder: l.Resource, layer: l, config: config}
	s.helpers = resmap.NewPluginHelpers(stepLoader{helpers.Loader(), s}, helpers.Validator(), helpers.ResmapFactory(), helpers.GeneralConfig())
	if fields := fieldsOf[plugin]; fields != nil {
		s.field = fields[0]
	}
	// Only the configuration that a user wrote as an object has an apiVersion.
	if bytes.HasPrefix(config, []byte("apiVersion:")) || bytes.Contains(config, []byte("\napiVersion:")) {
		s.findConfiguration()
		return s
	}
	var entries []*document.Node
	for _, field := range fieldsOf[plugin] {
		value := l.View.Get(field)
		if document.TypeOf(value) == document.List && field != kustomization.PatchesStrategicMerge && field != kustomization.Replacements {
			entries = append(entries, value.Content...)
		} else if document.TypeOf(value) != document.Null {
			entries = append(entries, value)
		}
	}
	if nth := l.steps[plugin]; nth < len(entries) {
		s.entry = entries[nth]
	}
	l.steps[plugin]++
	return s
}

// findConfiguration finds the object that configures the step: inline, or in a file that was read.
func (s *step) findConfiguration() {
	root, _ := document.ParseValue(string(s.config))
	id := identityOf(root).kindAndName()
	if s.findFunction(id.name) {
		return
	}
	for _, entry := range s.layer.View.Items(kustomization.Generators, kustomization.Transformers, kustomization.Validators) {
		if slices.ContainsFunc(inlineObjects(entry), func(r *document.Resource) bool { return identityOf(r.Root).kindAndName() == id }) {
			s.entry = entry
			return
		}
	}
	if o := s.latest[id]; o != nil && o.Source() != nil {
		s.holder, s.entry = o.Source(), o.Source().Root
	}
}

// A stepLoader reads files for one step.
type stepLoader struct {
	ifc.Loader
	step *step
}

// Load never lets kustomize's own loader see a URL, which it would fetch.
func (l stepLoader) Load(name string) ([]byte, error) {
	if fetched := l.step.graph.remotes[name]; fetched != nil && fetched.file != "" {
		name = fetched.file
	} else if kustomization.Remote(name) {
		return nil, l.step.leaveOut(errRemote)
	}
	return l.Loader.Load(name)
}

// leaveOut notes that the step needs what is never done here.
func (s *step) leaveOut(needs Unbuildable) error {
	if !s.partly {
		s.refusal = needs
	}
	s.skipped = true
	if s.field == kustomization.HelmCharts {
		s.LacksObjects = true
	} else {
		s.LacksSteps = true
	}
	s.Gaps = append(s.Gaps, s.holder.Locate(s.entry, needs.Gap(s.holder.PlaceOf(cmp.Or(s.entry, s.holder.Root)).String())))
	return needs
}

// during runs a part of the step. If that fails, the step stays the one that is running.
func (s *step) during(part func() error) error {
	s.running = s
	err := part()
	if err == nil || s.skipped && s.partly {
		s.running, s.previous = nil, s
		return nil
	}
	return err
}

func (s *step) configure(plugin resmap.Configurable) error {
	return s.during(func() error {
		if s.function != nil {
			return nil
		}
		if s.field == kustomization.HelmCharts {
			return s.configureHelm(plugin)
		}
		err := plugin.Config(s.helpers, s.config)
		s.configured = err == nil
		return err
	})
}

func (s *step) generate(plugin resmap.GeneratorPlugin) (resmap.ResMap, error) {
	made := resmap.New()
	s.secret = s.field == kustomization.SecretGenerator
	s.holdsSecret = s.holdsSecret || s.secret
	err := s.during(func() error {
		if s.skipped {
			return nil
		}
		if s.function != nil {
			return s.runFunction(made)
		}
		if s.download != nil {
			s.download.Lock()
			defer s.download.Unlock()
		}
		output, err := plugin.Generate()
		if err != nil {
			return err
		}
		for _, res := range output.Resources() {
			if s.noteGenerated(res) {
				err = made.Append(res)
			}
		}
		return err
	})
	return made, err
}

// noteGenerated reports false for an object that is to be merged into one that was left out.
func (s *step) noteGenerated(res *resource.Resource) bool {
	id := identityOf(res.YNode()).kindAndName()
	o, earlier := &object{Object: provenance.Generated(id.name), generator: s}, s.latest[id]
	if behavior := res.Behavior(); behavior == types.BehaviorMerge || behavior == types.BehaviorReplace {
		if earlier == nil && s.LacksObjects {
			return false
		}
		if earlier != nil && earlier.Root() != nil {
			o.Object = provenance.From(earlier.Snapshot())
		}
	}
	s.objects[res], s.latest[id] = o, o
	return true
}

func (s *step) transform(plugin resmap.TransformerPlugin, objects resmap.ResMap) error {
	if s.isSeal {
		return s.seal(s.layer.Kustomization, objects)
	}
	// Objects are told apart by their first identity, so each is looked at before any step can change that.
	for _, res := range objects.Resources() {
		s.recordOf(res)
	}
	if !s.isPatch() && s.reachesSchemas() {
		s.graph.inflate(objects.Resources())
	}
	return s.during(func() error {
		switch {
		case s.skipped:
			return nil
		case s.function != nil:
			return s.runFunction(objects)
		case s.field == kustomization.Replacements:
			return s.replace(objects)
		case s.isPatch():
			return s.patch(plugin, objects)
		}
		if err := plugin.Transform(objects); err != nil {
			// replicas fails on a name that it does not find.
			s.skipped = s.field == kustomization.Replicas && s.LacksObjects
			return err
		}
		changed := s.follow(objects.Resources())
		if s.field == kustomization.Images {
			s.matchImage(objects, len(changed) > 0)
		}
		return nil
	})
}

// follow records what the step did to some objects, and returns the scalars that it wrote.
func (s *step) follow(touched []*resource.Resource) (written []*document.Node) {
	for _, res := range touched {
		if !res.IsNilOrEmpty() {
			written = append(written, s.recordOf(res).Follow(res.YNode(), s)...)
		}
	}
	return written
}

// lacksInput reports whether the step may have been meant for objects that it is not given.
// A component works on what its user has gathered.
func (s *step) lacksInput() bool {
	if !s.LacksObjects && !s.LacksSteps {
		return false
	}
	return s.layer.IsComponent() || len(s.Gaps) > 0 || slices.ContainsFunc(s.layer.Closure(), func(k *Kustomization) bool {
		return k.inspect().lacksObjects || k.inspect().lacksSteps || k.inspect().broken
	})
}

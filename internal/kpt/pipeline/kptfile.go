package pipeline

import (
	"errors"
	"reflect"
	"regexp"

	kptfilev1 "github.com/kptdev/kpt/api/kptfile/v1"

	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// A kptfileReader collects all that kpt would reject in one Kptfile.
type kptfileReader struct {
	kptfile *document.Resource
	faults  []finding.Finding
	// structured holds the configMap of each step that may have lists and maps as values.
	structured map[*document.Node]bool
}

func (k *kptfileReader) report(n *document.Node, f finding.Finding) {
	k.faults = append(k.faults, k.kptfile.Locate(n, f))
}

// readKptfile returns a package's mutators and then its validators.
func readKptfile(pkg *tree.Package, options Options) ([]*Step, []finding.Finding) {
	file := pkg.Kptfile
	if file.Doc == nil {
		return nil, nil // reading it has already failed
	}
	if len(file.Resources) != 1 || !file.Resources[0].IsKptfile() || file.Resources[0].APIVersion() != kptfilev1.TypeMeta.APIVersion {
		return nil, []finding.Finding{wrongVersion(file).At(finding.Position{File: file.Path, Line: 1, Column: 1})}
	}
	k := &kptfileReader{kptfile: file.Resources[0], structured: map[*document.Node]bool{}}
	var steps []*Step
	for _, validator := range []bool{false, true} {
		list := Step{Package: pkg.Dir, Validator: validator, pkg: pkg, kptfile: k.kptfile}
		for i, node := range document.Items(k.kptfile.Root, "pipeline", list.list()) {
			step := list
			step.node, step.index = document.Resolve(node), i
			k.readStep(&step, options)
			steps = append(steps, &step)
		}
	}
	k.checkShape(k.kptfile.Root, reflect.TypeFor[kptfilev1.KptFile](), "")
	k.checkSections()
	return steps, k.faults
}

// wrongVersion says how to get from a file that is no Kptfile of today to one.
func wrongVersion(file *tree.File) finding.Finding {
	current := kptfilev1.TypeMeta.APIVersion
	if len(file.Resources) == 1 && file.Resources[0].IsKptfile() {
		version := file.Resources[0].APIVersion()
		if version == "kpt.dev/v1alpha1" || version == "kpt.dev/v1alpha2" {
			// The function also rewrites the setters and their markers, which a new apiVersion alone would not.
			return KptfileInvalid.New("the Kptfile has the old version %s, and kpt now reads only %s", version, current).
				WithHint("migrate the package with `kpt fn eval --image gcr.io/kpt-fn/fix:v0.2 --include-meta-resources`; see https://kpt.dev/installation/migration")
		}
	}
	return KptfileInvalid.New("the file is not one Kptfile of version %s", current).
		WithHint("start it with `apiVersion: %s` and `kind: Kptfile`", current)
}

func (k *kptfileReader) readStep(step *Step, options Options) {
	n := step.node
	step.Image, step.Exec = document.Text(n, "image"), document.Text(n, "exec")
	step.name, step.tag = document.Text(n, "name"), document.Text(n, "tag")
	step.selectors, step.exclusions = k.readSelectors(n, "selectors"), k.readSelectors(n, "exclude")
	switch {
	case document.TypeOf(n) != document.Map && document.TypeOf(n) != document.Null:
		return // checkShape tells of that
	case (step.Image == "") == (step.Exec == ""):
		k.report(n, KptfileInvalid.New("the step needs exactly one of image and exec"))
	case step.Image != "" && kptfilev1.ValidateFunctionImageURL(step.Image) != nil:
		k.report(document.Get(n, "image"), KptfileInvalid.New(`the Kptfile key "image" must be the name of an image`))
	case step.Image != "":
		step.findBuiltin(options)
	}
	k.checkConfig(step)
	k.readCondition(step)
}

func (k *kptfileReader) readCondition(step *Step) {
	n := document.Get(step.node, "when")
	if document.Text(n) == "" {
		return
	}
	var err error
	step.condition, err = compileCondition(n.Value)
	if err != nil {
		k.report(n, KptfileInvalid.New("the step's `when` is no valid condition: %v", err).
			WithHint("write a CEL expression, as in resources.exists(r, r.kind == 'Secret')"))
	}
}

func (k *kptfileReader) checkConfig(step *Step) {
	var sources []string
	if document.Text(step.node, "configPath") != "" {
		sources = append(sources, "configPath")
	}
	if ref := document.Get(step.node, "configRef"); document.TypeOf(ref) == document.Map {
		sources = append(sources, "configRef")
		if document.Text(ref, "kind") == "" || document.Text(ref, "name") == "" {
			k.report(ref, KptfileInvalid.New("configRef needs a kind and a name"))
		}
	}
	if inline := document.Get(step.node, "configMap"); inline != nil && len(inline.Content) > 0 {
		sources = append(sources, "configMap")
		k.structured[inline] = step.Builtin != nil
	}
	if len(sources) > 1 {
		k.report(document.Get(step.node, sources[0]), KptfileInvalid.New("the step has both %s and %s", sources[0], sources[1]).WithHint("keep one of them"))
	}
}

func (k *kptfileReader) readSelectors(step *document.Node, key string) []selector {
	var selectors []selector
	for _, n := range document.Items(step, key) {
		var s selector
		_ = document.Copy(n).Decode(&s.Selector) // checkShape tells what does not fit
		if s.ResourceFileRegexp != "" {
			var err error
			if s.file, err = regexp.Compile(s.ResourceFileRegexp); err != nil {
				k.report(document.Get(n, "resourceFileRegexp"), KptfileInvalid.New("resourceFileRegexp is no regular expression: %v", err))
			}
		}
		selectors = append(selectors, s)
	}
	return selectors
}

// checkSections lets kpt's own code judge what lies outside the pipeline. That stops at its
// first fault, so it is shown one section at a time.
func (k *kptfileReader) checkSections() {
	if k.kptfile.Name() == "" {
		k.report(document.Get(k.kptfile.Root, "metadata"), KptfileInvalid.New("the Kptfile has no metadata.name").WithHint("give it the name of its folder"))
	}
	for _, key := range []string{"upstream", "upstreamLock", "info", "inventory"} {
		section := document.Get(k.kptfile.Root, key)
		if section == nil {
			continue
		}
		var part kptfilev1.KptFile
		if document.NewMap(document.NewString(key), document.Copy(section)).Decode(&part) != nil {
			continue // checkShape has told why
		}
		if fault, ok := errors.AsType[*kptfilev1.ValidateError](part.Validate(nil, "")); ok {
			k.report(document.Nearest(k.kptfile.Root, fault.Field), KptfileInvalid.New("kpt rejects the Kptfile's %s: %s", fault.Field, fault.Reason))
		}
	}
}

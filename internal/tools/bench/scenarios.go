package main

// A scenario is one job on one shape of workload. It becomes one table.
type scenario struct {
	name string
	// about is printed above the table.
	about    string
	workload func(size int) workload
	// sizes are the numbers of resources in a default run.
	sizes []int
	// contenders start with ours, to which the others are compared.
	contenders []contender
}

// scenarios lists all that is measured. Sizes are chosen so that a default run takes minutes.
func scenarios() []scenario {
	const (
		stream   = "A ResourceList on stdin and stdout."
		small    = "Four resources to a file."
		pipeline = " The pipeline is apply-setters and set-namespace."
		programs = pipeline + " kpt runs the catalog's as programs."
		five     = " The pipeline is apply-setters, set-namespace, set-labels, apply-replacements and starlark. kpt runs the catalog's as programs."
		apps     = "A base and an overlay for every ten resources."
		huge     = "All resources in one file."
		tiny     = "A file for each resource."
		crds     = "Five of the resources are CRDs of 1 MB."
		nested   = "500 subpackages that each run apply-setters, under a root that runs set-namespace."
		shared   = "200 overlays on one base; resources are counted over all builds."
		builds   = " kustomize builds each overlay, on all cores."
		changed  = " One of them has changed since the last commit."
		edits    = " Each has deprecated fields. kustomize runs in one folder after another."
	)
	var (
		all      = []int{20, 1_000, 10_000, 100_000}
		middle   = []int{1_000, 10_000}
		upper    = []int{1_000, 10_000, 100_000}
		hundreds = []int{3_000}
		least    = []int{20}
	)
	twoSteps := onePackage(renderSteps()...)
	fiveSteps := onePackage(applySetters(), setNamespace(), setLabels(), applyReplacements(), starlark())
	normalize := functionContenders(normalizePatches(), checkFixed)
	waits := functionContenders(checkWaitFor(), checkValidated)
	return []scenario{
		{"apply-setters", stream, smallFiles, all, mutatorContenders(applySetters())},
		{"set-namespace", stream, smallFiles, all, mutatorContenders(setNamespace())},
		{"apply-setters-styles", stream + " Marked values are quoted, in flow maps and lists, and in block scalars.", mixedStyles, middle, mutatorContenders(applySettersToStyles())},
		{"apply-replacements", stream, smallFiles, middle, mutatorContenders(applyReplacements())},
		{"set-labels", stream, smallFiles, middle, mutatorContenders(setLabels())},
		{"set-annotations", stream + " The catalog's takes about two minutes at 10,000.", smallFiles, middle, mutatorContenders(setAnnotations())},
		{"set-image", stream, smallFiles, middle, mutatorContenders(setImage())},
		{"search-replace", stream, smallFiles, middle, mutatorContenders(searchReplace())},
		{"starlark", stream, smallFiles, middle, mutatorContenders(starlark())},
		{"normalize-patches", stream + " " + apps, asItems(deprecated().applications), all, normalize},
		{"validate-namespace", stream, smallFiles, all, functionContenders(validateNamespace(), checkValidated)},
		{"validate-schema", stream, smallFiles, all, functionContenders(validateSchema(), checkValidated)},
		{"validate-references", stream + " Every Deployment has a Service, and names an account, a key, and a ConfigMap that is absent.", referring, all, functionContenders(validateReferences(), checkValidated)},
		{"check-wait-for", stream + " Every resource has a wait.", annotated, all, waits},
		{"check-wait-for-chain", "One line of dependencies through all resources.", chain, middle, waits},
		{"render", small + programs, smallFiles, all, execContenders(twoSteps, 10_000)},
		{"render-five-steps", small + five, smallFiles, []int{2_500, 10_000}, execContenders(fiveSteps, 10_000)},
		{"render-containers", small + pipeline + " kpt runs the catalog's images, whose memory is not counted.", smallFiles, least, containerContenders(twoSteps)},
		{"check-plain", small + " kubeconform reads its schemas from a local folder.", smallFiles, all, schemaContenders()},
		{"check-kustomizations", apps + builds, modern().applications, all, buildContenders()},
		{"check-since", apps + changed, modern().applications, hundreds, sinceContenders("kustomization")},
		{"check-since-flux", apps + " Flux applies each overlay." + changed, fleet, hundreds, sinceContenders("Flux Kustomization")},
		{"fix", apps + edits, deprecated().applications, all, fixContenders()},

		{"render-huge-file", huge + programs, oneFile, upper, execContenders(twoSteps, 1_000)},
		{"check-huge-file", huge, oneFile, upper, checkContenders(plainFiles)},
		{"render-tiny-files", tiny + programs, tinyFiles, middle, execContenders(twoSteps, 1_000)},
		{"check-tiny-files", tiny, tinyFiles, middle, checkContenders(plainFiles)},
		{"set-namespace-large-crds", crds, largeCRDs, least, mutatorContenders(setNamespace())},
		{"check-wait-for-large-crds", crds, largeCRDs, least, waits},
		{"render-large-crds", crds + programs, largeCRDs, least, execContenders(twoSteps, 1_000)},
		{"check-large-crds", crds, largeCRDs, least, checkContenders(plainFiles)},
		{"render-subpackages", nested, subpackages, middle, execContenders(layout{renderSteps(), packagePerFile}, 1_000)},
		{"check-subpackages", nested, packaged(subpackages, packagePerFile), middle, checkContenders(onePackageChecked)},
		{"normalize-patches-overlays", shared, asItems(deprecated().overlays), middle, normalize},
		{"check-overlays", shared + builds, modern().overlays, middle, buildContenders()},
		{"check-crd-overlays", "18 overlays on one base, which has five CRDs of 1 MB." + builds, modern().crdOverlays, least, buildContenders()},
		{"fix-overlays", shared + edits, deprecated().overlays, middle, fixContenders()},
	}
}

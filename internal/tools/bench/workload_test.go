package main

import (
	"bytes"
	"strconv"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/kyaml/kio"
)

func TestSmallFilesAsResourceList(t *testing.T) {
	const size = 1000
	w := smallFiles(size)
	if len(w) != size/4 {
		t.Errorf("got %d files, want %d", len(w), size/4)
	}
	if got := w.count("# kpt-set:"); got != 3*size/4 {
		t.Errorf("got %d setters, want %d", got, 3*size/4)
	}
	list := w.resourceList(applySetters().config)
	if mean := len(list) / size; mean < 520 || mean > 580 {
		t.Errorf("an item has %d bytes on average, want about 550", mean)
	}

	reader := kio.ByteReader{Reader: bytes.NewReader(list), OmitReaderAnnotations: true}
	items, err := reader.Read()
	if err != nil {
		t.Fatal(err)
	}
	if len(items) != size {
		t.Fatalf("got %d items, want %d", len(items), size)
	}
	if got := reader.FunctionConfig.GetDataMap(); len(got) != 3 {
		t.Errorf("got the setter values %v, want three", got)
	}
	seen := map[string]bool{}
	for i, item := range items {
		id := item.GetKind() + "/" + item.GetName()
		if seen[id] || item.GetNamespace() == "" {
			t.Fatalf("%s is a duplicate or has no namespace", id)
		}
		seen[id] = true
		annotations := item.GetAnnotations()
		if annotations["internal.config.kubernetes.io/path"] != w[i/4].path ||
			annotations["internal.config.kubernetes.io/index"] != strconv.Itoa(i%4) {
			t.Fatalf("%s has the annotations %v", id, annotations)
		}
	}
}

func TestSmallFilesOnDisk(t *testing.T) {
	for _, size := range []int{1, 6, 20} {
		dir := t.TempDir()
		if err := smallFiles(size).write(dir); err != nil {
			t.Fatal(err)
		}
		resources, err := kio.LocalPackageReader{PackagePath: dir}.Read()
		if err != nil || len(resources) != size {
			t.Errorf("read %d resources, want %d; error: %v", len(resources), size, err)
		}
	}
}

func TestOnlyTheWholeJobPasses(t *testing.T) {
	w := smallFiles(20)
	for _, s := range []step{applySetters(), setNamespace()} {
		input := string(w.resourceList(s.config))
		done := input
		for _, c := range s.changes {
			done = strings.ReplaceAll(done, c.before, c.after)
		}
		for _, test := range []struct {
			name, output string
			pass         bool
		}{
			{"done", done, true},
			{"empty", "", false},
			{"echoed", input, false},
			{"one-field-missed", strings.Replace(done, s.changes[0].after, s.changes[0].before, 1), false},
			{"one-resource-lost", strings.Replace(done, stamp, "", 1), false},
		} {
			t.Run(s.function+"/"+test.name, func(t *testing.T) {
				if err := checkSteps(w, []byte(test.output), s); (err == nil) != test.pass {
					t.Errorf("got error %v, want a pass: %t", err, test.pass)
				}
			})
		}
	}
}

func TestValidatorMustCheckEveryResource(t *testing.T) {
	w := smallFiles(20)
	input := string(w.resourceList(validateNamespace().config))
	for results, pass := range map[string]bool{
		"results:\n- message: 20 objects checked\n": true,
		"results:\n- message: 19 objects checked\n": false,
		"": false,
	} {
		if err := checkValidated(w, []byte(input+results)); (err == nil) != pass {
			t.Errorf("with %q: got error %v, want a pass: %t", results, err, pass)
		}
	}
}

func TestWaitsAreOnEveryResource(t *testing.T) {
	const size = 40
	for want, w := range map[int]workload{size * 3 / 4: annotated(size), size - 1: chain(size)} {
		items, err := kio.FromBytes(w.resourceList(checkWaitFor().config))
		if err != nil || len(items) != size {
			t.Fatalf("read %d items, want %d; error: %v", len(items), size, err)
		}
		waits, dependencies, mutations := w.count("/waitFor:"), w.count("/depends-on:"), w.count("/apply-time-mutation:")
		if waits != size || dependencies != want || mutations != size/10 {
			t.Errorf("got %d waits, %d dependencies and %d mutations, want %d, %d and %d", waits, dependencies, mutations, size, want, size/10)
		}
	}
}

func TestShapesHaveTheirSize(t *testing.T) {
	for name, test := range map[string]struct {
		w                workload
		files, resources int
	}{
		"one-file":    {oneFile(1000), 1, 1000},
		"tiny-files":  {tinyFiles(1000), 1000, 1000},
		"subpackages": {subpackages(10_000), 500, 10_000},
		"large-crds":  {largeCRDs(20), 13, 20},
		"overlays":    {modern().overlays(1000), 2 + 2*200, 5},
	} {
		if files, resources := len(test.w), test.w.count(stamp); files != test.files || resources != test.resources {
			t.Errorf("%s has %d files and %d resources, want %d and %d", name, files, resources, test.files, test.resources)
		}
	}
}

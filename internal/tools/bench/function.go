package main

// mutatorContenders run a mutator that the catalog has too, with a ResourceList on stdin and stdout.
func mutatorContenders(s step) []contender {
	// Both re-encode every item, which at the next size would take much of a default run.
	const largest = 10_000
	catalog := contender{name: "the catalog's", role: peer, programs: []string{"catalog-" + s.function}, prepare: pipe(s, s.check)}
	echo := contender{name: "empty kyaml function", role: baseline, programs: []string{"echo-items"}, prepare: pipe(s, checkResources)}
	return append(functionContenders(s, s.check), echo.upTo(largest), catalog.upTo(largest))
}

// functionContenders run one of our functions beside its floor.
func functionContenders(s step, check func(workload, []byte) error) []contender {
	return []contender{
		{name: "krmpipe", role: ours, programs: []string{s.function}, prepare: pipe(s, check)},
		{name: "floor: parse", role: baseline, programs: []string{"parse-only"}, prepare: pipe(s, checkResources)},
	}
}

// pipe prepares runs that get the workload and the step's configuration on stdin.
func pipe(s step, check func(workload, []byte) error) func(workload, string) (trial, error) {
	return func(w workload, _ string) (trial, error) {
		return trial{
			stdin: w.resourceList(s.config),
			check: func(stdout []byte) error { return check(w, stdout) },
		}, nil
	}
}

func (s step) check(w workload, output []byte) error { return checkSteps(w, output, s) }

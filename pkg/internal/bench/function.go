package main

// functionContenders run one function, with a ResourceList on stdin and stdout.
func functionContenders(s step) []contender {
	pipe := func(check func(workload, []byte) error) func(workload, string) (trial, error) {
		return func(w workload, _ string) (trial, error) {
			return trial{
				stdin: w.resourceList(s.config),
				check: func(stdout []byte) error { return check(w, stdout) },
			}, nil
		}
	}
	applied := pipe(func(w workload, output []byte) error { return checkSteps(w, output, s) })
	return []contender{
		{"krmpipe's " + s.function, ours, []string{s.function}, applied},
		{"the catalog's " + s.function, peer, []string{"catalog-" + s.function}, applied},
		{"baseline: `framework.Execute`, doing nothing", baseline, []string{"echo-items"}, pipe(checkResources)},
	}
}

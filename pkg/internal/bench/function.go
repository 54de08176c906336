package main

// functionContenders run one mutator, with a ResourceList on stdin and stdout.
func functionContenders(s step) []contender {
	return append([]contender{ourFunction(s, s.check), catalogFunction(s)}, functionBaselines(s)...)
}

// validatorContenders run a validator that the catalog lacks, so its peers are
// the catalog's nearest mutators, if any, on the same items.
func validatorContenders(s step, nearest ...step) []contender {
	contenders := []contender{ourFunction(s, checkValidated)}
	for _, n := range nearest {
		contenders = append(contenders, catalogFunction(n))
	}
	return append(contenders, functionBaselines(s)...)
}

func ourFunction(s step, check func(workload, []byte) error) contender {
	return contender{"krmpipe's " + s.function, ours, []string{s.function}, pipe(s, check)}
}

func catalogFunction(s step) contender {
	return contender{"the catalog's " + s.function, peer, []string{"catalog-" + s.function}, pipe(s, s.check)}
}

func functionBaselines(s step) []contender {
	return []contender{
		{"baseline: `framework.Execute`, doing nothing", baseline, []string{"echo-items"}, pipe(s, checkResources)},
		{"baseline: parse only", baseline, []string{"parse-only"}, pipe(s, checkResources)},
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

package main

// A scenario is one job on one shape of workload. It becomes one table.
type scenario struct {
	name     string
	workload func(size int) workload
	// contenders start with ours, to which the others are compared.
	contenders []contender
}

// scenarios lists all that is measured.
func scenarios() []scenario {
	return []scenario{
		{"apply-setters", smallFiles, functionContenders(applySetters())},
		{"set-namespace", smallFiles, functionContenders(setNamespace())},
		{"validate-namespace", smallFiles, validatorContenders(validateNamespace(), setNamespace())},
		{"check-wait-for", annotated, validatorContenders(checkWaitFor())},
		{"check-wait-for-chain", chain, validatorContenders(checkWaitFor())},
		{"render", smallFiles, renderContenders(applySetters(), setNamespace())},
		{"fix", kustomizations, fixContenders()},
	}
}

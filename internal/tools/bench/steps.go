package main

import "fmt"

// A step is a function with its configuration, and the work that it must do.
type step struct {
	// function names bin/<function>, its image, and the peer catalog-<function>.
	function   string
	configPath string
	config     string
	changes    []change
}

// A change is text of the workload that a step replaces wherever it occurs.
// Neither side may occur in a configuration or in a function's results.
type change struct{ before, after string }

func applySetters() step {
	return step{
		function:   "apply-setters",
		configPath: "setters.yaml",
		config:     localConfigMap("setters", "  env: prod\n  replicas: \"5\"\n  tag: v2.0.0\n"),
		changes: []change{
			{"env: dev # kpt-set:", "env: prod # kpt-set:"},
			{"replicas: 1 # kpt-set:", "replicas: 5 # kpt-set:"},
			{":v1.0.0 # kpt-set:", ":v2.0.0 # kpt-set:"},
		},
	}
}

func setNamespace() step {
	return step{
		function:   "set-namespace",
		configPath: "namespace.yaml",
		config:     localConfigMap("namespace", "  namespace: \"production\"\n"),
		changes:    []change{{"namespace: staging", "namespace: production"}},
	}
}

func validateNamespace() step {
	return step{
		function: "validate-namespace",
		config:   localConfigMap("namespace", "  namespace: \"staging\"\n"),
	}
}

func validateReferences() step {
	return step{
		function: "validate-references",
		config:   localConfigMap("references", "  closed: \"false\"\n"),
	}
}

func checkWaitFor() step {
	return step{
		function: "check-wait-for",
		config:   localConfigMap("waits", "  complete: \"true\"\n"),
	}
}

func normalizePatches() step {
	return step{
		function: "normalize-patches",
		config:   localConfigMap("patches", "  reportOnly: \"false\"\n"),
	}
}

func localConfigMap(name, data string) string {
	return fmt.Sprintf(`apiVersion: v1
kind: ConfigMap
metadata:
  name: %s
  annotations:
    config.kubernetes.io/local-config: "true"
data:
%s`, name, data)
}

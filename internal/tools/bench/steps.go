package main

import "fmt"

// A step is a function with its configuration, and the work that it must do.
type step struct {
	// function names bin/<function>, its image, and the peer catalog-<function>.
	function   string
	configPath string
	config     string
	changes    []change
	additions  []addition
}

// A change is text of the workload that a step replaces wherever it occurs.
// Neither side may occur in a configuration or in a function's results.
type change struct{ before, after string }

// An addition is text that a step adds: so many times for each occurrence of each key of per.
// It may not occur in a configuration or in a function's results.
type addition struct {
	text string
	per  map[string]int
}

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

// applySettersToStyles is for mixedStyles.
func applySettersToStyles() step {
	return step{
		function: "apply-setters",
		config:   localConfigMap("setters", "  env: prod\n  replicas: \"5\"\n  tag: v2.0.0\n  zones: \"[east, west]\"\n  motd: \"Welcome.\\nMind the shelves.\\n\"\n"),
		changes: []change{
			{`env: "dev" # kpt-set:`, `env: "prod" # kpt-set:`},
			{"replicas: 1 # kpt-set:", "replicas: 5 # kpt-set:"},
			{":v1.0.0' # kpt-set:", ":v2.0.0' # kpt-set:"},
			{" Closed today.\n", " Mind the shelves.\n"},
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

func setLabels() step {
	return step{
		function:   "set-labels",
		configPath: "labels.yaml",
		config:     localConfigMap("labels", "  team: \"retail\"\n"),
		additions:  []addition{{"team: retail", map[string]int{stamp: 1, "\nkind: Deployment": 2, "\nkind: Service\n": 1}}},
	}
}

func setAnnotations() step {
	return step{
		function:  "set-annotations",
		config:    localConfigMap("annotations", "  owner: \"retail\"\n"),
		additions: []addition{{"owner: retail", map[string]int{stamp: 1, "\nkind: Deployment": 1}}},
	}
}

func setImage() step {
	return step{
		function: "set-image",
		config:   localConfigMap("image", "  name: example.com/server\n  newTag: v3.0.0\n"),
		changes:  []change{{":v1.0.0 # kpt-set:", ":v3.0.0 # kpt-set:"}},
	}
}

func searchReplace() step {
	return step{
		function: "search-replace",
		config:   localConfigMap("search", "  by-path: \"**.namespace\"\n  by-value: staging\n  put-value: production\n"),
		changes:  []change{{"namespace: staging", "namespace: production"}},
	}
}

// applyReplacements copies from a Deployment, since a function gets its configuration apart from the items.
func applyReplacements() step {
	return step{
		function:   "apply-replacements",
		configPath: "replacements.yaml",
		config: localConfig("ApplyReplacements", "replacements", `replacements:
- source: {kind: Deployment, name: app-0, fieldPath: "spec.template.spec.containers.[name=server].ports.0.containerPort"}
  targets:
  - select: {kind: Service}
    fieldPaths: ["spec.ports.[name=http].port"]
- source: {kind: Deployment, name: app-0}
  targets:
  - select: {kind: Deployment}
    fieldPaths: [spec.template.spec.serviceAccountName]
    options: {create: true}
`),
		changes:   []change{{" port: 80\n", " port: 8080\n"}},
		additions: []addition{{"serviceAccountName: app-0", map[string]int{"\nkind: Deployment": 1}}},
	}
}

func starlark() step {
	return step{
		function:   "starlark",
		configPath: "script.yaml",
		config: localConfig("StarlarkRun", "script", `source: |
  for r in ctx.resource_list["items"]:
    if r["kind"] == "Deployment":
      for container in r["spec"]["template"]["spec"]["containers"]:
        container["imagePullPolicy"] = "Always"
`),
		additions: []addition{{"imagePullPolicy: Always", map[string]int{"\nkind: Deployment": 1}}},
	}
}

func validateNamespace() step {
	return step{
		function: "validate-namespace",
		config:   localConfigMap("namespace", "  namespace: \"staging\"\n"),
	}
}

func validateSchema() step {
	return step{
		function: "validate-schema",
		config:   localConfigMap("schema", "  kubernetesVersion: \"1.34\"\n"),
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

func localConfig(kind, name, body string) string {
	return fmt.Sprintf(`apiVersion: fn.kpt.dev/v1alpha1
kind: %s
metadata:
  name: %s
  annotations:
    config.kubernetes.io/local-config: "true"
%s`, kind, name, body)
}

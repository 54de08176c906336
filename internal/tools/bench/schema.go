package main

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/krmpipe/krmpipe/pkg/kinds"
)

// schemaContenders check plain files beside kubeconform, which gets its schemas from a local folder.
func schemaContenders() []contender {
	const location = "schemas/{{.ResourceKind}}.json"
	validate := func(w workload, dir string) (trial, error) {
		schemas, custom, err := schemasOf(w)
		if err != nil {
			return trial{}, err
		}
		summary := fmt.Sprintf("Valid: %d, Invalid: 0, Errors: 0, Skipped: %d", w.count(stamp)-custom, custom)
		args := []string{"-strict", "-summary", "-ignore-missing-schemas", "-ignore-filename-pattern", "^schemas/", "-schema-location", location, "."}
		return readOnly(args, func(_ workload, output []byte) error { return checkCount(output, summary, 1) })(append(schemas, w...), dir)
	}
	return append(checkContenders(plainFiles), contender{name: "`kubeconform -strict`", role: peer, programs: []string{"kubeconform"}, prepare: validate})
}

// schemasOf returns a JSON schema for each built-in kind of a workload, and the number of its other resources.
func schemasOf(w workload) (schemas workload, custom int, err error) {
	written := map[string]bool{}
	for _, f := range w {
		for _, r := range f.resources {
			var apiVersion, kind string
			if _, err := fmt.Sscanf(r, "apiVersion: %s\nkind: %s", &apiVersion, &kind); err != nil {
				return nil, 0, fmt.Errorf("read the kind of a resource in %s: %w", f.path, err)
			}
			schema := (*kinds.Catalog)(nil).Schema(apiVersion, kind)
			if schema == nil {
				custom++
			} else if !written[kind] {
				text, err := json.Marshal(strictSchema(schema))
				if err != nil {
					return nil, 0, err
				}
				written[kind] = true
				schemas = append(schemas, file{"schemas/" + strings.ToLower(kind) + ".json", []string{string(text)}})
			}
		}
	}
	return schemas, custom, nil
}

// A jsonSchema has no descriptions, so it is quicker to read than those that kubeconform downloads.
type jsonSchema struct {
	Type       []string               `json:"type,omitempty"`
	Properties map[string]*jsonSchema `json:"properties,omitempty"`
	Items      *jsonSchema            `json:"items,omitempty"`
	// Additional is false, or the schema of a map's values.
	Additional any `json:"additionalProperties,omitempty"`
}

func strictSchema(s *kinds.Schema) *jsonSchema {
	out := &jsonSchema{Type: []string{s.Type().String(), "null"}, Properties: map[string]*jsonSchema{}}
	switch s.Type() {
	case kinds.Any:
		out.Type = nil
	case kinds.IntOrString, kinds.Quantity:
		out.Type = []string{"string", "number", "null"}
	case kinds.Array:
		out.Items = strictSchema(s.Elem())
	case kinds.Object:
		out.Additional = false
		if s.Open() {
			out.Additional = strictSchema(s.Field("any key"))
		}
		for _, name := range s.Fields() {
			out.Properties[name] = strictSchema(s.Field(name))
		}
	default:
	}
	return out
}

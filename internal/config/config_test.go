package config_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/krmpipe/krmpipe/functions"
	"github.com/krmpipe/krmpipe/internal/config"
	"github.com/krmpipe/krmpipe/internal/explain"
)

func TestSchemaHasEveryKey(t *testing.T) {
	type schema struct {
		Properties map[string]*schema
		Items      *schema
	}
	var top schema
	if err := json.Unmarshal(readDoc(t, "krmpipe.schema.json"), &top); err != nil {
		t.Fatal(err)
	}
	for s, keys := range map[*schema][]string{&top: config.Keys, top.Properties["paths"].Items: config.PathKeys} {
		got, want := slices.Sorted(maps.Keys(s.Properties)), slices.Sorted(slices.Values(keys))
		if !slices.Equal(got, want) {
			t.Errorf("the schema has %v, and the configuration %v", got, want)
		}
	}
}

func TestExampleOfTheManualIsRead(t *testing.T) {
	_, example, _ := strings.Cut(string(readDoc(t, "check.md")), "```yaml\nversion: 1\n")
	example, _, _ = strings.Cut(example, "```")
	dir := t.TempDir()
	name := filepath.Join(dir, config.Name)
	if err := os.WriteFile(name, []byte(example), 0o666); err != nil {
		t.Fatal(err)
	}
	c, faults := config.Read(name, true, nil, explain.All(functions.All()).IDs())
	if len(faults) > 0 {
		t.Fatal(faults)
	}
	want := config.Statement{Deployed: true, Together: "clusters/prod"}
	if got := c.At(filepath.Join(dir, "clusters/prod/db")); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func readDoc(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../../docs", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

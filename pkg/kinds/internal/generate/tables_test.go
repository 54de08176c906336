package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTablesAreCurrent(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	releases, err := downloadAll()
	if err != nil {
		t.Skipf("needs the modules that `go generate ./pkg/kinds` downloads: %v", err)
	}
	tables, err := generate(releases)
	if err != nil {
		t.Fatal(err)
	}
	for name := range tables {
		committed, err := os.ReadFile(filepath.Join("..", "..", "tables", name))
		if err != nil {
			t.Fatal(err)
		}
		if string(committed) != tables[name] {
			t.Errorf("tables/%s is out of date: run `go generate ./pkg/kinds`", name)
		}
	}
}

package main

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTablesAreCurrent(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	moduleDirs, err := download()
	if err != nil {
		t.Skipf("needs the modules that `go generate ./pkg/kinds` downloads: %v", err)
	}
	tables, err := generate(moduleDirs)
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"builtin.txt", "types.txt"} {
		committed, err := os.ReadFile(filepath.Join("..", "..", "tables", name))
		if err != nil {
			t.Fatal(err)
		}
		if string(committed) != tables[name] {
			t.Errorf("tables/%s is out of date: run `go generate ./pkg/kinds`", name)
		}
	}
}

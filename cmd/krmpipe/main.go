// Command krmpipe renders and checks kpt packages and kustomizations.
package main

import (
	"os"

	_ "github.com/krmpipe/krmpipe/internal/collector"
	"github.com/krmpipe/krmpipe/pkg/command"
	"github.com/krmpipe/krmpipe/pkg/function"
)

func main() {
	function.TuneCollector()
	os.Exit(command.Run(nil, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

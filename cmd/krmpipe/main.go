// Command krmpipe renders and checks kpt packages and kustomizations.
package main

import (
	"os"

	"github.com/krmpipe/krmpipe/functions"
	"github.com/krmpipe/krmpipe/internal/cli"
	"github.com/krmpipe/krmpipe/pkg/function"
)

func main() {
	function.TuneCollector()
	os.Exit(cli.Run(functions.All(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// Command krmpipe renders and checks kpt packages and kustomizations.
package main

import (
	"os"

	"github.com/krmpipe/krmpipe/pkg/command"
	"github.com/krmpipe/krmpipe/pkg/function"
)

func main() {
	function.TuneCollector()
	os.Exit(command.Run(nil, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

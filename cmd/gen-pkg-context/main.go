// Command gen-pkg-context is the function of that name, with a ResourceList on stdin and stdout.
package main

import (
	genpkgcontext "github.com/krmpipe/krmpipe/functions/gen-pkg-context"
	"github.com/krmpipe/krmpipe/pkg/function"
)

func main() { function.Main(genpkgcontext.Function) }

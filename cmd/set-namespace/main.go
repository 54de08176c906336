// Command set-namespace is the function of that name, with a ResourceList on stdin and stdout.
package main

import (
	setnamespace "github.com/krmpipe/krmpipe/functions/set-namespace"
	"github.com/krmpipe/krmpipe/pkg/function"
)

func main() { function.Main(setnamespace.Function) }

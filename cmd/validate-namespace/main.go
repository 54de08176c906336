// Command validate-namespace is the function of that name, with a ResourceList on stdin and stdout.
package main

import (
	validatenamespace "github.com/krmpipe/krmpipe/functions/validate-namespace"
	"github.com/krmpipe/krmpipe/pkg/function"
)

func main() { function.Main(validatenamespace.Function) }

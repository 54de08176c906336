// Command apply-setters is the function of that name, with a ResourceList on stdin and stdout.
package main

import (
	applysetters "github.com/krmpipe/krmpipe/functions/apply-setters"
	"github.com/krmpipe/krmpipe/pkg/function"
)

func main() { function.Main(applysetters.Function) }

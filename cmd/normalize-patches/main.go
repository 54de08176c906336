// Command normalize-patches is the function of that name, with a ResourceList on stdin and stdout.
package main

import (
	normalizepatches "github.com/krmpipe/krmpipe/functions/normalize-patches"
	"github.com/krmpipe/krmpipe/pkg/function"
)

func main() { function.Main(normalizepatches.Function) }

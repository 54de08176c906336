// Command check-wait-for is the function of that name, with a ResourceList on stdin and stdout.
package main

import (
	checkwaitfor "github.com/krmpipe/krmpipe/functions/check-wait-for"
	"github.com/krmpipe/krmpipe/pkg/function"
)

func main() { function.Main(checkwaitfor.Function) }

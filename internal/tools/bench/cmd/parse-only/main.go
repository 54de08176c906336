// Parse-only is the floor for krmpipe's functions. It parses stdin as they do,
// under the same collector settings, and echoes the bytes.
package main

import (
	"fmt"
	"io"
	"os"

	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/function"
)

func main() {
	function.TuneCollector()
	if err := run(os.Stdin, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(stdin io.Reader, stdout io.Writer) error {
	data, err := document.ReadStream("stdin", stdin)
	if err != nil {
		return err
	}
	if _, err := document.Parse("stdin", data); err != nil {
		return err
	}
	_, err = stdout.Write(data)
	return err
}

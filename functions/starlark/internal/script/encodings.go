package script

import (
	"cmp"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"strconv"

	"go.starlark.net/starlark"
	"go.starlark.net/starlarkstruct"
	yamlv2 "go.yaml.in/yaml/v2"

	"github.com/krmpipe/krmpipe/functions/starlark/internal/wire"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

func hashModule() *starlarkstruct.Module {
	digest := func(start func() hash.Hash) func(call) (starlark.Value, error) {
		return func(c call) (starlark.Value, error) {
			var text string
			err := c.unpack("data", &text)
			h := start()
			h.Write([]byte(text))
			return starlark.String(hex.EncodeToString(h.Sum(nil))), err
		}
	}
	return functions{"md5": digest(md5.New), "sha1": digest(sha1.New), "sha256": digest(sha256.New)}.module("hash")
}

func base64Module() *starlarkstruct.Module {
	encodings := map[string]*base64.Encoding{
		"standard": base64.StdEncoding, "standard_raw": base64.RawStdEncoding, "url": base64.URLEncoding, "url_raw": base64.RawURLEncoding,
	}
	with := func(convert func(*base64.Encoding, []byte) ([]byte, error)) func(call) (starlark.Value, error) {
		return func(c call) (starlark.Value, error) {
			var data, name string
			if err := c.unpack("data", &data, "encoding?", &name); err != nil {
				return nil, err
			}
			encoding := encodings[cmp.Or(name, "standard")]
			if encoding == nil {
				return nil, fmt.Errorf("%s: there is no encoding %q", c.name, name)
			}
			converted, err := convert(encoding, []byte(data))
			return starlark.String(converted), err
		}
	}
	return functions{
		"encode": with(func(e *base64.Encoding, data []byte) ([]byte, error) { return e.AppendEncode(nil, data), nil }),
		"decode": with(func(e *base64.Encoding, data []byte) ([]byte, error) { return e.AppendDecode(nil, data) }),
	}.module("base64")
}

func yamlModule() *starlarkstruct.Module {
	return functions{"loads": yamlLoads, "dumps": yamlDumps}.module("yaml")
}

// yamlLoads reads the first document. Unlike a resource, it is read as YAML 1.1 in the catalog too.
func yamlLoads(c call) (starlark.Value, error) {
	var source string
	if err := c.unpack("source", &source); err != nil {
		return nil, err
	}
	file, err := document.Parse("", []byte(source))
	if fault, ok := errors.AsType[finding.Finding](err); ok {
		return nil, fmt.Errorf("%s: line %d: %s", c.name, fault.Line, fault.Message)
	}
	if len(file.Roots) == 0 {
		return starlark.None, nil
	}
	for n := range document.Nodes(file.Roots[0]) {
		if document.TypeOf(n) == document.Boolean {
			n.Tag = "!!bool"
		}
	}
	var data wire.Buffer
	data.Node(file.Roots[0])
	return decode(wire.Value(data)), nil
}

// yamlDumps uses the catalog's library, since its text is the data of the field that gets it.
func yamlDumps(c call) (starlark.Value, error) {
	var source starlark.Value
	if err := c.unpack("source", &source); err != nil {
		return nil, err
	}
	e := encoder{budget: document.MaxBytes}
	if err := e.encode(source, 0); err != nil {
		return nil, fmt.Errorf("%s: %w", c.name, err)
	}
	text, err := yamlv2.Marshal(native(wire.Value(e.Buffer)))
	return starlark.String(text), err
}

// native returns data as the Go values that a YAML library takes.
func native(v wire.Value) any {
	switch v.Kind() {
	case wire.Null:
		return nil
	case wire.Boolean:
		return v.Body() == "true"
	case wire.Integer, wire.Float:
		if whole, err := strconv.ParseInt(v.Body(), 10, 64); err == nil {
			return whole
		}
		number, _ := strconv.ParseFloat(v.Body(), 64)
		return number
	case wire.List:
		items := []any{}
		for item := range v.Items() {
			items = append(items, native(item))
		}
		return items
	case wire.Map:
		fields := map[any]any{}
		for key, value := range v.Fields() {
			fields[native(key)] = native(value)
		}
		return fields
	}
	return v.Body()
}

package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	applysetters "github.com/krmpipe/krmpipe/functions/apply-setters"
	"github.com/krmpipe/krmpipe/internal/secrets"
	"github.com/krmpipe/krmpipe/internal/tree"
	"github.com/krmpipe/krmpipe/pkg/document"
	"github.com/krmpipe/krmpipe/pkg/finding"
)

// A listedSetter is a setter as the command prints it.
type listedSetter struct {
	Name string `json:"name"`
	// Value is nil if it is hidden, or no field shows it. A list or a map is JSON text.
	Value   *string           `json:"value"`
	Hidden  bool              `json:"hidden,omitempty"`
	Given   bool              `json:"given"`
	GivenAt *finding.Position `json:"givenAt,omitempty"`
	Fields  []listedField     `json:"fields"`
}

type listedField struct {
	finding.Position
	Resource finding.Resource `json:"resource"`
	Field    string           `json:"field"`
}

func (a *app) settersCommand() *cobra.Command {
	formats := map[string]func(io.Writer, []listedSetter) error{"text": printSetterTable, "json": printSetterJSON}
	var format string
	cmd := &cobra.Command{
		Use:   "setters [DIR]",
		Short: "List the setters of a package, with their values and fields",
		Long: `List the setters that a package and its subpackages mark or give. Nothing is run or written.

A setter that is not given shows the value that its fields have now.
The value of one that reaches a Secret is hidden.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			write := formats[format]
			if write == nil {
				return fmt.Errorf(`there is no format %q; use "text" or "json"`, format)
			}
			root, err := tree.ReadAll(orHere(args)[0])
			if err != nil {
				return err
			}
			// The list lacks what could not be read.
			for _, fault := range root.Faults() {
				if fault.Severity == finding.Error {
					fmt.Fprint(a.stderr, fault.Text())
					a.status = statusFindings
				}
			}
			return write(a.stdout, listSetters(root))
		},
	}
	cmd.Flags().StringVar(&format, "format", "text", "print as `FORMAT`: text, json")
	return cmd
}

func listSetters(root *tree.Package) []listedSetter {
	secret := secrets.Find(documentsOf([]*tree.Package{root}))
	listed := []listedSetter{}
	for _, setter := range applysetters.List(root.Resources()) {
		one := listedSetter{Name: setter.Name, Hidden: secret.HoldsSetter(setter.Name), Given: setter.Given != nil, Fields: []listedField{}}
		if one.Given {
			one.GivenAt = new(positionOf(*setter.Given))
		}
		for _, field := range setter.Fields {
			r := field.Resource
			id := finding.Resource{APIVersion: r.APIVersion(), Kind: r.Kind(), Namespace: r.Namespace(), Name: r.Name()}
			one.Fields = append(one.Fields, listedField{positionOf(field), id, r.FieldPath(field.Node)})
			one.Hidden = one.Hidden || r.File.HoldsSecret(field.Node.Line)
		}
		if value := document.Resolve(setter.Value); value != nil && !one.Hidden {
			one.Value = new(value.Value)
			if kind := document.TypeOf(value); kind == document.List || kind == document.Map {
				one.Value = new(string(document.EncodeJSON(document.Copy(value))))
			}
		}
		listed = append(listed, one)
	}
	return listed
}

func positionOf(place applysetters.Place) finding.Position {
	return place.Resource.PlaceOf(place.Node).Position
}

func printSetterJSON(w io.Writer, setters []listedSetter) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(map[string][]listedSetter{"setters": setters})
}

// printSetterTable gives each field a row of its own.
func printSetterTable(w io.Writer, setters []listedSetter) error {
	if len(setters) == 0 {
		_, err := fmt.Fprintln(w, "no setter is marked or given")
		return err
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	row := func(cells ...string) {
		for i, cell := range cells {
			cells[i] = strings.ReplaceAll(finding.Printable(cell), "\t", `\t`)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	row("SETTER", "VALUE", "GIVEN", "FIELDS")
	for _, s := range setters {
		given, fields := "no", []string{}
		if s.Given {
			given = fmt.Sprintf("%s:%d", s.GivenAt.File, s.GivenAt.Line)
		}
		for _, f := range s.Fields {
			fields = append(fields, fmt.Sprintf("%s:%d %s", f.File, f.Line, f.Field))
		}
		if len(fields) == 0 {
			fields = []string{"none"}
		}
		row(s.Name, s.shortValue(), given, fields[0])
		for _, field := range fields[1:] {
			row("", "", "", field)
		}
	}
	return table.Flush()
}

func (s listedSetter) shortValue() string {
	const longest = 60
	switch {
	case s.Hidden:
		return "(hidden)"
	case s.Value == nil:
		return "(unknown)"
	}
	value := []rune(cmp.Or(*s.Value, `""`))
	if len(value) > longest {
		value = slices.Concat(value[:longest-3], []rune("..."))
	}
	return string(value)
}

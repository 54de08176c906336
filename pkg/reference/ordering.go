package reference

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// The annotations by which cli-utils, and so kpt and Pulumi, order an apply.
const (
	DependsOnAnnotation = "config.kubernetes.io/depends-on"
	MutationAnnotation  = "config.kubernetes.io/apply-time-mutation"
)

// String spells the identity as depends-on does.
func (id ID) String() string {
	if id.Namespace == "" {
		return id.Group + "/" + id.Kind + "/" + id.Name
	}
	return id.Group + "/namespaces/" + id.Namespace + "/" + id.Kind + "/" + id.Name
}

// A Dependency is one entry of a depends-on annotation.
type Dependency struct {
	// ID is set only if the entry is Valid: it has the fields of one of the two forms.
	ID
	Valid bool
	// Text is the entry without the space around it, and Start its offset in the annotation.
	Text  string
	Start int
}

// ParseDependsOn splits an annotation into its entries. Empty text has one, which is not valid.
func ParseDependsOn(annotation string) []Dependency {
	dependencies := make([]Dependency, 0, strings.Count(annotation, ",")+1)
	at := 0
	for entry := range strings.SplitSeq(annotation, ",") {
		d := Dependency{Text: strings.TrimSpace(entry), Start: at + len(entry) - len(strings.TrimLeftFunc(entry, unicode.IsSpace))}
		switch fields := strings.Split(d.Text, "/"); {
		case len(fields) == 3:
			d.Valid, d.Group, d.Kind, d.Name = true, fields[0], fields[1], fields[2]
		case len(fields) == 5 && fields[1] == "namespaces":
			d.Valid, d.Group, d.Namespace, d.Kind, d.Name = true, fields[0], fields[2], fields[3], fields[4]
		}
		dependencies, at = append(dependencies, d), at+len(entry)+1
	}
	return dependencies
}

// A Mutation is one entry of an apply-time-mutation annotation.
type Mutation struct {
	Source                        ID
	SourcePath, TargetPath, Token string
	// NamespaceStart is the offset of the source's namespace in the annotation, or -1.
	NamespaceStart int
	// Node is the entry as it was parsed.
	Node *document.Node
}

// ParseMutations reads an annotation as cli-utils does: keys match in any case, unknown ones
// are ignored, and group beats apiVersion. The error says what the text is instead.
func ParseMutations(annotation string) ([]Mutation, error) {
	file, err := document.Parse("", []byte(annotation))
	if err != nil {
		return nil, errors.New("is not valid YAML")
	} else if len(file.Roots) == 0 {
		return nil, nil
	} else if kind := document.TypeOf(file.Roots[0]); kind != document.List && kind != document.Null {
		return nil, fmt.Errorf("is %s, not a list", kind)
	}
	text := func(m *document.Node, key string) string {
		value := document.GetFold(m, key)
		if kind := document.TypeOf(value); kind == document.List || kind == document.Map {
			err = fmt.Errorf("has %s as a %s", kind, key)
		}
		return document.Text(value)
	}
	var mutations []Mutation
	for _, entry := range document.Items(file.Roots[0]) {
		source := document.GetFold(entry, "sourceRef")
		for _, m := range []*document.Node{entry, source} {
			if kind := document.TypeOf(m); kind != document.Map && kind != document.Null {
				return nil, fmt.Errorf("has %s where an entry or its sourceRef belongs", kind)
			}
		}
		m := Mutation{SourcePath: text(entry, "sourcePath"), TargetPath: text(entry, "targetPath"), Token: text(entry, "token"), NamespaceStart: -1, Node: entry}
		m.Source.Kind, m.Source.Namespace, m.Source.Name = text(source, "kind"), text(source, "namespace"), text(source, "name")
		if version := text(source, "apiVersion"); text(source, "group") != "" {
			m.Source.Group = text(source, "group")
		} else if strings.Count(version, "/") == 1 {
			m.Source.Group = document.GroupOf(version)
		}
		if m.Source.Namespace != "" {
			start, end := file.Span(document.GetFold(source, "namespace"))
			if at := strings.Index(string(file.Source()[start:end]), m.Source.Namespace); at >= 0 {
				m.NamespaceStart = len(annotation) - len(file.Source()) + start + at
			}
		}
		mutations = append(mutations, m)
	}
	if err != nil {
		return nil, err
	}
	return mutations, nil
}

package index

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"sigs.k8s.io/yaml"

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
	// NamespaceStart is the offset of the source's namespace in the annotation, or -1 if it is not spelt out there.
	NamespaceStart int
}

// DecodeMutations reads an annotation with the decoder of cli-utils: keys match in any case,
// unknown ones are ignored, and group beats apiVersion. It leaves out where the namespaces are.
// The error says what the text is instead.
func DecodeMutations(annotation string) ([]Mutation, error) {
	var entries []struct {
		SourceRef                     struct{ Kind, APIVersion, Group, Name, Namespace string }
		SourcePath, TargetPath, Token string
	}
	// That decoder counts an alias as one value, however long it is.
	if strings.Contains(annotation, "*") {
		if err := document.CheckValue(annotation); err != nil {
			return nil, fmt.Errorf("cannot be read (%w)", err)
		}
	}
	if err := yaml.Unmarshal([]byte(annotation), &entries); err != nil {
		return nil, describeMutations(annotation)
	}
	mutations := make([]Mutation, len(entries))
	for i, entry := range entries {
		m, ref := Mutation{SourcePath: entry.SourcePath, TargetPath: entry.TargetPath, Token: entry.Token, NamespaceStart: -1}, entry.SourceRef
		m.Source.Group, m.Source.Kind, m.Source.Namespace, m.Source.Name = ref.Group, ref.Kind, ref.Namespace, ref.Name
		if ref.Group == "" && strings.Count(ref.APIVersion, "/") == 1 {
			m.Source.Group = document.GroupOf(ref.APIVersion)
		}
		mutations[i] = m
	}
	return mutations, nil
}

// describeMutations says what is wrong with text that did not decode, as the decoder's own words name Go types.
func describeMutations(annotation string) error {
	file, err := document.Parse("", []byte(annotation))
	if err != nil || len(file.Roots) == 0 {
		return errors.New("is not valid YAML")
	}
	if kind := document.TypeOf(file.Roots[0]); kind != document.List {
		return fmt.Errorf("is %s, not a list", kind)
	}
	for _, entry := range document.Items(file.Roots[0]) {
		for _, m := range []*document.Node{entry, document.GetFold(entry, "sourceRef")} {
			if kind := document.TypeOf(m); kind != document.Map && kind != document.Null {
				return fmt.Errorf("has %s where an entry or its sourceRef belongs", kind)
			}
		}
	}
	return errors.New("has a name, a path or a token that is not text")
}

// ParseMutations is [DecodeMutations] with the place of each namespace, for a caller that edits the text.
func ParseMutations(annotation string) ([]Mutation, error) {
	mutations, err := DecodeMutations(annotation)
	if len(mutations) == 0 {
		return nil, err
	}
	file, _ := document.Parse("", []byte(annotation)) // this parser is the stricter, and what it refuses has no places
	if file == nil || len(file.Roots) == 0 || len(document.Items(file.Roots[0])) != len(mutations) {
		return mutations, nil
	}
	for i, entry := range document.Items(file.Roots[0]) {
		m := &mutations[i]
		n := document.GetFold(document.GetFold(entry, "sourceRef"), "namespace")
		if m.Source.Namespace == "" || document.Text(n) != m.Source.Namespace || !strings.HasSuffix(annotation, string(file.Source())) {
			continue
		}
		// The last occurrence is the value's: an anchor or a tag before it may hold the same text.
		start, end := file.Span(n)
		if at := strings.LastIndex(string(file.Source()[start:end]), m.Source.Namespace); at >= 0 {
			m.NamespaceStart = len(annotation) - len(file.Source()) + start + at
		}
	}
	return mutations, nil
}

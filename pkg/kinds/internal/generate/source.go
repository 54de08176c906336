package main

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// An apiPackage is what the source of one API version declares.
type apiPackage struct {
	path           string
	group, version string
	types          map[string]*typeDecl
	constants      map[string]constant
}

func (p *apiPackage) apiVersion() string { return path.Join(p.group, p.version) }

type typeDecl struct {
	pkg   *apiPackage
	name  string
	expr  ast.Expr
	alias bool
	// markers are the comment lines before the declaration that start with "+".
	markers []string
	// imports maps the package names of the declaring file to their paths.
	imports map[string]string
}

func (d *typeDecl) marked(marker string) bool { return slices.Contains(d.markers, marker) }

type constant struct {
	// typ is empty unless the declaration spells it out.
	typ     string
	expr    ast.Expr
	imports map[string]string
}

// A loader parses packages on demand.
type loader struct {
	moduleDirs map[string]string
	packages   map[string]*apiPackage
}

func (l *loader) load(importPath string) (*apiPackage, error) {
	if p, ok := l.packages[importPath]; ok {
		return p, nil
	}
	p := &apiPackage{
		path: importPath, version: path.Base(importPath),
		types: map[string]*typeDecl{}, constants: map[string]constant{},
	}
	names, err := l.sourceFiles(importPath)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil {
			return nil, err
		}
		p.addFile(file)
	}
	p.group, _ = stringValue(p.constants["GroupName"].expr)
	l.packages[importPath] = p
	return p, nil
}

// sourceFiles lists a package's files, without the generated ones, which are large and declare no API.
func (l *loader) sourceFiles(importPath string) ([]string, error) {
	for module, dir := range l.moduleDirs {
		if inner, ok := strings.CutPrefix(importPath, module+"/"); ok {
			names, err := filepath.Glob(filepath.Join(dir, inner, "*.go"))
			return slices.DeleteFunc(names, func(name string) bool {
				return strings.Contains(filepath.Base(name), "generated") || strings.HasSuffix(name, "_test.go")
			}), err
		}
	}
	return nil, fmt.Errorf("package %s is in none of the modules", importPath)
}

func (p *apiPackage) addFile(file *ast.File) {
	imports := map[string]string{}
	for _, spec := range file.Imports {
		importPath, _ := stringValue(spec.Path)
		name := path.Base(importPath)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		imports[name] = importPath
	}
	previous := file.Name.End()
	for _, decl := range file.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok {
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					name := spec.Name.Name
					p.types[name] = &typeDecl{p, name, spec.Type, spec.Assign.IsValid(), markersBetween(file, previous, spec.Pos()), imports}
				case *ast.ValueSpec:
					if decl.Tok == token.CONST {
						p.addConstant(spec, imports)
					}
				}
				previous = spec.End()
			}
		}
		previous = decl.End()
	}
}

// markersBetween looks past the doc comment, since markers often stand in a block above it.
func markersBetween(file *ast.File, from, to token.Pos) []string {
	var markers []string
	for _, group := range file.Comments {
		if group.Pos() < from || group.Pos() > to {
			continue
		}
		for _, comment := range group.List {
			if text := strings.TrimSpace(strings.TrimPrefix(comment.Text, "//")); strings.HasPrefix(text, "+") {
				markers = append(markers, text)
			}
		}
	}
	return markers
}

// addConstant reads `Name = value`, `Name T = value` and `Name = T(value)`.
func (p *apiPackage) addConstant(spec *ast.ValueSpec, imports map[string]string) {
	if len(spec.Values) != 1 {
		return
	}
	typ, c := spec.Type, constant{expr: spec.Values[0], imports: imports}
	if call, ok := c.expr.(*ast.CallExpr); ok && len(call.Args) == 1 {
		typ, c.expr = call.Fun, call.Args[0]
	}
	if ident, ok := typ.(*ast.Ident); ok {
		c.typ = ident.Name
	}
	p.constants[spec.Names[0].Name] = c
}

// evaluate returns the value of a string constant, which may be that of another constant.
func (l *loader) evaluate(p *apiPackage, name string) (string, error) {
	c := p.constants[name]
	if value, ok := stringValue(c.expr); ok {
		return value, nil
	}
	switch expr := c.expr.(type) {
	case *ast.Ident:
		return l.evaluate(p, expr.Name)
	case *ast.SelectorExpr:
		other, err := l.load(c.imports[types.ExprString(expr.X)])
		if err != nil {
			return "", err
		}
		return l.evaluate(other, expr.Sel.Name)
	}
	return "", fmt.Errorf("cannot read the constant %s.%s", p.path, name)
}

func stringValue(expr ast.Expr) (value string, ok bool) {
	literal, ok := expr.(*ast.BasicLit)
	if !ok || literal == nil || literal.Kind != token.STRING {
		return "", false
	}
	value, err := strconv.Unquote(literal.Value)
	return value, err == nil
}

package builtin

import (
	"slices"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/ext"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/krmpipe/krmpipe/pkg/finding"
	"github.com/krmpipe/krmpipe/pkg/function"
)

// This file judges the CEL expressions of webhooks, admission policies and device selectors. Their
// variables have no types here, so an expression that passes may still fail the server's type check.

var (
	admissionEnvironment = environmentWith("object", "oldObject", "request", "namespaceObject", "authorizer", "params", "variables")
	deviceEnvironment    = environmentWith("device")

	// knownFields lists the fields of the variables whose top level is fixed.
	knownFields = map[string][]string{
		"request": strings.Fields(`uid kind resource subResource requestKind requestResource requestSubResource name namespace
			operation userInfo dryRun options`),
		"device": strings.Fields("driver attributes capacity allowMultipleAllocations"),
	}
)

// environmentWith makes the server's environment, with the libraries of every release.
func environmentWith(variables ...string) func() *cel.Env {
	return sync.OnceValue(func() *cel.Env {
		options := []cel.EnvOption{ext.Bindings()}
		for _, name := range variables {
			options = append(options, cel.Variable(name, cel.DynType))
		}
		env, err := environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()).StoredExpressionsEnv().Extend(options...)
		if err != nil {
			panic(err) // the options are fixed
		}
		return env
	})
}

// A scope is what an expression may name.
type scope struct {
	environment func() *cel.Env
	hasParams   bool
	// variables are those that a policy declares before the expression.
	variables []string
}

// An expressionKey shares a compilation among the copies of a policy.
type expressionKey struct {
	environment *cel.Env
	text        string
}

type compilation struct {
	ast    *cel.Ast
	issues *cel.Issues
}

// expression checks one that must give a type, or any if that is nil.
func (s scope) expression(want *cel.Type) check {
	return func(v value) {
		key := expressionKey{s.environment(), v.text()}
		result := function.Remember(v.o.Pass.Known.Memo, key, func() (c compilation) {
			c.ast, c.issues = key.environment.Compile(key.text)
			return c
		})
		compiled, issues := result.ast, result.issues
		if issues.Err() != nil {
			reason := issues.Errors()[0].Message
			if v.o.Hidden(v.node) {
				reason = "it does not"
			}
			v.invalid("compile as CEL: %s", strings.TrimSuffix(reason, " (in container '')"))
			return
		}
		if got := compiled.OutputType(); want != nil && !got.IsExactType(want) && !got.IsExactType(cel.DynType) {
			v.invalid("give a %s, and gives a %s", want, got)
		}
		ast.PreOrderVisit(compiled.NativeRep().Expr(), ast.NewExprVisitor(func(e ast.Expr) { s.checkName(v, e) }))
	}
}

func (s scope) checkName(v value, e ast.Expr) {
	if e.Kind() == ast.IdentKind && e.AsIdent() == "params" && !s.hasParams {
		v.invalid("not use params, since there is no paramKind")
	}
	if e.Kind() != ast.SelectKind || e.AsSelect().Operand().Kind() != ast.IdentKind {
		return
	}
	variable, name := e.AsSelect().Operand().AsIdent(), e.AsSelect().FieldName()
	fields, isFixed := knownFields[variable]
	if variable == "variables" {
		fields, isFixed = s.variables, true
	}
	if !isFixed || slices.Contains(fields, name) {
		return
	}
	if near := finding.Nearest(name, fields); near != "" {
		v.invalid("not use %s.%s, which is not declared; did you mean %q?", variable, name, near)
	}
	v.invalid("not use %s.%s, which is not declared before it", variable, name)
}

func webhookExpressions(webhook value) {
	at("matchConditions[].expression", scope{environment: admissionEnvironment}.expression(cel.BoolType))(webhook)
}

func deviceExpression(v value) { scope{environment: deviceEnvironment}.expression(cel.BoolType)(v) }

// policyExpressions leaves out a policy's mutations, which name types that only the cluster has.
func policyExpressions(spec value) {
	if !spec.declares([]string{"variables"}) {
		return
	}
	s := scope{environment: admissionEnvironment, hasParams: spec.key("paramKind").present() || !spec.settled("paramKind")}
	at("matchConditions[].expression", s.expression(cel.BoolType))(spec)
	for variable := range spec.each("variables[]") {
		if spec.schema.Field("mutations") == nil {
			at("expression", s.expression(nil))(variable)
		}
		s.variables = append(s.variables, variable.key("name").text())
	}
	at("validations[].expression", s.expression(cel.BoolType))(spec)
	at("validations[].messageExpression", s.expression(cel.StringType))(spec)
	at("auditAnnotations[].valueExpression", s.expression(nil))(spec)
}

package pipeline

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/ext"
	"k8s.io/apiserver/pkg/cel/library"

	"github.com/krmpipe/krmpipe/pkg/document"
)

// conditionCostLimit is kpt's bound on the work of one `when`.
const conditionCostLimit = 1_000_000

// conditionLanguage has the variable and the libraries that kpt gives to `when`.
var conditionLanguage = sync.OnceValues(func() (*cel.Env, error) {
	return cel.NewEnv(
		cel.Variable("resources", cel.ListType(cel.DynType)),
		cel.CrossTypeNumericComparisons(true), cel.DefaultUTCTimeZone(true), cel.HomogeneousAggregateLiterals(), cel.OptionalTypes(),
		ext.Lists(ext.ListsVersion(3)), ext.Sets(), ext.Strings(ext.StringsVersion(2)), ext.TwoVarComprehensions(),
		library.CIDR(), library.IP(), library.Quantity(), library.SemverLib(),
	)
})

// compileCondition compiles the text of a step's `when`.
func compileCondition(text string) (cel.Program, error) {
	language, err := conditionLanguage()
	if err != nil {
		return nil, err
	}
	ast, issues := language.Compile(text)
	if issues.Err() != nil {
		return nil, errors.New(issues.Errors()[0].Message)
	}
	if !ast.OutputType().IsExactType(cel.BoolType) {
		return nil, fmt.Errorf("it gives %s, and must give true or false", ast.OutputType())
	}
	return language.Program(ast, cel.CostLimit(conditionCostLimit), cel.InterruptCheckFrequency(100))
}

// wanted reports whether the step has no condition, or one that holds for the resources that it selects.
func (s *Step) wanted(ctx context.Context, selected []*document.Resource) (bool, error) {
	if s.condition == nil {
		return true, nil
	}
	resources := make([]any, len(selected))
	for i, r := range selected {
		// As in kpt, a condition may read these of any resource.
		fields := map[string]any{"apiVersion": "", "kind": "", "metadata": map[string]any{}}
		for key, value := range document.Fields(r.Root) {
			fields[key.Value] = document.Data(value)
		}
		resources[i] = fields
	}
	result, _, err := s.condition.ContextEval(ctx, map[string]any{"resources": resources})
	if err != nil {
		return false, err
	}
	return result.Value() == true, nil
}

package pass

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/transforms/prove"
)

// A list is code that fails when it is empty.
type list []*ir.Stmt

func (l list) Program() Program { return Sequential(l, prove.Terms{}) }
func (l list) Failed() bool     { return len(l) == 0 }

func let(value *ir.Expr) func(list) list {
	return func(l list) list {
		return append(slices.Clip(l), &ir.Stmt{Do: ir.Let, Var: ir.NewVar("v", value.Type), Args: []*ir.Expr{value}})
	}
}

func TestRunShowsEachPassThatRuns(t *testing.T) {
	var seen []string
	Run("variant", list{}, []Pass[list]{
		{Name: "first", Run: let(ir.Long(1))},
		{Name: "skipped", If: func(l list) bool { return len(l) > 1 }, Run: let(ir.Long(2))},
		{Name: "second", Run: let(ir.Long(3))},
		{Name: "refusing", Run: func(list) list { return nil }},
		{Name: "unreached", Run: let(ir.Long(4))},
	}, func(s Stage) { seen = append(seen, s.Variant+"/"+s.Pass+"\n"+ir.Format(s.Steps[0].Body)) })
	assert.Equal(t, []string{"variant/first\nv := 1\n", "variant/second\nv := 1\nv_2 := 3\n"}, seen)
}

func TestRunNamesThePassThatBreaksTheCode(t *testing.T) {
	defer func() { assert.Contains(t, fmt.Sprint(recover()), "after pass broken: variable stray out of scope") }()
	Run("variant", list{}, []Pass[list]{{Name: "broken", Run: let(ir.NewVar("stray", ir.Scalar(ir.I64)).Ref())}}, nil)
}

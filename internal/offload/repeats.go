package offload

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// checksRestOn returns the plan's ChecksRestOn: it follows each check back to what decides it, and returns nil if that is data.
func (a *assembler) checksRestOn() []int {
	const mostRounds = 8
	if len(a.Plan.Checks) == 0 || a.Plan.Header == nil || len(a.Plan.Values.Classes) > 0 {
		return nil
	}
	s := slice{needed: map[*ir.Var]bool{}, blocks: map[*ir.Label]bool{}}
	for round := 0; round == 0 || s.grew; round++ {
		if s.grew = false; round == mostRounds {
			return nil
		}
		s.list(a.f.Body)
	}
	params := []int{}
	for v := range s.needed {
		if i := slices.IndexFunc(a.params, func(p *ir.Param) bool { return p.Var == v }); i >= 0 {
			params = append(params, i)
		} else if v.Input && v != a.f.First && v != a.f.Count && v != a.f.HeaderOnly {
			return nil
		}
	}
	if s.data {
		return nil
	}
	slices.Sort(params)
	return params
}

// A slice is the part of a loop that decides its checks.
type slice struct {
	needed map[*ir.Var]bool
	blocks map[*ir.Label]bool // those with a part of it inside, so that their exits matter
	data   bool               // it loads memory that a program may change
	grew   bool
}

// list reports whether any of the statements belongs to the slice.
func (s *slice) list(list []*ir.Stmt) (matters bool) {
	for _, stmt := range slices.Backward(list) {
		body, otherwise := s.list(stmt.Body), s.list(stmt.Else)
		switch {
		case stmt.Do == ir.Block && body && !s.blocks[stmt.Label]:
			s.blocks[stmt.Label], s.grew = true, true
		case !body && !otherwise && stmt.Do != ir.Check && !s.needed[stmt.Var] && (stmt.Do != ir.Exit || !s.blocks[stmt.Label]):
			continue
		case stmt.IsAccess():
			m := stmt.Mem
			s.data = s.data || m == nil || m.Operand == nil || !m.Operand.Table && m.Operand.Kind != plan.Constant
		}
		matters = true
		stmt.Exprs(func(e *ir.Expr) {
			e.Visit(func(e *ir.Expr) {
				if e.Op == ir.Ref && !s.needed[e.Var] {
					s.needed[e.Var], s.grew = true, true
				}
			})
		})
	}
	return matters
}

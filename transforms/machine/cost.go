package machine

import "github.com/nugo-gpu/nugo/internal/ir"

// The costs in this file are rough issue slots on a CPU. They only have to rank ways of running the same code.

// ExprCost is the cost of an expression for a pass, which must not depend on the machine.
func ExprCost(e *ir.Expr) float64 { return CPU.ExprCost(e) }

// ListCost is ExprCost for a list.
func ListCost(list []*ir.Stmt) float64 { return CPU.ListCost(list) }

func (m Machine) registers(t ir.Type) float64 {
	size := t.Size()
	if t.Kind == ir.Bool {
		size = 4
	}
	return max(1, float64(int64(t.Lanes)*size)/float64(m.VectorBytes))
}

// ExprCost estimates an expression.
func (m Machine) ExprCost(e *ir.Expr) float64 {
	var cost float64
	for _, a := range e.Args {
		cost += m.ExprCost(a)
	}
	if len(e.Args) == 0 || e.Op == ir.Exact || e.Op == ir.Bitcast {
		return cost
	}
	t, lanes := e.Args[len(e.Args)-1].Type, float64(max(e.Type.Lanes, 1))
	n := max(m.registers(t), m.registers(e.Type))
	_, byConstant := e.Args[len(e.Args)-1].Int()
	switch {
	case e.IsApproximate():
		return cost + 30*n
	case e.Type.IsInt() && (e.Op == ir.Div || e.Op == ir.Rem):
		if !byConstant {
			return cost + 14*lanes
		} else if t.IsWide() {
			return cost + 3*lanes
		}
		return cost + 4*n
	case e.Op == ir.Div || e.Op == ir.Call && e.Name == "Sqrt":
		return cost + 8*n
	case t.Lanes == 0 && e.Type == ir.Scalar(ir.I64) && e.Op <= ir.Mul:
		return cost + 0.25 // mostly addresses, which the driver turns into increments
	case t.Lanes == 0:
		return cost + 1
	case e.Op == ir.MulHigh, e.Op == ir.PopCount, e.Op == ir.LeadingZeros, e.Op == ir.Convert && t.IsFloat() != e.Type.IsFloat() && (t.IsWide() || e.Type.IsWide()):
		return cost + 2*lanes
	case e.Op == ir.Mul && t.IsWide():
		return cost + 6*n
	}
	return cost + n
}

// unknownTrips is what a loop is taken to run when nothing says.
const unknownTrips = 64

// Weight returns how often a loop is taken to run.
func Weight(loop *ir.Stmt) float64 {
	if trips, ok := loop.Trips(); ok {
		return float64(trips)
	}
	return unknownTrips
}

// ListCost estimates a list, with all turns of its loops.
func (m Machine) ListCost(list []*ir.Stmt) (cost float64) {
	for _, s := range list {
		inner := m.ListCost(s.Body) + m.ListCost(s.Else)
		if s.IsLoop() {
			inner *= Weight(s)
		} else if s.Do == ir.If && !usually(s.Args[0]) {
			inner /= 2
		}
		cost += inner + m.StmtCost(s)
	}
	return cost
}

// usually reports whether a condition is likelier to hold than not: that some lane is on, or that two integers differ.
func usually(cond *ir.Expr) bool {
	return cond.Op == ir.Ne && cond.Args[0].Type.IsInt() || cond.Has(func(e *ir.Expr) bool { return e.Op == ir.AnyLane })
}

// StmtCost estimates a statement without those in it.
func (m Machine) StmtCost(s *ir.Stmt) (cost float64) {
	if s.Rare {
		return 0
	}
	if s.Do == ir.Check {
		return m.ExprCost(s.Args[0]) / 2
	}
	s.Exprs(func(e *ir.Expr) { cost += m.ExprCost(e) })
	switch {
	case s.Do == ir.If:
		return cost + 2
	case s.Do == ir.Reduce:
		return cost + 2*m.registers(s.Args[0].Type)
	case !s.IsAccess():
		return cost
	}
	t := s.Moved()
	each := float64(t.Lanes)
	switch {
	case s.Do == ir.Store && len(s.Args) > 2:
		return cost + 3*m.registers(t)*float64(len(s.Args)-1)
	case s.Do > ir.Store:
		return cost + 3*m.registers(t)
	case s.Args[0].Op == ir.Ramp:
		if cost += 1.5 * each; s.Do == ir.Store {
			cost += each
		}
	case s.Args[0].Type.Lanes > 0:
		cost += 2.5 * each
	default:
		cost, each = cost+m.registers(t), each/2
	}
	if s.Mask != nil {
		cost += 2 * each
	}
	return cost
}

package lower

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// The passes in this file come last, and tell an OpenCL driver how to carry out finished code.

// Claim has the work-items of a CPU share out a kernel's tiles, whatever the grid.
//
//	B(globalid)  =>  for tile in 0..tiles claimed { B(tile) }
func Claim(list []*ir.Stmt, tiles *ir.Expr) []*ir.Stmt {
	tile := ir.NewVar("tile", ir.Scalar(ir.I64))
	body := ir.RewriteExprs(list, func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.GlobalID {
			return tile.Ref()
		}
		return e
	})
	return []*ir.Stmt{{Do: ir.For, Manner: ir.Claimed, Var: tile, Args: []*ir.Expr{ir.Long(0), tiles}, Body: body}}
}

// DeferFaults has a CPU's work-item only note a fault until it ends. The code that
// reports one, or a call to that, would take registers from the loop around it.
//
//	fault i, x, y  =>  fault i, x, y deferred
func DeferFaults(list []*ir.Stmt) []*ir.Stmt {
	return mark(list, func(s *ir.Stmt) bool { return s.Do == ir.Fault }, func(s *ir.Stmt) { s.Manner = ir.Deferred })
}

// RareFaults says that the branches that report faults are seldom taken.
//
//	if c { fault }  =>  if c rarely { fault }
func RareFaults(list []*ir.Stmt) []*ir.Stmt {
	return mark(list, func(s *ir.Stmt) bool { return s.Do == ir.If && len(s.Body) > 0 && s.Body[0].Do == ir.Fault },
		func(s *ir.Stmt) { s.Rare = true })
}

// KeepOrder marks the loops that may take a float from one iteration to the next.
// Intel's CPU runtime otherwise vectorises them, and adds in another order.
//
//	for k { s += a[k] }  =>  for k in order { s += a[k] }
func KeepOrder(list []*ir.Stmt) []*ir.Stmt {
	isFloat := func(t ir.Type) bool { return t.IsFloat() && t.Lanes == 0 }
	return mark(list, func(loop *ir.Stmt) bool {
		if !loop.IsLoop() || loop.Manner != ir.Plain {
			return false
		}
		written := ir.Written(loop.Body)
		return slices.ContainsFunc(ir.Carried(loop.Body), func(v *ir.Var) bool { return isFloat(v.Type) }) ||
			ir.Contains(loop.Body, func(s *ir.Stmt) bool { return s.Do == ir.Load && isFloat(s.Var.Type) && written[s.Mem] })
	}, func(s *ir.Stmt) { s.Manner = ir.InOrder })
}

// ownFunctions are those that CPU drivers compute more exactly than OpenCL asks and several times slower, or through a call.
var ownFunctions = []string{"Exp", "Log", "Erf", "Tanh", "Sin", "Cos", "Pow", "InverseSqrt", "Abs", "Floor", "Ceil", "Trunc", "RoundToEven"}

// OwnMath has a CPU use nugo's functions in place of the driver's.
//
//	Exp(x)  =>  nu.Exp(x)
func OwnMath(list []*ir.Stmt) []*ir.Stmt {
	return ir.RewriteExprs(list, func(e *ir.Expr) *ir.Expr {
		if e.Op == ir.Call && slices.Contains(ownFunctions, e.Name) {
			return ir.Math(ir.OwnMath+e.Name, e.Args...)
		}
		return e
	})
}

// mark applies set to a copy of each statement for which want holds.
func mark(list []*ir.Stmt, want func(*ir.Stmt) bool, set func(*ir.Stmt)) []*ir.Stmt {
	return ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		if want(s) {
			s = s.Copy()
			set(s)
		}
		b.Add(s)
	})
}

package lift

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// Only Go can make memory that outlives the loop. If every iteration makes its row of a captured slice,
// the launch makes them all beforehand, and the make merely fetches that row.

// findRows looks among the body's own statements for rows[i] = make(...), or row := make(...) and then rows[i] = row.
func (l *lifter) findRows(index *types.Var) {
	made := map[types.Object]*ast.CallExpr{}
	makes := func(e ast.Expr) *ast.CallExpr {
		if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && l.builtinName(call) == "make" {
			return call
		}
		id, _ := ast.Unparen(e).(*ast.Ident)
		return made[l.info().Uses[id]]
	}
	body := bodyOf(l.loopStmt).List
	for n, s := range body {
		a, ok := s.(*ast.AssignStmt)
		if !ok || len(a.Lhs) != 1 || makes(a.Rhs[0]) == nil {
			continue
		}
		if v := l.defined(a.Lhs[0]); v != nil && l.pkg.Facts().Fixed(v) {
			made[v] = makes(a.Rhs[0])
		}
		row, _ := a.Lhs[0].(*ast.IndexExpr)
		if row == nil || !l.isPath(row.X) || shapeOf(l.typeOf(row.X)) != sliceShape || shapeOf(l.typeOf(row)) != sliceShape || l.rows[makes(a.Rhs[0])] != nil {
			continue
		}
		if l.variableNamed(row.Index) == index && l.isOuter(row.X) && !l.mayPreempt(body[:n], row.X) && keepsTo(body[n:], row) {
			l.rows[makes(a.Rhs[0])], l.done[a] = row, true
		}
	}
}

// isOuter reports whether a path starts at a variable from outside the loop.
func (l *lifter) isOuter(path ast.Expr) bool {
	for n := range ast.Preorder(path) {
		if id, ok := n.(*ast.Ident); ok {
			return !source.Within(l.info().Uses[id].Pos(), l.loopStmt)
		}
	}
	return false
}

// keepsTo reports whether some statements name no other row. In Go a later one would still be the old one.
func keepsTo(list []ast.Stmt, row *ast.IndexExpr) bool {
	for _, s := range list {
		for n := range ast.Preorder(s) {
			if other, ok := n.(*ast.IndexExpr); ok && alike(other.X, row.X) && !alike(other.Index, row.Index) {
				return false
			}
		}
	}
	return true
}

// mayPreempt reports whether some statements may end the iteration, or look at an old row.
func (l *lifter) mayPreempt(list []ast.Stmt, rows ast.Expr) (found bool) {
	for _, s := range list {
		ast.PreorderStack(s, nil, func(n ast.Node, stack []ast.Node) bool {
			switch n := n.(type) {
			case *ast.BranchStmt:
				inLoop := slices.ContainsFunc(stack, func(n ast.Node) bool {
					_, isFor := n.(*ast.ForStmt)
					_, isRange := n.(*ast.RangeStmt)
					return isFor || isRange
				})
				found = found || n.Label != nil || !inLoop && n.Tok != token.FALLTHROUGH
			case *ast.ReturnStmt, *ast.LabeledStmt: // a goto could run the make again
				found = true
			case *ast.CallExpr:
				return l.builtinName(n) != "len" || !alike(n.Args[0], rows)
			case *ast.Ident, *ast.SelectorExpr:
				found = found || alike(n.(ast.Expr), rows)
			}
			return true
		})
	}
	return found
}

// madeRow returns the iteration's row, and has the launch make it.
func (l *lifter) madeRow(row *ast.IndexExpr, length, capacity *ir.Expr, site *ir.Site) value {
	rows := l.place(row.X)
	if rows.host == nil || rows.host.raw() {
		l.failAt(site, "only the rows of a captured slice can be made in the loop", "make them before it")
	}
	defs := map[*ir.Var]*ir.Expr{}
	ir.Walk(l.List, func(s *ir.Stmt) {
		if s.Do == ir.Let {
			defs[s.Var] = s.Args[0]
		}
	})
	lengths, ok := l.polynomial(length, defs)
	capacities, alsoOK := l.polynomial(capacity, defs)
	if !ok || !alsoOK {
		l.failAt(site, "the rows of "+rows.host.name+" are made before the launch, so their size must be a sum of products of the index and captured integers",
			"compute it before the loop, or make the rows there")
	}
	l.Values.Made = append(l.Values.Made, plan.Made{Name: rows.host.name, Path: rows.host.Path, Len: lengths, Cap: capacities})
	l.Notes = append(l.Notes, rows.host.name+": its rows are made before the launch")
	at, first := l.load(rows).element(l.counter.Ref(), site), len(l.uses)
	v := l.load(at)
	l.fetched[row] = fetch{l.memOf(at.tag), first, len(l.uses)}
	// With the sizes in place of what was loaded, indices can be proved in range, and a loop that changes them is refused.
	v.parts[2], v.parts[3], v.parts[4] = length, capacity, ir.Truth(false)
	return v
}

// A fetch is the uses, from first to before end, by which an iteration gets its new row from a table.
type fetch struct {
	table      *ir.Mem
	first, end int
}

// assignRow lifts rows[i] = ..., which the launch has done. So nothing before it may have looked at the old row.
func (l *lifter) assignRow(s *ast.AssignStmt) {
	l.eval(s.Rhs[0])
	row := s.Lhs[0].(*ast.IndexExpr)
	f, fetched := l.fetched[row]
	ir.Walk(l.List, func(load *ir.Stmt) {
		if !fetched || load.Do != ir.Load || f.first <= load.ID && load.ID < f.end {
			return
		}
		if m, t := l.memOf(load.Tag), l.uses[load.ID].t; (m == f.table || m == nil) && sameType(t.Underlying(), l.typeOf(row).Underlying()) {
			l.failAt(load.Site, "this may read a row of "+types.ExprString(row.X)+" that the loop then replaces, and all new rows are made before the launch",
				"make the new rows in a second slice")
		}
	})
}

// polynomial returns e as a sum of products of the iteration's number and params.
func (l *lifter) polynomial(e *ir.Expr, defs map[*ir.Var]*ir.Expr) (terms []plan.Term, ok bool) {
	if c, ok := e.Int(); ok {
		return []plan.Term{{Factor: c}}, true
	} else if e.Var == l.counter {
		return []plan.Term{{Factor: 1, Power: 1}}, true
	} else if def := defs[e.Var]; def != nil {
		return l.polynomial(def, defs)
	}
	input := e
	if e.Op == ir.Convert { // the runtime widens a param in the same way
		input = e.Args[0]
	}
	if i := slices.IndexFunc(l.Func.Params, func(p *ir.Param) bool { return p.Var == input.Var }); i >= 0 && input.Type.IsInt() {
		l.watched[input.Var] = l.Func.Site
		return []plan.Term{{Factor: 1, Params: []plan.Param{l.Func.Params[i].Param}}}, e.Type.IsWide() && l.reduced[l.Func.Params[i]] == nil
	}
	if e.Op != ir.Add && e.Op != ir.Sub && e.Op != ir.Mul || !e.Type.IsWide() {
		return nil, false
	}
	x, okX := l.polynomial(e.Args[0], defs)
	y, okY := l.polynomial(e.Args[1], defs)
	if e.Op != ir.Mul {
		terms, x = x, []plan.Term{{Factor: map[ir.Op]int64{ir.Add: 1, ir.Sub: -1}[e.Op]}}
	}
	const most = 64
	if !okX || !okY || len(x)*len(y) > most {
		return nil, false
	}
	for _, a := range x {
		for _, b := range y {
			terms = append(terms, plan.Term{Factor: a.Factor * b.Factor, Params: slices.Concat(a.Params, b.Params), Power: a.Power + b.Power})
		}
	}
	return terms, len(terms) <= most
}

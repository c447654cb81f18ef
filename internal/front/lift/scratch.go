package lift

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/nugo-gpu/nugo/internal/front/source"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A buffer that is made before the loop to save allocations, and that nothing else uses, belongs to each iteration in turn.
// So each gets one of its own. It must be filled from the front before it is read: a check sees to that.

// A buffer is an iteration's copy of one.
type buffer struct {
	mem    *ir.Mem
	filled *ir.Var // bytes
}

// disposables returns the local variables that the marked loop names, and nothing else does but for their length.
func (l *lifter) disposables() (list []*types.Var, mentions map[*types.Var][][]ast.Node) {
	mentions = map[*types.Var][][]ast.Node{}
	elsewhere := map[*types.Var]bool{}
	ast.PreorderStack(l.pkg.Declaration(l.loopStmt), nil, func(n ast.Node, stack []ast.Node) bool {
		id, _ := n.(*ast.Ident)
		v, _ := l.pkg.Info.Uses[id].(*types.Var)
		if v == nil || v.Kind() != types.LocalVar || source.Within(v.Pos(), l.loopStmt) {
			return true
		}
		call, _ := stack[len(stack)-1].(*ast.CallExpr)
		if source.Within(id.Pos(), bodyOf(l.loopStmt)) {
			if mentions[v] = append(mentions[v], slices.Clone(stack)); len(mentions[v]) == 1 {
				list = append(list, v)
			}
		} else if l.isRemade(id, stack) {
			return true
		} else if call == nil || l.builtinName(call) != "len" || l.isResliced(v) {
			elsewhere[v] = true
		}
		return true
	})
	return slices.DeleteFunc(list, func(v *types.Var) bool {
		init, declared := l.pkg.Facts().Init[v]
		call, _ := init.(*ast.CallExpr)
		_, isLiteral := init.(*ast.CompositeLit)
		fresh := declared && (init == nil || isLiteral || call != nil && l.builtinName(call) == "make")
		return elsewhere[v] || !fresh || shapeOf(v.Type()) != arrayShape && shapeOf(v.Type()) != sliceShape
	}), mentions
}

// isRemade reports whether id is the v of a statement v = make(...) outside the marked loop.
func (l *lifter) isRemade(id *ast.Ident, stack []ast.Node) bool {
	a, _ := stack[len(stack)-1].(*ast.AssignStmt)
	if a == nil || len(a.Lhs) != len(a.Rhs) || !slices.Contains(a.Lhs, ast.Expr(id)) || source.Within(id.Pos(), l.loopStmt) {
		return false
	}
	if slices.ContainsFunc(stack, func(n ast.Node) bool { // the loop might call it
		_, isLiteral := n.(*ast.FuncLit)
		return isLiteral && !source.Within(l.loopStmt.Pos(), n)
	}) {
		return false
	}
	call, _ := a.Rhs[slices.Index(a.Lhs, ast.Expr(id))].(*ast.CallExpr)
	return call != nil && l.builtinName(call) == "make"
}

func isMade(e ast.Expr) bool {
	_, isCall := e.(*ast.CallExpr)
	return isCall
}

// isResliced reports whether v is a slice that may be assigned.
func (l *lifter) isResliced(v *types.Var) bool {
	return shapeOf(v.Type()) == sliceShape && (len(l.pkg.Facts().Writes[v]) > 0 || l.pkg.Facts().Addressed[v])
}

// ownBuffers gives the iteration its buffers. It returns what must follow the iteration.
func (l *lifter) ownBuffers() (after []func()) {
	list, mentions := l.disposables()
	var loans []loan
	for _, v := range list {
		if _, own := l.frame.find(v); own { // the header assigns it
			continue
		} else if l.findEmptying(v, mentions[v]) {
			empty := slice(l.concrete(v.Type()), l.allocate(v.Name(), types.NewArray(byteType, 0)), ir.Long(0), ir.Long(0))
			l.declare(v, &empty)
			l.emptied, l.Notes = true, append(l.Notes, v.Name()+": each iteration has its own")
			continue
		} else if l.isResliced(v) && (!l.pkg.Facts().Addressed[v] || !isMade(l.pkg.Facts().Init[v])) {
			continue
		}
		if l.disposable = append(l.disposable, v); !l.scratch[v] && !l.isResliced(v) {
			continue
		}
		p := l.lookup(nil, v)
		if shapeOf(p.t) == arrayShape {
			l.frame.vars[v] = l.reserveBuffer(v.Name(), p.t, nil)
			if l.outlivesLoop(v) {
				loans = append(loans, l.lend(p, l.frame.vars[v]))
			}
			continue
		}
		length, capacity := l.param(p.host, plan.Len, ir.I64).Var.Ref(), l.param(p.host, plan.Cap, ir.I64).Var.Ref()
		own := l.reserveBuffer(v.Name(), p.t, capacity)
		if l.outlivesLoop(v) {
			loans = append(loans, l.lend(p, own))
		}
		first := slice(p.t, own, length, capacity)
		first.parts[4] = l.param(p.host, plan.IsNil, ir.Bool).Var.Ref()
		if l.declare(v, &first); l.isResliced(v) {
			after = append(after, func() { l.requireAsBefore(v, first) })
		}
	}
	for _, b := range append(loans, l.borrow()...) {
		after = append(after, func() { l.handBack(b) })
	}
	return after
}

// outlivesLoop reports whether the marked loop may run again before v is declared anew, and so find what it has left there.
func (l *lifter) outlivesLoop(v *types.Var) (may bool) {
	ast.Inspect(l.pkg.Declaration(l.loopStmt), func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ForStmt, *ast.RangeStmt:
			body := bodyOf(n.(ast.Stmt))
			may = may || source.Within(l.loopStmt.Pos(), body) && !source.Within(v.Pos(), body)
		case *ast.FuncLit:
			may = may || source.Within(l.loopStmt.Pos(), n) && !source.Within(v.Pos(), n)
		case *ast.BranchStmt:
			if n.Tok == token.GOTO && !source.Within(l.pkg.Info.Uses[n.Label].Pos(), l.loopStmt) {
				target := l.pkg.Info.Uses[n.Label].Pos()
				may = may || v.Pos() < target && target < l.loopStmt.Pos() && n.Pos() > l.loopStmt.Pos()
			}
		}
		return !may
	})
	return may
}

// reserveBuffer returns an iteration's own array of type t, or the elements of its own slice.
func (l *lifter) reserveBuffer(name string, t types.Type, capacity *ir.Expr) (own place) {
	if shapeOf(t) == arrayShape {
		own = l.allocate(name, t)
	} else {
		own = place{t: t, tag: l.reserve(name, elemOf(t), capacity).tag, offset: ir.Long(0)}
	}
	l.buffers = append(l.buffers, buffer{l.memOf(own.tag), l.Decl("filled", ir.Long(0))})
	l.Notes = append(l.Notes, name+": each iteration has its own")
	return own
}

// requireAsBefore makes sure that the next iteration would find a slice as this one has.
func (l *lifter) requireAsBefore(v *types.Var, first value) {
	same := ir.Truth(true)
	for i, part := range l.load(l.frame.vars[v]).parts {
		same = ir.Both(same, ir.Binary(ir.Eq, part, first.parts[i]))
	}
	l.retry(same, l.site(l.loopStmt.Pos(), v.Name()), "an iteration leaves "+v.Name()+" another slice than it found; make it inside the loop")
}

// findEmptying reports whether an iteration is to start with an empty v. That needs a statement v = v[:0], or v = append(v[:0], ...),
// before every other use of v. Nothing may then look beyond its length. Where the text does not show that order, each use tests it.
func (l *lifter) findEmptying(v *types.Var, mentions [][]ast.Node) bool {
	if l.pkg.Facts().Addressed[v] || len(mentions) < 2 {
		return false
	}
	first := mentions[0]
	a, _ := first[len(first)-1].(*ast.AssignStmt)
	block, _ := first[len(first)-2].(*ast.BlockStmt)
	if a == nil || block == nil || !l.empties(a, v) || slices.ContainsFunc(mentions[2:], func(stack []ast.Node) bool {
		switch parent := stack[len(stack)-1].(type) {
		case *ast.BinaryExpr:
			return true
		case *ast.CallExpr:
			if l.builtinName(parent) == "cap" {
				return true
			}
		}
		return slices.Contains(stack, ast.Node(a))
	}) {
		return false
	}
	if !slices.ContainsFunc(mentions, func(stack []ast.Node) bool { return !slices.Contains(stack, ast.Node(block)) }) {
		return true
	} else if l.outlivesLoop(v) { // the original loop would miss what earlier launches have left
		return false
	}
	if l.wasEmptied == nil {
		l.wasEmptied = map[*types.Var]*ir.Var{}
	}
	l.wasEmptied[v] = l.Decl("emptied", ir.Truth(false))
	return true
}

// empties reports whether a is v = v[:0], or v = append(v[:0], ...).
func (l *lifter) empties(a *ast.AssignStmt, v *types.Var) bool {
	names := func(e ast.Expr) bool { id, _ := e.(*ast.Ident); return l.info().Uses[id] == v }
	if len(a.Lhs) != 1 || a.Tok != token.ASSIGN || !names(a.Lhs[0]) {
		return false
	}
	e := a.Rhs[0]
	if call, ok := e.(*ast.CallExpr); ok && l.builtinName(call) == "append" {
		for _, arg := range call.Args[1:] {
			for n := range ast.Preorder(arg) {
				if id, ok := n.(*ast.Ident); ok && names(id) {
					return false
				}
			}
		}
		e = call.Args[0]
	}
	cut, _ := e.(*ast.SliceExpr)
	return cut != nil && cut.Low == nil && !cut.Slice3 && names(cut.X) && types.ExprString(cut) == v.Name()+"[:0]"
}

// noteEmptying comes before an assignment, which may empty a buffer whose uses are tested.
func (l *lifter) noteEmptying(a *ast.AssignStmt) {
	id, _ := a.Lhs[0].(*ast.Ident)
	if v, _ := l.info().Uses[id].(*types.Var); l.wasEmptied[v] != nil && l.empties(a, v) {
		l.Assign(l.wasEmptied[v], ir.Truth(true))
	}
}

// requireEmptied comes before a use of v.
func (l *lifter) requireEmptied(id *ast.Ident, v *types.Var) {
	if flag := l.wasEmptied[v]; flag != nil {
		l.retry(l.Let("emptied", flag.Ref()), l.at(id), "an iteration uses "+v.Name()+" before it has emptied it; make it inside the loop")
	}
}

// noteScratch finds the disposable variables that iterations write, then read, at places that are not their own.
func (l *lifter) noteScratch(pointers *analysis.Pointers) {
	for _, v := range l.disposable {
		i := slices.IndexFunc(l.Func.Operands, func(m *ir.Mem) bool {
			root := m.Operand.Path.Root
			return l.origins[m].host != nil && root >= 0 && l.unit.Roots[root].Var == v && len(m.Operand.Path.Steps) == 0
		})
		if i >= 0 && !l.scratch[v] && l.isScratch(l.Func.Operands[i], pointers) {
			l.scratch[v], l.again = true, true
		}
	}
	if !l.again {
		l.noteBorrowed(pointers)
	}
}

func (l *lifter) isScratch(m *ir.Mem, pointers *analysis.Pointers) bool {
	var used int64
	for _, f := range m.Fields {
		used += f.Count * fieldSize(f)
	}
	return used == m.Stride && m.Rows == nil && !m.Immutable && l.isOverwritten(m, pointers) // padding would never be filled
}

func fieldSize(f plan.Field) int64 {
	k := ir.Bool
	for k.String() != f.Type {
		k++
	}
	return k.Size()
}

func (l *lifter) isOverwritten(m *ir.Mem, pointers *analysis.Pointers) bool {
	// own has the variables that grow with the iteration's number.
	own := map[*ir.Var]bool{l.Func.Body[0].Var: true}
	var grows func(e *ir.Expr) bool
	grows = func(e *ir.Expr) bool {
		linear := slices.Contains([]ir.Op{ir.Add, ir.Sub, ir.Mul, ir.Neg, ir.Convert, ir.Exact}, e.Op)
		return own[e.Var] || linear && slices.ContainsFunc(e.Args, grows)
	}
	written, read, other := false, false, false
	ir.Walk(l.Func.Body, func(s *ir.Stmt) {
		if s.Do == ir.Let && grows(s.Args[0]) {
			own[s.Var] = true
		} else if s.IsAccess() && slices.Contains(pointers.Targets(s), m) {
			other = other || s.Do == ir.Atomic || s.Do == ir.Load && !written || grows(s.Args[0]) && s.Do == ir.Store
			written, read = written || s.Do == ir.Store, read || s.Do == ir.Load
		}
	})
	return read && !other
}

// guardScratch adds the checks that an iteration reads only what it has written.
func (l *lifter) guardScratch(pointers *analysis.Pointers) {
	for _, own := range l.buffers {
		l.Func.Body = ir.Rewrite(l.Func.Body, func(b *ir.Builder, s *ir.Stmt) {
			if s.IsAccess() && slices.Contains(pointers.Targets(s), own.mem) {
				here, filled := ir.Binary(ir.Eq, s.Tag, l.tagOf(own.mem)), own.filled.Ref()
				end := ir.Plus(s.Args[0], ir.Long(s.Moved().Size()))
				if s.Do == ir.Store {
					b.Assign(own.filled, ir.Choose(ir.Both(here, ir.Binary(ir.Le, s.Args[0], filled)), ir.Binary(ir.Max, filled, end), filled))
				} else {
					b.Add(l.Nested(func() {
						l.retry(ir.Binary(ir.Or, ir.Negate(here), ir.Binary(ir.Le, end, filled)), s.Site,
							"an iteration reads "+own.mem.Name+" beyond what it has filled from the front")
					})...)
				}
			}
			b.Add(s)
		})
	}
}

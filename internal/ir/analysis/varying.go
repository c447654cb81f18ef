package analysis

import "github.com/nugo-gpu/nugo/internal/ir"

// Varying says what differs between iterations, or threads, that run a list side by side.
//
// Control diverges at an If or For whose condition varies, and in a Block that
// only some leave. What matters to a variable or label is only the divergence
// that starts inside its own scope: those who are not there do not see it.
type Varying struct {
	Vars map[*ir.Var]bool
	// Mems is the private memory of which each has its own.
	Mems map[*ir.Mem]bool
	// Labels has the blocks that some may leave while others stay.
	Labels map[*ir.Label]bool
	// Partial has the assignments and exits that only some of those in the variable's or label's scope may run.
	Partial map[*ir.Stmt]bool
	// Divergent has the statements that only some of all may run.
	Divergent map[*ir.Stmt]bool

	seed     func(*ir.Expr) bool
	byStores bool
	depths   map[any]int
	changed  bool
}

// FindVarying starts from the expressions for which seed holds.
func FindVarying(list []*ir.Stmt, seed func(*ir.Expr) bool) *Varying {
	_, own := ir.Declared(list)
	return (&Varying{Mems: own, seed: seed}).settle(list)
}

// FindDependent finds what depends, through data or control, on the expressions for which seed holds.
// Unlike in FindVarying, private memory does so only once something that does has been stored in it.
func FindDependent(list []*ir.Stmt, seed func(*ir.Expr) bool) *Varying {
	return (&Varying{Mems: map[*ir.Mem]bool{}, seed: seed, byStores: true}).settle(list)
}

func (v *Varying) settle(list []*ir.Stmt) *Varying {
	v.Vars, v.Labels, v.depths = map[*ir.Var]bool{}, map[*ir.Label]bool{}, map[any]int{}
	v.Partial, v.Divergent = map[*ir.Stmt]bool{}, map[*ir.Stmt]bool{}
	for v.changed = true; v.changed; {
		v.changed = false
		v.list(list, 1, 0)
	}
	return v
}

// Expr reports whether e varies.
func (v *Varying) Expr(e *ir.Expr) bool {
	return e.Has(func(x *ir.Expr) bool { return x.Op == ir.Ref && v.Vars[x.Var] || v.seed(x) })
}

// Stmt reports whether a statement's own expressions vary, or what it declares or assigns.
func (v *Varying) Stmt(s *ir.Stmt) bool {
	varies := v.Vars[s.Var] || v.Mems[s.Mem] || s.Do == ir.Block && v.Labels[s.Label] || s.Do == ir.Atomic && !v.byStores
	s.Exprs(func(e *ir.Expr) { varies = varies || v.Expr(e) })
	return varies
}

// list visits statements at a depth; the innermost divergence around them starts at depth diverged, if that is not 0.
func (v *Varying) list(list []*ir.Stmt, depth, diverged int) {
	for _, s := range list {
		v.Divergent[s] = diverged > 0
		varies := v.Stmt(s)
		switch s.Do {
		case ir.Decl:
			v.depths[s.Var] = depth
		case ir.Block:
			v.depths[s.Label] = depth + 1
		case ir.Assign:
			v.Partial[s] = diverged > v.depths[s.Var]
			varies = varies || v.Partial[s]
		case ir.Exit:
			if v.Partial[s] = diverged > v.depths[s.Label]; v.Partial[s] && !v.Labels[s.Label] {
				v.Labels[s.Label], v.changed = true, true
			}
		}
		if v.byStores && s.Writes() && s.Mem.Space == ir.Private && (varies || diverged > 0) && !v.Mems[s.Mem] {
			v.Mems[s.Mem], v.changed = true, true
		}
		defines := varies
		if s.Do == ir.For { // with the same start, the counter is the same for all who are still counting
			defines = v.Expr(s.Args[0])
		}
		if defines && s.Var != nil && !v.Vars[s.Var] {
			v.Vars[s.Var], v.changed = true, true
		}
		inner := diverged
		if varies {
			inner = depth + 1
		}
		v.list(s.Body, depth+1, inner)
		v.list(s.Else, depth+1, inner)
	}
}

package ir

import "fmt"

// Verify panics, naming the pass that made the list, if a variable, label or private Mem is used out of scope or
// declared twice, if types or lanes disagree, or if a statement has parts that its action does not take.
// It holds for every stage, from lifted to finished code.
func Verify(pass string, list []*Stmt) {
	v := verifier{pass: pass, vars: map[*Var]bool{}, others: map[any]bool{}}
	v.list(list)
}

type verifier struct {
	pass string
	// vars and others have what has been declared, as false once it is out of scope.
	vars   map[*Var]bool
	others map[any]bool
	at     *Stmt
}

func (v *verifier) require(ok bool, what string) {
	if !ok {
		v.fail(what)
	}
}

func (v *verifier) fail(what string) {
	head := *v.at
	head.Body, head.Else = nil, nil
	text := "a statement that cannot be printed"
	defer func() {
		_ = recover()
		panic(fmt.Sprintf("after pass %s: %s in %s", v.pass, what, text))
	}()
	text = Format([]*Stmt{&head})
}

func declare[K comparable](v *verifier, in map[K]bool, thing K) {
	_, seen := in[thing]
	v.require(!seen, "a second declaration")
	in[thing] = true
}

func (v *verifier) list(list []*Stmt) {
	for _, s := range list {
		v.stmt(s)
	}
	for _, s := range list {
		if s.Do == Alloc {
			v.others[s.Mem] = false
		} else if s.Var != nil && s.Do != Assign {
			v.vars[s.Var] = false
		}
	}
}

// leastArgs has the arguments that each action needs.
var leastArgs = map[Do]int{Let: 1, Decl: 1, Assign: 1, Load: 1, Store: 2, Update: 2, Atomic: 2, Reduce: 1, Check: 3, Fault: 3, If: 1, For: 2, Prefetch: 1}

func (v *verifier) stmt(s *Stmt) {
	v.at = s
	v.require(len(s.Args) >= leastArgs[s.Do], "too few arguments")
	v.require((len(s.Body) == 0 || s.Do == If || s.Do == Block || s.IsLoop()) && (len(s.Else) == 0 || s.Do == If), "a body that never runs")
	v.require(s.Mask == nil || s.IsAccess() || s.Do == Reduce, "a mask that has no effect")
	if s.Do == For {
		v.header(s)
	} else {
		s.Exprs(v.expr)
	}
	switch s.Do {
	case Let, Decl, Assign:
		v.require(s.Var.Type == s.Args[0].Type, "a value of the wrong type")
	case If, Check:
		v.require(s.Args[0].Type == Scalar(Bool), "a condition that is not a bool")
	case Alloc:
		declare(v, v.others, any(s.Mem))
	case Block:
		declare(v, v.others, any(s.Label))
	case Exit:
		v.require(v.others[s.Label], "an exit from outside its block")
	case Load, Store, Update, Atomic:
		v.access(s)
	case Reduce:
		v.require(len(s.Args) >= len(s.Reduction.Targets), "too few arguments")
		for i, t := range s.Reduction.Targets {
			v.require(s.Args[i].Type == s.Args[0].Type.With(t.Var.Type.Kind), "a value of the wrong type")
		}
		v.require(s.Mask == nil || s.Mask.Type == s.Args[0].Type.With(Bool), "a mask of the wrong type")
	}
	if s.Var != nil {
		v.require(s.Var.Mutable == (s.Do == Decl || s.Do == Assign), "a variable of the wrong mutability")
		if s.Do == Assign {
			v.require(v.vars[s.Var], "a variable out of scope")
		} else if s.Do != For {
			declare(v, v.vars, s.Var)
		}
	}
	v.list(s.Body)
	v.list(s.Else)
	switch s.Do {
	case For:
		v.vars[s.Var] = false
	case Block:
		v.others[s.Label] = false
	}
}

// header verifies a For's arguments, of which only the fourth may mention its counter.
func (v *verifier) header(s *Stmt) {
	v.require(len(s.Args) == 2 || len(s.Args) == 4, "too few arguments")
	for _, e := range s.Args[:min(len(s.Args), 3)] {
		v.expr(e)
	}
	declare(v, v.vars, s.Var)
	v.require(s.Args[0].Type == Scalar(I64) && s.Args[1].Type == Scalar(I64) && s.Var.Type == Scalar(I64), "a bound that is not an int64")
	if len(s.Args) == 4 {
		v.expr(s.Args[3])
		v.require(s.Args[2].Type == Scalar(Bool) && s.Args[3].Type == Scalar(Bool), "a condition that is not a bool")
	}
}

func (v *verifier) access(s *Stmt) {
	offset, moved := s.Args[0].Type, s.Moved()
	v.require((s.Mem == nil) != (s.Tag == nil), "an access with both or neither of memory and a tag")
	v.require(s.Mem == nil || s.Mem.Space != Private || v.others[s.Mem], "memory out of scope")
	v.require(offset.Kind == I64, "an offset that is not an int64")
	v.require(offset.Lanes == 0 || offset.Lanes == moved.Lanes, "offsets for other lanes")
	v.require(s.Mask == nil || s.Mask.Type == moved.With(Bool), "a mask of the wrong type")
	for _, e := range s.Args[1:] {
		v.require(e.Type == moved, "a value of the wrong type")
	}
	if s.Do == Atomic {
		v.require(moved.Lanes == 0 && (s.Var == nil || s.Var.Type == moved), "a value of the wrong type")
		v.require(s.Op != Eq || len(s.Args) == 3, "too few arguments")
	}
}

func (v *verifier) expr(e *Expr) {
	if e.Op == Ref {
		if !e.Var.Input && !v.vars[e.Var] {
			v.fail("variable " + e.Var.Name + " out of scope")
		}
		v.require(e.Type == e.Var.Type, "a value of the wrong type")
	}
	if len(e.Args) == 0 {
		return
	}
	for _, a := range e.Args {
		v.expr(a)
	}
	x, want := e.Args[0].Type, e.Args[0].Type
	for _, a := range e.Args[1:] {
		v.require(e.Op == Select || a.Type == x, "operands of mixed types")
	}
	fits := true
	switch e.Op {
	case Select:
		want = e.Args[1].Type
		v.require(x == want.With(Bool) && e.Args[2].Type == want, "a select of mixed types")
	case Eq, Ne, Lt, Le:
		want = x.With(Bool)
	case Convert, Exact:
		want = x.With(e.Type.Kind)
	case Bitcast:
		want, fits = x.With(e.Type.Kind), x.Size() == e.Type.Size()
	case Splat, Ramp:
		want, fits = Type{x.Kind, e.Type.Lanes}, x.Lanes == 0 && e.Type.Lanes > 0
	case Lane:
		want, fits = Scalar(x.Kind), e.Bits < uint64(x.Lanes)
	case AnyLane, AllLanes:
		want, fits = Scalar(Bool), x.Kind == Bool
	case Rem, And, Or, Xor, Not, Shl, Shr, MulHigh, PopCount, LeadingZeros:
		fits = !x.IsFloat()
	case Call, MathMin, MathMax:
		fits = x.IsFloat()
	}
	v.require(fits, "an operand that the operation does not take")
	v.require(e.Type == want, "a result of the wrong type")
}

package ir

import "fmt"

// Verify panics, naming the pass that made the list, if a variable, label or
// private Mem is used out of scope or declared twice, or if types disagree.
func Verify(pass string, list []*Stmt) {
	v := verifier{pass: pass, live: map[any]bool{}}
	v.list(list)
}

type verifier struct {
	pass string
	live map[any]bool // false once out of scope
	at   *Stmt
}

func (v *verifier) require(ok bool, what string) {
	if !ok {
		panic(fmt.Sprintf("after pass %s: %s in %s", v.pass, what, Format([]*Stmt{v.at.WithBody(nil)})))
	}
}

func (v *verifier) declare(thing any) {
	_, seen := v.live[thing]
	v.require(!seen, "a second declaration")
	v.live[thing] = true
}

func (v *verifier) list(list []*Stmt) {
	for _, s := range list {
		v.stmt(s)
	}
	for _, s := range list {
		if s.Do == Alloc {
			v.live[s.Mem] = false
		} else if s.Var != nil && s.Do != Assign {
			v.live[s.Var] = false
		}
	}
}

func (v *verifier) stmt(s *Stmt) {
	v.at = s
	if s.Do == For {
		v.declare(s.Var)
	}
	s.Exprs(func(e *Expr) { e.Visit(v.expr) })
	switch s.Do {
	case Let, Decl, Assign:
		v.require(s.Var.Type == s.Args[0].Type, "a value of the wrong type")
		v.require(s.Var.Mutable == (s.Do != Let), "a variable of the wrong mutability")
	case If, Check:
		v.require(s.Args[0].Type == Scalar(Bool), "a condition that is not a bool")
	case For:
		v.require(s.Args[0].Type == Scalar(I64) && s.Args[1].Type == Scalar(I64), "a bound that is not an int64")
	case Alloc:
		v.declare(s.Mem)
	case Block:
		v.declare(s.Label)
	case Exit:
		v.require(v.live[s.Label], "an exit from outside its block")
	}
	if s.IsAccess() {
		v.require(s.Args[0].Type.Kind == I64, "an offset that is not an int64")
		v.require(s.Mem == nil || s.Mem.Space != Private || v.live[s.Mem], "memory out of scope")
	}
	if s.Do == Assign {
		v.require(v.live[s.Var], "a variable out of scope")
	} else if s.Var != nil && s.Do != For {
		v.declare(s.Var)
	}
	v.list(s.Body)
	v.list(s.Else)
	switch s.Do {
	case For:
		v.live[s.Var] = false
	case Block:
		v.live[s.Label] = false
	}
}

func (v *verifier) expr(e *Expr) {
	switch {
	case e.Op == Ref:
		v.require(e.Var.Input || v.live[e.Var], "variable "+e.Var.Name+" out of scope")
	case e.Op == Select:
		v.require(e.Args[0].Type == e.Type.With(Bool) && e.Args[1].Type == e.Args[2].Type, "a select of mixed types")
	case len(e.Args) == 2:
		v.require(e.Args[0].Type == e.Args[1].Type, "operands of mixed types")
	}
}

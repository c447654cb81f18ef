package lift

import (
	"maps"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// A recursion becomes a loop that runs its body once for each call, and once more for each return. A call saves the
// variables that are still needed and starts the body afresh. After a return, at has the number of the call to go
// on from: the statements before it are skipped, and the branches and loops around it lead straight to it.
//
//	loop { A; call; B; exit done }
//	=>
//	loop {
//		again: {
//			if at == 0 { A }
//			if at == 0 { save; push 1; exit again }; at = 0; restore
//			B
//			if the stack is empty { exit done }; at = pop
//		}
//	}
//
// Each variable has a stack of its own, so that a saved tag is not taken for another's.

type stacker struct {
	*lifter
	r         *recursion
	at, depth *ir.Var
	again     *ir.Label
	sites     int
	reads     map[*ir.Var]int
	// hoisted has a mutable variable for each that is in scope at a call, and used across one.
	hoisted map[*ir.Var]*ir.Expr
	order   []*ir.Var
	memory  map[*ir.Var]*ir.Mem
	decls   *[]*ir.Stmt
}

// lowerRecursion lowers the inner recursions first. Their stacks are declared outside all others, which may call them again.
func (l *lifter) lowerRecursion() {
	if len(l.recursionOf) == 0 {
		return
	}
	l.Func.Body = ir.Descend(l.Func.Body, func(b *ir.Builder, s *ir.Stmt) bool {
		if l.recursionOf[s.Info] == nil {
			return false
		}
		var decls []*ir.Stmt
		list := ir.Rewrite([]*ir.Stmt{s}, func(b *ir.Builder, s *ir.Stmt) {
			if r := l.recursionOf[s.Info]; r != nil {
				b.Add(l.Nested(func() { (&stacker{lifter: l, r: r, decls: &decls}).lower(s) })...)
			} else {
				b.Add(s)
			}
		})
		b.Add(append(decls, list...)...)
		return true
	})
}

func (k *stacker) isCall(s *ir.Stmt) bool { return s.Do == ir.Barrier && s.ID == k.r.id }

func (k *stacker) callsIn(list ...*ir.Stmt) (n int) {
	ir.Walk(list, func(s *ir.Stmt) {
		if k.isCall(s) {
			n++
		}
	})
	return n
}

func (k *stacker) lower(loop *ir.Stmt) {
	body, exit := loop.Body[:len(loop.Body)-1], loop.Body[len(loop.Body)-1]
	if k.callsIn(body...) == 0 {
		k.Add(body...)
		return
	}
	k.depth, k.again = ir.NewMutable("depth", ir.Scalar(ir.I64)), &ir.Label{Name: "again"}
	*k.decls = append(*k.decls, &ir.Stmt{Do: ir.Decl, Var: k.depth, Args: one(ir.Long(0))})
	k.reads, k.hoisted, k.memory = ir.Reads(body), map[*ir.Var]*ir.Expr{}, map[*ir.Var]*ir.Mem{}
	base := k.Let("base", k.depth.Ref())
	k.at = k.Decl("at", ir.Int(ir.I32, 0))
	list := k.Nested(func() {
		k.list(body, nil, nil)
		k.If(ir.Binary(ir.Eq, k.depth.Ref(), base), func() { k.Add(exit) })
		k.Assign(k.depth, ir.Minus(k.depth.Ref(), ir.Long(1)))
		k.Assign(k.at, k.saved(k.at))
	})
	k.Add(&ir.Stmt{Do: ir.Loop, Info: &ir.LoopInfo{Site: loop.Info.Site}, Body: k.Nested(func() {
		turn := k.Nested(func() {
			for _, v := range k.order {
				k.Add(&ir.Stmt{Do: ir.Decl, Var: k.hoisted[v].Var, Args: one(ir.Number(v.Type, 0))})
			}
			k.Add(&ir.Stmt{Do: ir.Block, Label: k.again, Body: ir.Rewrite(list, k.substitute)})
		})
		k.specialise(turn)
	})})
}

// specialise adds a small turn once for each value of at. Each copy then simplifies to the code from one call to the next.
func (k *stacker) specialise(turn []*ir.Stmt) {
	const most = 1500 // operations
	if ir.Size(turn)*(k.sites+1) > most || ir.Does(turn, ir.Barrier, ir.Alloc) {
		k.Add(turn...)
		return
	}
	at := k.Let("at", k.at.Ref())
	site := func(i int) *ir.Expr { return ir.Int(ir.I32, int64(i)) }
	from := func(i int) {
		k.Assign(k.at, site(i))
		k.Add(ir.Clone(turn, nil, nil)...)
	}
	k.chain(k.sites, func(i int) *ir.Expr { return ir.Binary(ir.Eq, at, site(i)) }, from, func() { from(k.sites) })
}

// substitute turns the declarations of hoisted variables into assignments.
func (k *stacker) substitute(b *ir.Builder, s *ir.Stmt) {
	s = s.Map(func(e *ir.Expr) *ir.Expr { return e.Replace(k.hoisted) })
	switch to := k.hoisted[s.Var]; {
	case to == nil:
		b.Add(s)
	case s.Do <= ir.Assign:
		b.Assign(to.Var, s.Args[0])
	default:
		b.Add(s)
		b.Assign(to.Var, s.Var.Ref())
	}
}

func (k *stacker) hoist(v *ir.Var) {
	k.hoisted[v], k.order = ir.NewMutable(v.Name, v.Type).Ref(), append(k.order, v)
}

// slot returns the tag and offset of a variable's place at the top of the stack.
func (k *stacker) slot(v *ir.Var) (tag, offset *ir.Expr) {
	if k.memory[v] == nil {
		m := &ir.Mem{Name: v.Name + "Stack"}
		k.newMem(m, nil)
		k.memory[v], k.stacks[m], *k.decls = m, v.Type.Kind, append(*k.decls, &ir.Stmt{Do: ir.Alloc, Mem: m})
	}
	return k.tagOf(k.memory[v]), k.Let("top", ir.Times(k.depth.Ref(), ir.Long(v.Type.Size())))
}

func (k *stacker) save(v *ir.Var, value *ir.Expr) {
	tag, offset := k.slot(v)
	k.Add(&ir.Stmt{Do: ir.Store, Tag: tag, Args: []*ir.Expr{offset, value}})
}

func (k *stacker) saved(v *ir.Var) *ir.Expr {
	tag, offset := k.slot(v)
	loaded := ir.NewVar(v.Name, v.Type)
	k.Add(&ir.Stmt{Do: ir.Load, Var: loaded, Tag: tag, Args: one(offset)})
	return loaded.Ref()
}

func (k *stacker) starting() *ir.Expr { return ir.Binary(ir.Eq, k.at.Ref(), ir.Int(ir.I32, 0)) }

// upTo returns whether the body is starting, or going on from one of the next n calls.
func (k *stacker) upTo(n int) *ir.Expr {
	return ir.Binary(ir.Le, k.at.Ref(), ir.Int(ir.I32, int64(k.sites+n)))
}

// list adds a list. scope has the hoisted variables that are declared around it, and live those that are read after it.
func (k *stacker) list(list []*ir.Stmt, scope []*ir.Var, live map[*ir.Var]bool) {
	for {
		i := slices.IndexFunc(list, func(s *ir.Stmt) bool { return k.callsIn(s) > 0 })
		if i < 0 {
			k.Add(list...)
			return
		}
		plain, s, within := list[:i], list[i], ir.Reads(list[:i])
		for _, d := range plain {
			if v := d.Var; v != nil && d.Do != ir.Assign && d.Do != ir.For && (v.Mutable || k.reads[v] > within[v]) {
				k.hoist(v)
				scope = append(slices.Clip(scope), v)
			}
		}
		if i > 0 {
			k.If(k.starting(), func() { k.Add(plain...) })
		}
		list = list[i+1:]
		after := cloned(live)
		for v := range ir.Reads(list) {
			after[v] = true
		}
		if k.callsIn(list...) == 0 {
			k.around(s, scope, after)
		} else {
			k.If(k.upTo(k.callsIn(s)), func() { k.around(s, scope, after) })
		}
	}
}

// around adds a statement that is a call, or holds one.
func (k *stacker) around(s *ir.Stmt, scope []*ir.Var, live map[*ir.Var]bool) {
	inside := func(list []*ir.Stmt) []*ir.Stmt { return k.Nested(func() { k.list(list, scope, live) }) }
	if s.IsLoop() {
		live = maps.Clone(live)
		for v := range ir.Reads([]*ir.Stmt{s}) {
			live[v] = live[v] || slices.Contains(scope, v)
		}
	}
	switch s.Do {
	case ir.If:
		n := k.callsIn(s.Body...)
		resumed := ir.Both(ir.Truth(n > 0), k.upTo(n))
		k.Add(&ir.Stmt{Do: ir.If, Args: one(ir.Choose(k.starting(), s.Args[0], resumed)), Body: inside(s.Body), Else: inside(s.Else)})
	case ir.Block:
		k.Add(s.WithBody(inside(s.Body)))
	case ir.Loop:
		k.Add(&ir.Stmt{Do: ir.Loop, Body: inside(s.Body)})
	case ir.For: // its bounds do not change
		k.hoist(s.Var)
		scope, live[s.Var] = append(slices.Clip(scope), s.Var), true
		goesOn := ir.Binary(ir.Lt, s.Var.Ref(), s.Args[1])
		if len(s.Args) > 2 {
			goesOn = ir.Choose(s.Args[2], goesOn, s.Args[3])
		}
		k.If(k.starting(), func() { k.Assign(s.Var, s.Args[0]) })
		k.While(ir.Binary(ir.Or, ir.Negate(k.starting()), goesOn), func(*ir.Label) {
			k.Add(inside(s.Body)...)
			k.Assign(s.Var, ir.Plus(s.Var.Ref(), ir.Long(1)))
		})
	default:
		k.callAt(s.Site, slices.DeleteFunc(slices.Clone(scope), func(v *ir.Var) bool { return !live[v] }))
	}
}

func (k *stacker) callAt(site *ir.Site, needed []*ir.Var) {
	k.sites++
	k.If(k.starting(), func() {
		k.retry(ir.Binary(ir.Lt, k.depth.Ref(), k.depthLimit.Ref()), site, "calls are nested more deeply than an iteration's stack allows")
		for _, v := range needed {
			k.save(v, v.Ref())
		}
		k.save(k.at, ir.Int(ir.I32, int64(k.sites)))
		k.Assign(k.depth, ir.Plus(k.depth.Ref(), ir.Long(1)))
		k.Exit(k.again)
	})
	k.Assign(k.at, ir.Int(ir.I32, 0))
	for _, v := range needed {
		k.Assign(v, k.saved(v))
	}
}

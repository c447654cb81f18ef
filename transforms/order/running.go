package order

import (
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// A running value is a number that each iteration hands to the next.
type running struct {
	*ir.Reduction
	carried
	// list is the slice whose length it is, if any.
	list *ir.Mem
	// first, for an element of a recurrence, is the part of an iteration that ends in reading it.
	first []*ir.Stmt
	// latch says that it can change only once; see isLatch.
	latch bool
}

func (r *running) param() *ir.Param { return r.Targets[0] }

// start stands for the value with which an iteration starts.
func (r *running) start() *ir.Var { return r.param().Var }

func (r *running) hands(s *ir.Stmt) bool { return s.Reduction == r.Reduction }

// handOver returns the statement that ends an iteration's changes, or nil if no iteration gets that far.
func (r *running) handOver(body []*ir.Stmt) *ir.Stmt {
	if i := slices.IndexFunc(body, r.hands); i >= 0 {
		return body[i]
	}
	return nil
}

// findRunning takes the variables that iterations hand on out of the function's reductions.
func (s *splitter) findRunning() {
	s.f.Reductions = slices.DeleteFunc(s.f.Reductions, func(r *ir.Reduction) bool {
		v := &running{Reduction: r}
		if last := v.handOver(s.body); last != nil && r.Carries() {
			v.carried, s.running = carried{name: v.param().Name, site: last.Site, changes: v.hands}, append(s.running, v)
			for _, m := range s.f.Operands {
				if m.Len != nil && m.Len.Var == v.start() && v.param().Part == plan.Len {
					v.list = m
				}
			}
		}
		return r.Carries()
	})
}

// asReduction makes an ordinary reduction of a running value that nothing reads, and reports whether it did.
//
//	t := min(v, x); hand on t  =>  reduce v min x
func (s *splitter) asReduction(r *running) bool {
	f, body, ok := findForm(s.body, r)
	if !ok || r.list != nil || r.first != nil {
		return false
	}
	body = simplify.List(body)
	replaces := r.handOver(body).Args[1]
	if f.op != 0 && !replaces.Is(0) {
		return false
	}
	plain := &ir.Reduction{Op: f.op, Greatest: f.greatest, Targets: r.Targets}
	if f.op == 0 {
		plain.Op, plain.Last = ir.Le, true
		s.note("%s keeps the last value that is assigned to it", r.param().Name)
	} else {
		replaces = ir.Truth(true)
	}
	s.f.Reductions = append(s.f.Reductions, plain)
	s.body = simplify.List(substitute(ir.Descend(body, func(b *ir.Builder, x *ir.Stmt) bool {
		if r.hands(x) {
			b.If(replaces, func() { b.Add(&ir.Stmt{Do: ir.Reduce, Reduction: plain, Args: x.Args[:1], Site: x.Site}) })
		}
		return r.hands(x)
	}), r.start(), f.identity(r.start().Type)))
	return true
}

func substitute(list []*ir.Stmt, v *ir.Var, value *ir.Expr) []*ir.Stmt {
	with := map[*ir.Var]*ir.Expr{v: value}
	return ir.Rewrite(list, func(b *ir.Builder, s *ir.Stmt) {
		b.Add(s.Map(func(e *ir.Expr) *ir.Expr { return e.Replace(with) }))
	})
}

// asOffset computes a running value from the iteration's number, if each adds the same to it, and reports whether it did.
//
//	for i { a[v] = x; hand on v+2 }  =>  for i { a[v + 2*i] = x; reduce v + 2 }
func (s *splitter) asOffset(r *running) bool {
	if r.list != nil || r.first != nil || r.start().Type.Kind != ir.I64 {
		return false
	}
	body := s.body
	for again := true; again; {
		body, again = s.closeLoops(body, r)
	}
	step := s.fixedStep(s.analyze(body), r.handOver(body).Args[0], r.start().Ref())
	if step == nil {
		return false
	}
	sum := &ir.Reduction{Op: ir.Add, Targets: r.Targets}
	s.f.Reductions = append(s.f.Reductions, sum)
	// Each piece starts from what the one before has left.
	body = substitute(body, r.start(), ir.Plus(r.start().Ref(), ir.Times(ir.Minus(s.loop.Var.Ref(), s.from), step)))
	body[slices.IndexFunc(body, r.hands)] = &ir.Stmt{Do: ir.Reduce, Reduction: sum, Args: []*ir.Expr{step}, Site: r.site}
	s.body = simplify.List(body)
	s.note("%s: a running offset, computed from the iteration's number", r.param().Name)
	return true
}

// fixedStep returns next - old, if that is the same throughout the loop; or nil.
func (s *splitter) fixedStep(a *analysis.Analysis, next, old *ir.Expr) *ir.Expr {
	step := a.AsInvariant(ir.Minus(next, old))
	if step == nil || step.Has(func(e *ir.Expr) bool { return s.isStart(e.Var) }) {
		return nil
	}
	return step
}

// closeLoops does as asOffset for the inner loops that step a running value, and reports whether there were any.
//
//	for k in lo..hi { t := v; v = t + c }  =>  v0 := v; for k in lo..hi { t := v0 + (k-lo)*c }; v = v0 + max(hi-lo, 0)*c
func (s *splitter) closeLoops(body []*ir.Stmt, r *running) (_ []*ir.Stmt, changed bool) {
	a, chain := s.analyze(body), analysis.FindDependent(body, func(e *ir.Expr) bool { return e.Var == r.start() })
	body = ir.Descend(body, func(b *ir.Builder, loop *ir.Stmt) bool {
		if loop.Do != ir.For || len(loop.Args) > 2 || len(ir.Escapes(loop.Body)) > 0 {
			return false
		}
		for _, v := range ir.Carried(loop.Body) {
			read := slices.IndexFunc(loop.Body, func(x *ir.Stmt) bool { return x.Do == ir.Let && x.Args[0].Var == v })
			assigns := func(x *ir.Stmt) bool { return x.Do == ir.Assign && x.Var == v }
			write := slices.IndexFunc(loop.Body, assigns)
			if !chain.Vars[v] || v.Type.Kind != ir.I64 || read < 0 || write < read || ir.Reads(loop.Body)[v] > 1 {
				continue
			}
			rest := slices.Delete(slices.Clone(loop.Body), write, write+1)
			step := s.fixedStep(a, loop.Body[write].Args[0], loop.Body[read].Var.Ref())
			if step == nil || ir.Contains(rest, assigns) {
				continue
			}
			first, lo := b.Let(v.Name, v.Ref()), loop.Args[0]
			after := func(k *ir.Expr) *ir.Expr { return ir.Plus(first, ir.Times(ir.Minus(k, lo), step)) }
			rest[read] = &ir.Stmt{Do: ir.Let, Var: rest[read].Var, Args: []*ir.Expr{after(loop.Var.Ref())}}
			b.Add(loop.WithBody(rest))
			b.Assign(v, after(ir.Binary(ir.Max, loop.Args[1], lo)))
			changed = true
			return true
		}
		return false
	})
	return simplify.List(body), changed
}

// findRecurrence hands on, as a running value, an element that each iteration stores and the next one reads.
// It reports whether it found one whose changes have a form.
//
//	t := a[i-1]; a[i] = t + x  =>  a[i] = v + x; hand on v + x
func (s *splitter) findRecurrence() bool {
	a := s.analyze(s.body)
	for _, store := range s.body {
		if store.Do != ir.Store || store.Mem.Space != ir.Global || !a.FromIndices(store.Args[0]) {
			continue
		}
		stride, _ := a.Stride(store.Args[0], a.At(store).Loops[0])
		readsBack := func(x *ir.Stmt) bool {
			if x.Do != ir.Load || x.Mem != store.Mem {
				return false
			}
			d, known := a.Distance(store.Args[0], x.Args[0])
			return known && d == stride
		}
		at := slices.IndexFunc(s.body, readsBack)
		if stride == 0 || at < 0 || ir.Contains(s.body, func(x *ir.Stmt) bool {
			return x != store && x.Writes() && x.Mem == store.Mem && !a.OtherField(x.Args[0], store.Args[0], x.Mem.Stride)
		}) {
			continue
		}
		load := s.body[at]
		p := &ir.Param{Param: plan.Param{Name: load.Describe()}, Var: ir.NewInput(load.Mem.Name, load.Moved().Kind)}
		r := &running{Reduction: &ir.Reduction{Op: ir.Const, Targets: []*ir.Param{p}},
			first: s.slice(s.body[:at+1], func(x *ir.Stmt) bool { return x == load })}
		r.carried = carried{name: p.Name, site: store.Site, changes: r.hands}
		body := simplify.List(append(ir.Descend(s.body, func(b *ir.Builder, x *ir.Stmt) bool {
			if readsBack(x) {
				b.Add(&ir.Stmt{Do: ir.Let, Var: x.Var, Args: []*ir.Expr{p.Var.Ref()}})
			}
			return readsBack(x)
		}), &ir.Stmt{Do: ir.Reduce, Reduction: r.Reduction, Args: store.Args[1:], Site: store.Site}))
		s.running = append(s.running, r)
		if _, _, ok := findForm(simplify.List(s.slice(body, r.hands)), r); ok && r.handOver(body) != nil && len(s.readBy(r.first)) == 0 {
			s.body = body
			return true
		}
		s.running = s.running[:len(s.running)-1]
	}
	return false
}

func (s *splitter) isStart(v *ir.Var) bool {
	return slices.ContainsFunc(s.running, func(r *running) bool { return r.start() == v })
}

// settleRunning finds the form of each running value that is left, or refuses it.
func (s *splitter) settleRunning() {
	for _, r := range s.running {
		name, own := r.name, s.changing(s.body, &r.carried)
		f, flagged, ok := findForm(own, r)
		if r.latch = !ok && r.list == nil && s.isLatch(own, r); r.latch {
			s.note("%s: a latch, which changes at most once", name)
			r.form, r.replaces = form{}, true
			continue
		}
		switch {
		case !ok && r.list != nil:
			s.refuseRunning(r, "whether this appends to "+r.list.Name+" depends on what earlier iterations have appended", "append all, and cut the slice after the loop")
		case !ok:
			s.refuseRunning(r, "iterations share "+name+", and this write to it is no reduction or scan: what it does depends on the value of "+name,
				"use a form such as s += e or m = max(m, e), with an e that does not depend on s, or declare the variable inside the loop")
		case r.list != nil:
			s.note("%s: a filter, appended to in the order of the iterations", r.list.Name)
		default:
			s.note("%s: a scan", name)
		}
		r.form, r.replaces = f, ok && !r.handOver(simplify.List(flagged)).Args[1].Is(0)
	}
}

// refuseRunning reports the write of a running value, and the reads on other lines.
func (s *splitter) refuseRunning(r *running, cause, remedy string) {
	s.errs = append(s.errs, r.site.Error(cause, remedy))
	for _, read := range r.param().Reads {
		if read.Where != r.site.Where {
			s.errs = append(s.errs, read.Error("this reads "+r.param().Name+", which "+r.site.Where+" changes in a way that depends on the order", remedy))
		}
	}
}

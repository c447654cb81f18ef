package gpu

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/draft"
	"github.com/nugo-gpu/nugo/transforms/simplify"
)

// Lean computes in 32 bits the offsets that the host shows to fit, and whatever Narrow has converted. An offset becomes
// an index plus a constant, which an instruction adds for nothing, and what changes in an inner loop is added last.
//
//	m[4*((i+1)*n + k + 2)]  =>  at := int32(i)*int32(n) + int32(n) + int32(k); m[4*int64(at) + 8]
func Lean(d draft.Draft) draft.Draft {
	a := analysis.Analyze(d.Graph, nil)
	sizes := map[*ir.Mem]*analysis.Node{}
	for _, m := range d.Func.Operands {
		if touched := a.Op(plan.OpHull, d.Uses[m].Read, d.Uses[m].Write); m.Rows != nil || m.Table != nil || touched.Static.IsEmpty() {
			continue
		} else if touched.Tame() {
			sizes[m] = a.High(touched)
		} else if m.Len != nil && !m.Operand.Cap {
			sizes[m] = a.Range(ir.Times(m.Len, ir.Long(m.Stride)))
		}
	}
	var scales map[*ir.Mem]int64
	d = d.InMain(func(list []*ir.Stmt) []*ir.Stmt {
		list, scales = lean(simplify.List(list), func(m *ir.Mem) bool { return m.Space != ir.Global || sizes[m] != nil })
		return list
	})
	for _, m := range d.Func.Operands {
		if scale := scales[m]; scale > 0 {
			d.Demand(a.LE(sizes[m], a.Const(most32*scale)), "its offsets fit 32 bits")
		}
	}
	return d
}

// lean rewrites a simplified list. It also returns, for each Mem that fits, the least that one of its indices is multiplied by.
func lean(list []*ir.Stmt, fits func(*ir.Mem) bool) ([]*ir.Stmt, map[*ir.Mem]int64) {
	z := leaner{fits: fits, scales: map[*ir.Mem]int64{}, defs: map[*ir.Var]*ir.Expr{}, sums: map[*ir.Var]sum{}, depths: map[*ir.Var]int{}}
	return z.Nested(func() { z.list(list, 0) }), z.scales
}

type leaner struct {
	ir.Builder
	ring
	fits   func(*ir.Mem) bool
	scales map[*ir.Mem]int64
	defs   map[*ir.Var]*ir.Expr
	sums   map[*ir.Var]sum
	depths map[*ir.Var]int // how many loops are around the definition
}

func (z *leaner) list(list []*ir.Stmt, depth int) {
	inside := func(depth int) func([]*ir.Stmt) []*ir.Stmt {
		return func(list []*ir.Stmt) []*ir.Stmt { return z.Nested(func() { z.list(list, depth) }) }
	}
	for _, s := range list {
		if s.Var != nil && s.Do != ir.Assign {
			z.depths[s.Var] = depth
		}
		switch {
		case s.Do == ir.For && z.is32(s.Args[0]) && z.is32(s.Args[1]):
			z.depths[s.Var] = depth + 1
			next, end := z.Decl(s.Var.Name, z.expr(ir.To(ir.I32, s.Args[0]))), z.Let("end", z.expr(ir.To(ir.I32, s.Args[1])))
			z.While(ir.Binary(ir.Lt, next.Ref(), end), func(*ir.Label) {
				now := z.Let(s.Var.Name, next.Ref())
				z.Add(&ir.Stmt{Do: ir.Let, Var: s.Var, Args: []*ir.Expr{ir.To(ir.I64, now)}})
				z.list(s.Body, depth+1)
				z.Assign(next, ir.Plus(now, ir.Int(ir.I32, 1)))
			})
		case s.IsLoop():
			z.depths[s.Var] = depth + 1
			z.Add(s.Map(z.expr).Inside(inside(depth + 1)))
		case s.IsAccess() && z.fits(s.Mem):
			out := s.Map(func(e *ir.Expr) *ir.Expr {
				if e == s.Args[0] && !slices.Contains(s.Args[1:], e) {
					return e
				}
				return z.expr(e)
			})
			out.Args[0] = z.offset(s)
			z.Add(out)
		default:
			if s.Do == ir.Let && !s.Args[0].Has(func(e *ir.Expr) bool { return e.Op == ir.Ref && e.Var.Mutable }) {
				z.defs[s.Var] = s.Args[0]
			}
			z.Add(s.Map(z.expr).Inside(inside(depth)))
		}
	}
}

func (z *leaner) def(e *ir.Expr) *ir.Expr {
	for z.defs[e.Var] != nil {
		e = z.defs[e.Var]
	}
	return e
}

func (z *leaner) is32(e *ir.Expr) bool {
	if c, ok := e.Int(); ok {
		return c == int64(int32(c))
	}
	e = z.def(e)
	return e.Op == ir.Convert && e.Args[0].Type.Kind == ir.I32
}

// truncates reports whether e is the low 32 bits of a wide integer.
func truncates(e *ir.Expr) bool {
	return (e.Op == ir.Convert || e.Op == ir.Exact) && e.Type == ir.Scalar(ir.I32) && e.Args[0].Type.IsWide()
}

func (z *leaner) expr(e *ir.Expr) *ir.Expr {
	if !truncates(e) {
		return e.Map(z.expr)
	}
	s := z.sum(e.Args[0])
	return ir.Plus(z.emit(s, 1), ir.Int(ir.I32, s.fixed))
}

func (z *leaner) sum(e *ir.Expr) sum {
	return expand(e, func(e *ir.Expr) sum {
		if s, ok := z.sums[e.Var]; ok {
			return s
		}
		switch def := z.def(e); {
		case def.Op == ir.Convert && truncates(z.def(def.Args[0])):
			s := z.sum(z.def(def.Args[0]).Args[0])
			s.exact = min(s.exact, 32)
			return s
		case def != e && (def.Op == ir.Const || def.Op == ir.Neg || ir.Add <= def.Op && def.Op <= ir.Mul):
			s := z.sum(def)
			if len(s.terms) == 1 && len(s.terms[0].atoms) == 1 && z.atoms[s.terms[0].atoms[0]] == def { // too long to expand
				s = z.atom(e)
			}
			z.sums[e.Var] = s
			return s
		}
		return z.atom(e)
	})
}

func (z *leaner) offset(s *ir.Stmt) *ir.Expr {
	p := z.sum(s.Args[0])
	moving := sum{terms: p.terms, exact: p.exact}
	scale := int64(1) << min(moving.zeros(), p.exact-32, bits.TrailingZeros64(uint64(s.Moved().Size())))
	z.scales[s.Mem] = min(cmp.Or(z.scales[s.Mem], scale), scale)
	near := p.fixed
	index := z.emit(p, scale)
	if near < -margin || near > margin {
		near = p.fixed & (scale - 1)
		index = z.Let("at", ir.Plus(index, ir.Int(ir.I32, (p.fixed-near)/scale)))
	}
	return ir.Plus(ir.Times(ir.To(ir.I64, index), ir.Long(scale)), ir.Long(near))
}

// emit returns the low 32 bits of a sum's terms, divided by a scale. It adds them in an order that lets
// most be shared: from the outermost loop in, and with one multiplication for each product of inputs.
func (z *leaner) emit(s sum, scale int64) *ir.Expr {
	type part struct {
		depth  int
		inputs []int
		factor *ir.Expr
	}
	var parts []part
	for _, t := range s.terms {
		p := part{factor: ir.Int(ir.I32, t.coef/scale)}
		for _, n := range t.atoms {
			if x := z.atoms[n]; x.Op == ir.Ref && x.Var.Input {
				p.inputs = append(p.inputs, n)
			} else {
				x.Visit(func(e *ir.Expr) { p.depth = max(p.depth, 2*z.depthOf(e)) })
				p.factor = ir.Times(ir.To(ir.I32, x.Map(z.expr)), p.factor)
			}
		}
		if p.factor.Op == ir.Const { // the copies in a block differ in these
			p.depth = 1
		}
		if i := slices.IndexFunc(parts, func(q part) bool { return q.depth == p.depth && slices.Equal(q.inputs, p.inputs) }); i >= 0 {
			parts[i].factor = ir.Plus(parts[i].factor, p.factor)
		} else {
			parts = append(parts, p)
		}
	}
	slices.SortStableFunc(parts, func(p, q part) int { return cmp.Or(p.depth-q.depth, slices.Compare(q.inputs, p.inputs)) })
	total := ir.Int(ir.I32, 0)
	for _, p := range parts {
		for _, n := range p.inputs {
			p.factor = ir.Times(ir.To(ir.I32, z.atoms[n]), p.factor)
		}
		total = z.Let("at", ir.Plus(total, z.Let("at", p.factor)))
	}
	return total
}

func (z *leaner) depthOf(e *ir.Expr) int {
	if e.Op != ir.Ref {
		return 0
	}
	return z.depths[e.Var]
}

package transforms

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/transforms/lower"
	"github.com/nugo-gpu/nugo/transforms/pass"
)

// A privateCopy stands in for an operand that is only updated, such as the bins
// of a histogram. It starts as the updates' identity and is merged at the end.
type privateCopy struct {
	of, copy *ir.Mem
	ops      map[string]*ir.Stmt // an update for each kind of field
	bytes    *ir.Expr
}

func (n *work) privatizable() (found []privateCopy) {
	for _, m := range n.Func.Operands {
		p := privateCopy{of: m, ops: map[string]*ir.Stmt{}}
		ok := n.Shared[m] && m.Len != nil && !m.Operand.Cap && len(m.Fields) <= 16
		ir.Walk(n.Body, func(s *ir.Stmt) {
			if s.Mem == m {
				other := p.ops[s.Moved().Kind.String()]
				ok, p.ops[s.Moved().Kind.String()] = ok && s.Do == ir.Update && (other == nil || other.Op == s.Op), s
			}
		})
		if ok && len(p.ops) > 0 {
			p.bytes = ir.Times(m.Len, ir.Long(m.Stride))
			found = append(found, p)
		}
	}
	return found
}

// eachField calls f for each field of one element that is updated.
func (p *privateCopy) eachField(b *ir.Builder, element *ir.Expr, f func(offset *ir.Expr, update *ir.Stmt)) {
	for _, field := range p.of.Fields {
		if u := p.ops[field.Type]; u != nil {
			at := func(i *ir.Expr) {
				f(ir.Plus(ir.Times(element, ir.Long(p.of.Stride)), ir.Long(field.Offset), ir.Times(i, ir.Long(u.Moved().Size()))), u)
			}
			if field.Count == 1 {
				at(ir.Long(0))
			} else {
				b.For("field", ir.Long(0), ir.Long(field.Count), at)
			}
		}
	}
}

func identityOf(u *ir.Stmt) *ir.Expr { return ir.Identity(u.Op, u.Moved().Kind) }

// merge adds the update of the operand by a value, unless nothing went into that: an element
// that no iteration updates is neither written nor, perhaps, on the device.
func (p *privateCopy) merge(b *ir.Builder, offset, value *ir.Expr, u *ir.Stmt) {
	b.If(ir.Binary(ir.Ne, ir.Word(value), ir.Word(identityOf(u))), func() {
		b.Add(&ir.Stmt{Do: ir.Update, Op: u.Op, Mem: p.of, Args: []*ir.Expr{offset, value}})
	})
}

func (n *work) updateCopy(p privateCopy, base *ir.Expr) {
	n.Body = ir.Rewrite(n.Body, func(b *ir.Builder, s *ir.Stmt) {
		if s.Mem == p.of {
			s = s.Copy()
			s.Mem, s.Args[0] = p.copy, ir.Plus(base, s.Args[0])
		}
		b.Add(s)
	})
	n.Distinct = true
	n.Note("%s is updated in private copies, which are then merged", p.of.Name)
}

// pitch is the distance between work-items' copies, which keeps them off each other's cache lines.
func (p *privateCopy) pitch() *ir.Expr {
	return ir.Binary(ir.And, ir.Plus(p.bytes, ir.Long(255)), ir.Long(-128))
}

// privatize gives each work-item of a CPU its copies, and adds their initialisation to b.
func (n *work) privatize(b *ir.Builder, v *Variant, item *ir.Expr) []privateCopy {
	a, loops := n.Analyze()
	copies, g := n.privatizable(), n.Graph
	for i := range copies {
		p := &copies[i]
		p.copy = &ir.Mem{Name: p.of.Name + "Private", Space: ir.Global, Stride: p.of.Stride}
		bytes := a.Range(p.bytes)
		n.Demand(g.Min(g.LE(bytes, g.Max(g.Const(64<<10), g.Div(a.Cost(loops[:1]), g.Units))), g.LE(g.Mul(bytes, g.Units), g.Const(1<<28))),
			p.of.Name+" is small beside the work")
		base := b.Let("mine", ir.Times(item, p.pitch()))
		b.For("e", ir.Long(0), p.of.Len, func(e *ir.Expr) {
			p.eachField(b, e, func(offset *ir.Expr, u *ir.Stmt) { b.Store(p.copy, ir.Plus(base, offset), identityOf(u)) })
		})
		n.updateCopy(*p, base)
	}
	return copies
}

// addMerging adds the step that merges the copies of all items, in order.
func (c *cpuSchedule) addMerging(p privateCopy, items *analysis.Node) {
	const chunk = 4096
	g, v, a := c.Graph, c.v, analysis.Analyze(c.Graph, nil)
	v.Scratch = append(v.Scratch, pass.Buffer{Mem: p.copy, Size: g.Mul(items, g.Add(a.Range(p.bytes), g.Const(255)))})
	var b ir.Builder
	from := b.Let("from", ir.Times(ir.Position(ir.GlobalID, 0), ir.Long(chunk)))
	b.For("item", ir.Long(0), g.Word("items", items), func(item *ir.Expr) {
		b.For("e", from, ir.Binary(ir.Min, ir.Plus(from, ir.Long(chunk)), p.of.Len), func(e *ir.Expr) {
			p.eachField(&b, e, func(offset *ir.Expr, u *ir.Stmt) {
				p.merge(&b, offset, b.Load("share", u.Moved(), p.copy, ir.Plus(ir.Times(item, p.pitch()), offset)), u)
			})
		})
	})
	v.Steps = append(v.Steps, c.tiled("merge", lower.Updates(b.List, func(*ir.Mem) bool { return true }), g.Ceil(a.Range(p.of.Len), g.Const(chunk))))
}

// privatizeInGroups gives each work-group of a GPU its copies, in local memory. It
// adds their initialisation to b, and returns a function that adds their merging.
func (n *work) privatizeInGroups(b *ir.Builder) (merge func()) {
	const room = 16 << 10
	a, copies := analysis.Analyze(n.Graph, nil), n.privatizable()
	each := func(f func(p *privateCopy, offset *ir.Expr, u *ir.Stmt)) {
		for i := range copies {
			p := &copies[i]
			lower.Together(b, p.of.Len, func(e *ir.Expr) { p.eachField(b, e, func(offset *ir.Expr, u *ir.Stmt) { f(p, offset, u) }) })
		}
	}
	for i := range copies {
		p, size := &copies[i], int64(room/len(copies))&^7
		bytes := a.Range(p.bytes)
		if bytes.Static.Within(plan.Interval{Hi: size}) {
			size = bytes.Static.Hi
		}
		p.copy = &ir.Mem{Name: p.of.Name + "Private", Space: ir.Local, Size: size}
		n.Demand(n.Graph.LE(bytes, n.Graph.Const(size)), p.of.Name+" fits in local memory")
		n.updateCopy(*p, ir.Long(0))
	}
	each(func(p *privateCopy, offset *ir.Expr, u *ir.Stmt) { b.Store(p.copy, offset, identityOf(u)) })
	b.Add(&ir.Stmt{Do: ir.Barrier})
	return func() {
		b.Add(&ir.Stmt{Do: ir.Barrier})
		each(func(p *privateCopy, offset *ir.Expr, u *ir.Stmt) {
			p.merge(b, offset, b.Load("share", u.Moved(), p.copy, offset), u)
		})
	}
}

package draft

import (
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/analysis"
	"github.com/nugo-gpu/nugo/transforms/schedule"
)

// A PrivateCopy stands in for an operand that is only updated, such as the bins
// of a histogram. It starts as the updates' identity and is merged at the end.
type PrivateCopy struct {
	Of, Copy *ir.Mem
	ops      map[string]*ir.Stmt // an update for each kind of field
	Bytes    *ir.Expr
}

// Privatizable returns a copy, still without memory, for each operand that can have one.
func (d Draft) Privatizable() (found []PrivateCopy) {
	for _, m := range d.Func.Operands {
		p := PrivateCopy{Of: m, ops: map[string]*ir.Stmt{}}
		ok := d.Shared[m] && m.Len != nil && !m.Operand.Cap && len(m.Fields) <= 16
		ir.Walk(d.Body, func(s *ir.Stmt) {
			if s.Mem == m {
				other := p.ops[s.Moved().Kind.String()]
				ok, p.ops[s.Moved().Kind.String()] = ok && s.Do == ir.Update && (other == nil || other.Op == s.Op), s
				// With no test at launch, the element may be one iteration's own, whose sum must have Go's bits.
				rounded := s.Writes() && s.Moved().IsFloat() && (s.Op == ir.Add || s.Op == ir.Mul)
				ok = ok && (!rounded || d.Basis != schedule.Checked)
			}
		})
		if ok && len(p.ops) > 0 {
			p.Bytes = ir.Times(m.Len, ir.Long(m.Stride))
			found = append(found, p)
		}
	}
	return found
}

// EachField calls f for each field of one element that is updated.
func (p *PrivateCopy) EachField(b *ir.Builder, element *ir.Expr, f func(offset *ir.Expr, update *ir.Stmt)) {
	for _, field := range p.Of.Fields {
		if u := p.ops[field.Type]; u != nil {
			at := func(i *ir.Expr) {
				f(ir.Plus(ir.Times(element, ir.Long(p.Of.Stride)), ir.Long(field.Offset), ir.Times(i, ir.Long(u.Moved().Size()))), u)
			}
			if field.Count == 1 {
				at(ir.Long(0))
			} else {
				b.For("field", ir.Long(0), ir.Long(field.Count), at)
			}
		}
	}
}

// IdentityOf returns the value that an update leaves any other unchanged with.
func IdentityOf(u *ir.Stmt) *ir.Expr { return ir.Identity(u.Op, u.Moved().Kind) }

// Merge adds the update of the operand by a value, unless nothing went into that: an element
// that no iteration updates is neither written nor, perhaps, on the device.
func (p *PrivateCopy) Merge(b *ir.Builder, offset, value *ir.Expr, u *ir.Stmt) {
	b.If(ir.Binary(ir.Ne, ir.Word(value), ir.Word(IdentityOf(u))), func() {
		b.Add(&ir.Stmt{Do: ir.Update, Op: u.Op, Mem: p.Of, Args: []*ir.Expr{offset, value}})
	})
}

// UpdateCopy sends the updates of an operand to its copy, which starts at base.
func (d Draft) UpdateCopy(p PrivateCopy, base *ir.Expr) Draft {
	// A copy would round an inner loop's sum into its iteration's own element differently. With fewer elements than iterations, they are shared.
	if !d.Func.FastMath && ir.Contains(d.Body, func(s *ir.Stmt) bool { return s.Mem == p.Of && s.Ordered }) {
		g := d.Graph
		d.Demand(g.Not(g.LE(d.Trips[0], analysis.Analyze(g, nil).Range(p.Of.Len))), p.Of.Name+" has fewer elements than the loop has iterations")
	}
	d.Body = ir.Rewrite(d.Body, func(b *ir.Builder, s *ir.Stmt) {
		if s.Mem == p.Of {
			s = s.Copy()
			s.Mem, s.Args[0] = p.Copy, ir.Plus(base, s.Args[0])
		}
		b.Add(s)
	})
	d.Distinct = true
	d.Note("%s is updated in private copies, which are then merged", p.Of.Name)
	return d
}

// NothingPrivate is the reason to refuse Private where Privatizable finds nothing.
const NothingPrivate = "private needs an operand that several iterations update, and that the loop uses in no other way"

package engine

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
)

// A Check holds what an isolated launch computed, until the original loop has run.
type Check struct {
	in         *instance
	where      string
	reference  string // where the loop runs the second time
	fault      *plan.Fault
	state      []uint64
	magnitudes []float64
	terms      int64
	outputs    []placed
	// phase, if not nil, says that in is the last phase of a loop whose order matters.
	phase *lastPhase

	// stop, if not nil, makes the Check only a stopwatch for the original loop.
	stop func()
}

// placed is an output, and where the program has the same elements.
type placed struct {
	output
	home unsafe.Pointer
	// If one of these is not nil, home must be found again.
	onStack *source
	row     *sliceHeader
}

// newCheck takes what r, which is isolated, has computed. The outputs share the clones' memory.
func (r *run) newCheck() *Check {
	c := &Check{in: r.instance, where: "on goroutines", reference: "in plain Go", fault: r.fault, state: slices.Clone(r.state), magnitudes: r.magnitudes, terms: r.cost()}
	if d := r.pieces[0].device; d != nil {
		c.where = "on " + d.Name
	}
	remade := r.remade()
	for k := range r.ops {
		o, use := &r.ops[k], &r.pieces[0].variant.Uses[k]
		var written span
		for i := range r.pieces {
			written = written.Hull(r.pieces[i].touches[k].write)
		}
		switch {
		case written.IsEmpty():
		case o.Kind == plan.Rows:
			for _, s := range r.tables.gathered {
				if int(s.operand) == k {
					name := o.Name
					if o.Class == 0 {
						name = fmt.Sprintf("%s[%d]", r.ops[k-1].Name, s.entry)
					}
					c.outputs = append(c.outputs, placed{output: output{name, 0, o.Elem, use, bytesAt(unsafe.Add(o.base, s.offset), s.size)}, home: s.home, row: remade[s.home]})
				}
			}
		case o.Kind == plan.InPlace:
			p := placed{output: output{o.Name, -1, o.Elem, use, bytesAt(o.base, o.size)}, home: o.home}
			if o.copied {
				p.onStack = o.source
			}
			c.outputs = append(c.outputs, p)
		default:
			first, end := written.Lo/o.Elem, (written.Hi+o.Elem-1)/o.Elem
			data := bytesAt(o.base, o.size)[first*o.Elem : end*o.Elem]
			c.outputs = append(c.outputs, placed{output: output{o.Name, first, o.Elem, use, data}, home: unsafe.Add(o.home, first*o.Elem)})
		}
	}
	return c
}

// element names the scalar at a byte offset of an isolated launch's kth operand.
func (r *run) element(k int, offset, size int64) string {
	o := &r.ops[k]
	out := output{name: o.Name, elem: o.Elem, use: &r.pieces[0].variant.Uses[k]}
	if o.Kind == plan.InPlace {
		out.first = -1
	}
	for _, s := range r.tables.gathered {
		if o.Class > 0 && int(s.operand) == k && s.offset <= offset && offset < s.offset+s.size {
			return out.element(offset-s.offset, size)
		}
	}
	for _, w := range r.tables.rows {
		if int(w.operand) != k {
			continue
		}
		if start := r.tables.words[k-1][entryWords*w.entry]; start <= offset && offset < start+w.size {
			out.name, offset = fmt.Sprintf("%s[%d]", r.ops[k-1].Name, w.entry), offset-start
			break
		}
	}
	return out.element(offset, size)
}

// Verify compares c with what the original loop left in the roots.
func (c *Check) Verify(roots []Root) *Failure {
	if c.stop != nil {
		c.stop()
		return nil
	}
	in := c.in
	if c.phase != nil {
		var failure *Failure
		if roots, failure = c.phase.resume(c, roots); failure != nil {
			return failure
		}
	}
	if f := c.fault; f != nil {
		check := &in.Checks[f.Check]
		return in.failure(fmt.Errorf("NU_CHECK: it panics %s (%s: %s), but not %s", c.where, check.Pos, check.Message(f.X, f.Y), c.reference))
	}
	var d *difference
	for i := 0; d == nil && i < len(c.outputs); i++ {
		o := &c.outputs[i]
		want := make([]byte, len(o.data))
		if o.row != nil {
			o.home = o.row.data
		}
		if o.onStack != nil {
			copy(want, bytesAt(o.onStack.find(roots), int64(len(want))))
		} else {
			coherence.Snapshot(want, bytesAt(o.home, int64(len(want))))
		}
		d = o.compare(want)
	}
	if d == nil {
		want := make([]uint64, len(in.results))
		for i := range in.results {
			want[i] = in.results[i].bits(in.results[i].find(roots))
		}
		d = in.compareResults(c.state, want, c.magnitudes, c.terms)
	}
	if d == nil {
		return nil
	}
	return in.failure(errors.New("NU_CHECK: " + d.describe(c.where, c.reference) + "; are the iterations independent?"))
}

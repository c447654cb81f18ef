package engine

import (
	"slices"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// A launch that can fault must be waited for. But where sizes alone decide the checks, as they do
// for most loops over rows, a launch with the sizes of one that passed will pass too. Callers hold device.Mu.

// sizes are all that decided the checks of a launch.
type sizes struct {
	words  []uint64
	tables []unsafe.Pointer // copies that a scope has interned, which never change
}

// passed has the latest sizes with which each loop has run without a fault.
var passed = map[*instance][]sizes{}

// sizesOf sets r.args.sizes, and reports whether they decide p's checks.
func (r *run) sizesOf(p *piece) bool {
	if r.ChecksRestOn == nil || r.hasRetry || r.hasTables && !r.tables.kept || r.isolated {
		return false
	}
	s := &r.args.sizes
	s.words, s.tables = append(s.words[:0], uint64(r.first), uint64(p.first), uint64(p.count)), s.tables[:0]
	for _, i := range r.ChecksRestOn {
		s.words = append(s.words, r.values[i])
	}
	for k := range r.ops {
		if o := &r.ops[k]; o.Table && o.size > 0 {
			s.tables = append(s.tables, o.base)
		}
	}
	return true
}

// repeats reports whether p is known not to fault.
func (r *run) repeats(p *piece) bool {
	return r.sizesOf(p) && slices.ContainsFunc(passed[r.instance], func(s sizes) bool {
		return slices.Equal(s.words, r.args.sizes.words) && slices.Equal(s.tables, r.args.sizes.tables)
	})
}

// notePassed records that p has ended without a fault.
func (r *run) notePassed(p *piece) {
	const remembered = 8
	if !r.sizesOf(p) {
		return
	}
	list := passed[r.instance]
	if len(list) < remembered {
		list = append(list, sizes{})
	}
	oldest, s := list[len(list)-1], &r.args.sizes
	copy(list[1:], list)
	list[0] = sizes{append(oldest.words[:0], s.words...), append(oldest.tables[:0], s.tables...)}
	passed[r.instance] = list
}

var unwritten perDevice[device.Mailbox]

// noFault returns a fault report for kernels that will not write it.
func noFault(q *device.Queue) (_ device.Mem, err error) {
	m := unwritten.on(q.Device)
	if m.IsOpen() {
		return m.Mem(), nil
	}
	if err = m.Open(q, plan.FaultWords, "fault report", coherence.Alloc); err == nil {
		err = m.Fill(q, 0xff)
	}
	if err == nil {
		err = q.Last().Block("other streams will use the same fault report")
	}
	if err != nil {
		m.Close(q.Last())
		return device.Mem{}, err
	}
	return m.Mem(), nil
}

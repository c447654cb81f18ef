package engine

import (
	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// arguments is what the piece being enqueued passes to its kernels.
type arguments struct {
	words    []uint64
	indirect device.Mailbox
	mems     []device.Mem
	uses     []coherence.Use // for each operand; without a Region if it needs none
	scratch  []*device.Buffer
	traced   []record.Use
	sizes    sizes
}

func (r *run) wordCount(v *variant) int { return max(len(r.values)+len(r.ops)+len(v.Words), 1) }

// fillWords sets the words, with every operand at offset zero.
func (r *run) fillWords(p *piece) []uint64 {
	words := resize(r.args.words, r.wordCount(p.variant))
	clear(words[copy(words, r.values):])
	for k := 0; r.hasTables && k < len(r.ops); k++ {
		if o := &r.ops[k]; o.Class > 0 && o.scattered { // its offsets are addresses
			words[len(r.values)+k] = uint64(-addressOf(o.base))
		}
	}
	for i, n := range p.variant.Words {
		if v := p.vals[n]; !v.IsEmpty() {
			words[len(r.values)+len(r.ops)+i] = uint64(v.Lo)
		}
	}
	r.args.words = words
	return words
}

// prepareOperands makes the operands current on p's device, and sets the words and the operands' buffers.
func (r *run) prepareOperands(p *piece) error {
	a := &r.args
	anchor, anchorAt, err := p.queue.Anchor()
	if err != nil {
		return err
	}
	a.uses, a.mems, a.traced = resize(a.uses, len(r.ops)), a.mems[:0], a.traced[:0]
	coherence.Begin()
	for k := range r.ops {
		o, t, u := &r.ops[k], &p.touches[k], &a.uses[k]
		switch {
		case t.all().IsEmpty():
			u.Region = nil
			continue
		case o.resident():
			u.Region = o.array.Lend(!t.write.IsEmpty())
		default:
			u.Region = r.clusterOf(o).region
		}
		start := addressOf(o.base) - u.Region.Address().Lo
		u.Name, u.Pos, u.Dense = o.Name, r.Pos, t.dense
		switch {
		// The rest of a region may be rows that this launch writes.
		case len(r.pieces) > 1 || r.hasTables || r.private.Overlaps(t.all().Shift(addressOf(o.base))):
			u.Lasting = span{}
		case o.resident():
			u.Lasting = span{Hi: o.size}.Shift(start).Meet(span{Hi: u.Region.Address().Len()})
		default:
			u.Lasting = span{Hi: u.Region.Address().Len()}
		}
		u.Read, u.Write = t.read.Shift(start), t.write.Shift(start)
		u.Pin()
	}
	offsets := r.fillWords(p)[len(r.values):]
	for k := range r.ops {
		o, u := &r.ops[k], &a.uses[k]
		if u.Region == nil {
			if a.mems = append(a.mems, anchor); o.scattered && o.base != nil {
				offsets[k] += uint64(addressOf(o.base) - int64(anchorAt))
			}
			continue
		}
		if err := u.Prepare(p.queue); err != nil {
			return err
		}
		a.mems = append(a.mems, u.Mem)
		offsets[k] = uint64(u.Offset + addressOf(o.base) - u.Region.Address().Lo)
		if record.On() {
			a.traced = u.Describe(a.traced)
		}
	}
	return nil
}

// prepareBuffers adds the arguments that follow the operands.
func (r *run) prepareBuffers(p *piece) (err error) {
	a, q, v := &r.args, p.queue, p.variant
	for _, n := range v.Scratch {
		b, err := coherence.Alloc(q, p.number(n))
		if err != nil {
			return err
		}
		a.scratch, a.mems = append(a.scratch, b), append(a.mems, b.Mem)
	}
	open := func(m *device.Mailbox, words int64, name string) bool {
		if err == nil {
			if err = m.Open(q, words, name, coherence.Alloc); err == nil && m != &a.indirect {
				a.mems = append(a.mems, m.Mem())
			}
		}
		return err == nil
	}
	if r.Record > 0 {
		open(&p.records, p.number(v.Records)*int64(r.Record), "partial reductions")
	}
	if v.Faults && r.grid != nil && err == nil {
		var slot device.Mem
		slot, err = q.FaultSlot()
		a.mems = append(a.mems, slot)
	} else if v.Faults && err == nil && r.repeats(p) {
		var report device.Mem
		report, err = noFault(q)
		a.mems = append(a.mems, report)
	} else if v.Faults && err == nil && p.takeReport() {
		a.mems = append(a.mems, p.fault.Mem())
	} else if v.Faults && open(&p.fault, plan.FaultWords, "fault report") {
		err = p.fault.Fill(q, 0xff)
	}
	if v.Prints && open(&p.log, plan.LogWords, "println log") {
		err = p.log.Fill(q, 0)
	}
	if v.Claims && err == nil {
		var claims device.Mem
		claims, err = q.Claims()
		a.mems = append(a.mems, claims)
	}
	if r.follows && err == nil {
		err = r.followerBuffers(p)
	}
	if v.Indirect && open(&a.indirect, int64(len(a.words)), "arguments") {
		copy(a.indirect.Words(), a.words)
		err = a.indirect.Send(q)
	}
	return err
}

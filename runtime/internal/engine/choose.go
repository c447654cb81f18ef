package engine

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/cl"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// A piece is a range of the outermost loop's iterations, and how it will run.
type piece struct {
	first, count int64
	device       *device.Device // nil for goroutines
	alone        bool           // one core runs it

	tried   int // how many candidates pick has looked at
	variant *variant
	vals    []plan.Interval
	touches []touch // for each operand
	kernels []*device.Kernel
	grids   []cl.Range // for each step

	queue               *device.Queue
	last                device.Ticket // the last of its commands, but for downloads
	records, fault, log device.Mailbox
}

// A touch is the bytes of an operand that a piece may read and write.
type touch struct {
	read, write span
	dense       bool
}

func (t *touch) all() span { return t.read.Hull(t.write) }

func (p *piece) reset(first, count int64, d *device.Device) {
	p.first, p.count, p.device, p.alone, p.tried = first, count, d, false, 0
}

// number returns the value of a node that is a size.
func (p *piece) number(n plan.Node) int64 {
	if v := p.vals[n]; !v.IsEmpty() {
		return max(v.Hi, 0)
	}
	return 0
}

func (p *piece) scratch() (total, largest int64) {
	for _, n := range p.variant.Scratch {
		size := min(p.number(n), 1<<56)
		total, largest = total+size, max(largest, size)
	}
	return total, largest
}

// candidate returns the nth variant to consider, which may be nil: the tuned one, then the plan's.
func (r *run) candidate(n int, d *device.Device) *variant {
	target := plan.Host
	if d != nil {
		target = d.Target()
	}
	switch {
	case r.trial != nil:
		if n == 0 {
			return r.trial.variant
		}
	case n == 0:
		if d == nil || r.grid != nil {
			break
		}
		if t := r.tuning(d); t.winners.Load() != nil {
			return t.winner(r.sizeClass())
		}
	case r.grid != nil || r.variants[n-1].Target == target && !r.variants[n-1].Trial:
		return r.variants[n-1]
	}
	return nil
}

// pick moves p on to the next variant that can run it. If there is none, the
// error is a refusal unless the device is to blame.
func (r *run) pick(p *piece) error {
	var unable error
	var unmet *plan.Requirement
	refused := refusal("it has no variant for this device")
	for p.tried <= len(r.variants) {
		v := r.candidate(p.tried, p.device)
		if p.tried++; v == nil {
			continue
		}
		r.evaluate(p, v)
		if i := slices.IndexFunc(v.Require, func(need plan.Requirement) bool { return !p.vals[need.Node].Holds() }); i >= 0 {
			unmet = &v.Require[i]
		} else if why := r.objection(p); why != "" {
			refused, unmet = refusal(why), nil
		} else if err := r.inability(p); err != nil {
			unable = cmp.Or(err, unable)
		} else {
			return nil
		}
	}
	if unable != nil {
		return unable
	}
	if unmet != nil {
		return refusal("it could not be shown that " + unmet.Why)
	}
	return refused
}

func (r *run) evaluate(p *piece, v *variant) {
	inputs := plan.Inputs{Params: r.values, First: r.first + p.first, Count: p.count}
	if p.alone {
		inputs.Units = 1
	} else if p.device != nil {
		inputs.Units = p.device.Units
	} else {
		inputs.Units = int64(runtime.GOMAXPROCS(0))
	}
	p.variant, p.vals, p.touches = v, resize(p.vals, len(v.Program)+1), resize(p.touches, len(r.ops))
	v.memo.eval(p.vals, &inputs)
	for k := range r.ops {
		o, use := &r.ops[k], &v.Uses[k]
		t, anywhere := &p.touches[k], r.grid != nil || o.Kind == plan.Rows
		t.read, t.write = p.bytes(use.Read, o.size, anywhere), p.bytes(use.Write, o.size, anywhere)
		t.dense = use.Dense != 0 && p.vals[use.Dense].Holds() && !anywhere
	}
}

// bytes returns the part of an operand that a node of its use names or, if its accesses may be anywhere, all of it.
func (p *piece) bytes(n plan.Node, size int64, anywhere bool) span {
	if n != 0 && anywhere {
		return span{Hi: size}
	}
	if lo, hi := max(p.vals[n].Lo, 0), min(p.vals[n].Hi, size-1); lo <= hi {
		return span{Lo: lo, Hi: hi + 1}
	}
	return span{}
}

// objection says which overlap rules out p's variant, if any does.
func (r *run) objection(p *piece) string {
	if r.grid != nil { // a kernel's threads are not a loop's iterations: what overlaps is its author's affair
		return ""
	}
	for a := range r.ops {
		if r.ops[a].Kind == plan.Rows || r.ops[a].Table { // distinctRows has seen to them
			continue
		}
		start := addressOf(r.ops[a].home)
		touched, written := p.touches[a].all().Shift(start), p.touches[a].write.Shift(start)
		for _, v := range r.watched {
			if v.addresses.Overlaps(written) || v.isResult && v.addresses.Overlaps(touched) {
				return "one of its variables lies in a slice or array that it uses"
			}
		}
		for b := range a {
			if r.ops[b].Kind == plan.Rows || r.ops[b].Table {
				continue
			}
			other := addressOf(r.ops[b].home)
			meet := written.Overlaps(p.touches[b].all().Shift(other)) || touched.Overlaps(p.touches[b].write.Shift(other))
			// A loop that may have to run again must leave its inputs as they were.
			if meet && (r.hasRetry || !p.variant.Harmless(p.vals, a, b, other-start)) {
				return "what it writes overlaps other data that it uses"
			}
		}
	}
	return ""
}

// inability says why p's device cannot run its variant, if that is plain without building it.
func (r *run) inability(p *piece) error {
	d := p.device
	if d == nil {
		return nil
	}
	if total, largest := p.scratch(); total > d.Capacity/2 || largest > d.MaxBuffer || r.lean && total > 0 {
		return fmt.Errorf("%s has no room for %s of working memory", d.Name, byteCount(total))
	}
	if p.variant.Faults && !d.Atomics64 && r.lastIteration(p) > plan.NarrowIterations {
		return fmt.Errorf("%s lacks 64-bit atomics, so it cannot report a panic beyond iteration %d; run fewer at once", d.Name, plan.NarrowIterations)
	}
	return d.Lacks(&p.variant.Needs)
}

// lastIteration bounds the numbers that p's parallel iterations, or threads, have in a fault report.
func (r *run) lastIteration(p *piece) float64 {
	if r.grid != nil {
		return float64(r.grid.Global[0]) * float64(max(r.grid.Global[1], 1)) * float64(max(r.grid.Global[2], 1))
	}
	n := float64(r.first + p.first + p.count)
	for _, inner := range p.innerTrips() {
		n *= float64(p.number(inner))
	}
	return n
}

// innerTrips returns the counts of the parallel loops within the outermost.
func (p *piece) innerTrips() []plan.Node { return p.variant.Trips[min(1, len(p.variant.Trips)):] }

// ready builds p's kernels. If they cannot have the groups that they need, it moves on to the next variant.
func (r *run) ready(p *piece) (err error) {
	for {
		p.kernels, err = r.kernels(p.variant, p.device)
		if tuned := p.tried == 1; err != nil && (!tuned || errors.Is(err, errBuilding)) {
			return err
		}
		p.grids = resize(p.grids, len(p.kernels))
		for i := 0; err == nil && i < len(p.kernels); i++ {
			if r.shapeGrid(p, i); !p.kernels[i].Allows(&p.grids[i]) {
				err = groupTooLarge(p.grids[i], p.device, p.kernels[i])
			} else if p.device.CutsLoops && r.grid == nil {
				err = r.tooLong(p, &p.grids[i])
			}
		}
		if err == nil || r.pick(p) != nil {
			return err
		}
	}
}

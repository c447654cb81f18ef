package engine

import (
	"cmp"
	"unsafe"

	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// onDevices runs the launch on r.devices. Unless it must wait, it returns once the work is queued.
func (r *run) onDevices() error {
	scope, err := r.arrange()
	if err != nil {
		return cmp.Or(syncScope(&r.private, "the loop does not run on the device", r.Pos), err)
	}
	called := r.findEntries() && r.isShort()
	if err := r.goAhead(scope == r.scope && !called); err != nil {
		return err
	}
	if !r.follows && r.mayWait(scope) {
		return r.wait()
	} else if called {
		return r.directly()
	}
	if err := r.settleScope(); err != nil {
		return cmp.Or(syncScope(&r.private, "the loop does not run on the device", r.Pos), err)
	}
	if err = r.submit(scope); err == nil {
		r.scatter()
	}
	return err
}

// arrange decides on the pieces and their kernels, and returns the scope for their plain memory.
func (r *run) arrange() (*coherence.Scope, error) {
	r.forgetKept()
	if err := r.prepareRows(); err != nil {
		return nil, err
	}
	if err := r.cut(); err != nil {
		return nil, err
	}
	for i := range r.pieces {
		if err := r.ready(&r.pieces[i]); err != nil {
			return nil, err
		}
	}
	scope, err := r.chooseScope()
	if err != nil {
		return nil, err
	}
	r.useKept()
	return scope, r.borrow(false, "a loop must treat the array as a plain slice")
}

// rowsInPlace reports whether the device can use rows where they are. Coherence does not see them there, so it could not order pieces.
func (r *run) rowsInPlace() bool { return r.devices[0].Flat && r.wanted() == 1 && r.config.Memory == 0 }

// submit enqueues the pieces, and waits for them if anything is due on the host.
func (r *run) submit(scope *coherence.Scope) (err error) {
	device.Mu.Lock()
	defer device.Mu.Unlock()
	n := 0
	for ; n < len(r.pieces) && err == nil; n++ {
		err = r.enqueuePiece(n, scope)
	}
	pieces := r.pieces[:n]
	for i := range pieces {
		// Only now does the stream follow its lanes, or each piece would have waited for the one before.
		if p := &pieces[i]; p.queue != nil && len(r.pieces) > 1 {
			q, failure := r.stream.Queue(p.device)
			if failure == nil {
				failure = q.Follow(p.queue)
			}
			err = cmp.Or(err, failure)
		}
	}
	err = cmp.Or(err, r.private.Sync("the loop wrote it, and the host goes on to use it", r.Pos))
	for i := range pieces {
		p := &pieces[i]
		if p.queue == nil {
			continue
		}
		if r.leaves && r.started && err == nil {
			r.leaveOutcome(p)
		}
		if p.records.IsOpen() || p.fault.IsOpen() || p.log.IsOpen() || r.hasTables && !r.tables.kept || err != nil {
			err = cmp.Or(err, p.last.Wait("the host needs the loop's outcome"))
		} else {
			err = p.queue.Pace()
		}
	}
	r.startOutcome()
	for i := range pieces {
		if p := &pieces[i]; p.queue != nil {
			if err == nil {
				if r.collect(p); r.fault == nil && p.fault.IsOpen() {
					r.notePassed(p)
					leaveReport(p.device, &p.fault, p.last)
				}
			}
			p.closeMailboxes()
		}
	}
	if err == nil {
		err = r.trim()
	}
	return err
}

func (p *piece) closeMailboxes() {
	p.records.Close(p.last)
	p.fault.Close(p.last)
	p.log.Close(p.last)
}

func (r *run) enqueuePiece(n int, scope *coherence.Scope) (err error) {
	p := &r.pieces[n]
	p.last = device.Ticket{}
	if p.queue, err = r.stream.Queue(p.device); err == nil && len(r.pieces) > len(r.devices) {
		p.queue, err = p.queue.Lane(n)
	}
	switch {
	case err != nil:
	case r.tight:
		if err = scope.Shrink(2*len(r.ops)*len(r.devices), "the loop's data does not fit on the device"); err == nil {
			err = r.claim(r.pieces[n:n+1], scope)
		}
	case n == 0:
		if err = r.claim(r.pieces, scope); err == nil {
			err = r.exchange()
		}
	}
	if err != nil {
		return err
	}
	launched, err := r.launchPiece(p)
	if err != nil && !launched && device.IsNoRoom(err) {
		// As coherence.WithRoom does; but once a step has been launched, it is too late.
		p.closeMailboxes()
		if err = coherence.EvictAll(p.device); err == nil {
			_, err = r.launchPiece(p)
		}
	}
	for k := 0; err == nil && len(r.pieces) > 1 && scope == &r.private && k < len(r.ops); k++ {
		// Each piece brings its own results back, unless the next will only change them again.
		u := &r.args.uses[k]
		if again := n+1 < len(r.pieces) && r.pieces[n+1].touches[k].write.Overlaps(p.touches[k].write); u.Region != nil && !again && !r.ops[k].resident() {
			err = u.Region.Download(p.queue, u.Write, "a piece of the loop wrote it")
		}
	}
	return cmp.Or(err, p.queue.Flush())
}

// launchPiece enqueues p's uploads, its kernels, and the copies of its outcome.
func (r *run) launchPiece(p *piece) (launched bool, err error) {
	a, q := &r.args, p.queue
	if err = r.prepareOperands(p); err == nil {
		err = r.prepareBuffers(p)
	}
	if err == nil {
		err = r.trial.start(q)
	}
	for i := 0; err == nil && i < len(p.kernels); i++ {
		var ran bool
		ran, err = r.launchStep(p, i)
		launched = launched || ran
	}
	if launched {
		r.started = true
		for k := range a.uses {
			if u := &a.uses[k]; u.Region != nil {
				u.Commit(q)
			}
		}
		if r.grid != nil && p.variant.Faults {
			q.ExpectFault(&r.Plan, r.stream)
		}
	}
	due := !r.leaves || !launched
	if err == nil && due && p.fault.IsOpen() {
		err = p.fault.Peek(q, r.Pos)
	}
	for _, m := range [...]*device.Mailbox{&p.records, &p.log} {
		if err == nil && due && m.IsOpen() {
			err = m.Fetch(q, r.Pos)
		}
	}
	p.last = q.Last()
	a.indirect.Close(p.last)
	for _, b := range a.scratch {
		b.ReleaseAfter(p.last)
	}
	clear(a.scratch)
	a.scratch = a.scratch[:0]
	if err == nil {
		err = r.trial.stop(q)
	}
	return launched, err
}

func (r *run) launchStep(p *piece, i int) (launched bool, err error) {
	a, k, grid := &r.args, p.kernels[i], &p.grids[i]
	if isEmpty(grid) {
		return false, nil
	}
	if p.variant.Indirect {
		err = k.SetMem(0, a.indirect.Mem())
	} else {
		err = k.SetValue(0, bytesAt(unsafe.Pointer(&a.words[0]), 8*int64(len(a.words))))
	}
	for n := 0; err == nil && n < len(a.mems); n++ {
		err = k.SetMem(1+n, a.mems[n])
	}
	if err == nil {
		_, err = p.queue.Launch(k, grid, &record.Event{Name: r.Name, Pos: r.Pos, Uses: a.traced, Why: p.variant.Name})
	}
	if err == nil {
		r.timeKernel(p.queue.Last())
	}
	return err == nil, err
}

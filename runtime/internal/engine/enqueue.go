package engine

import (
	"cmp"
	"unsafe"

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
}

// maxRegions keeps searches short in a function that launches on many small slices.
const maxRegions = 64

// onDevices runs the launch on r.devices. Unless it must wait, it returns once the work is queued.
func (r *run) onDevices() error {
	for _, d := range r.devices {
		if err := d.Open(); err != nil {
			return err
		}
	}
	if r.config.Tune > 0 && r.grid == nil && r.trial == nil && !r.isolated {
		if err := r.tune(); err != nil {
			return err
		}
	}
	// Rows in place are invisible to coherence, which then could not order pieces.
	r.placeRows(r.devices[0].Flat && r.wanted() == 1 && r.config.Memory == 0)
	if err := r.cut(); err != nil {
		return err
	}
	for i := range r.pieces {
		if err := r.ready(&r.pieces[i]); err != nil {
			return err
		}
	}
	scope, err := r.chooseScope()
	if err == nil {
		err = r.borrow(false, "a loop must treat the array as a plain slice")
	}
	if err != nil {
		return err
	}
	if err = r.submit(scope); err == nil {
		r.scatter()
	}
	return err
}

// chooseScope returns the caller's scope if the launch can leave its plain memory there.
func (r *run) chooseScope() (*coherence.Scope, error) {
	stay := r.scope != nil && !r.tight && !r.hasTables && !r.isolated
	for k := 0; stay && k < len(r.ops); k++ {
		o := &r.ops[k]
		stay = !o.demoted && !o.copied && (o.array == nil || !r.scope.Overlaps(o.extent()))
	}
	if stay {
		return r.scope, nil
	}
	return &r.private, syncScope(r.scope, "a loop needs its data on the host", r.Pos)
}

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
	waited := false
	for i := range pieces {
		p := &pieces[i]
		if p.queue == nil {
			continue
		}
		if p.records.IsOpen() || p.fault.IsOpen() || p.log.IsOpen() || r.hasTables || err != nil {
			waited, err = true, cmp.Or(err, p.last.Wait("the host needs the loop's outcome"))
		} else {
			err = p.queue.Pace()
		}
	}
	r.startOutcome()
	for i := range pieces {
		if p := &pieces[i]; p.queue != nil {
			if err == nil {
				r.collect(p)
			}
			p.closeMailboxes()
		}
	}
	if err == nil && waited && r.grid == nil && r.Record > 0 && r.hasArrays {
		err = device.FinishedFault() // the results may rest on a kernel that failed
	}
	if err == nil {
		err = scope.Shrink(maxRegions, "the function uses very many slices")
	}
	return err
}

func (r *run) hasPlainMemory() bool {
	for k := range r.ops {
		if !r.ops[k].resident() {
			return true
		}
	}
	return false
}

func (p *piece) closeMailboxes() {
	p.records.Close(p.last)
	p.fault.Close(p.last)
	p.log.Close(p.last)
}

// claim gives the clusters their regions, for these pieces.
func (r *run) claim(pieces []piece, scope *coherence.Scope) (err error) {
	if !r.hasPlainMemory() {
		return nil
	}
	lasting := scope != &r.private
	r.touchedBy(pieces)
	if lasting {
		r.group(scope)
	}
	if !lasting || r.clustersFit(pieces, 1) != nil {
		r.group(nil)
	}
	for i := range r.clusters {
		c := &r.clusters[i]
		// A later loop may write part of what this one only reads.
		if c.region, err = scope.Region(c.base, c.addresses.Len(), c.guarded || lasting, c.name, r.Pos); err != nil {
			return err
		}
	}
	return nil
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
		err = r.claim(r.pieces, scope)
	}
	if err != nil {
		return err
	}
	launched, err := r.launchPiece(p)
	if err != nil && !launched && device.IsNoRoom(err) {
		// Drivers allocate lazily, and have less than they say.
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
			q.ExpectFault(&r.Plan)
		}
	}
	for _, m := range [...]*device.Mailbox{&p.records, &p.fault, &p.log} {
		if err == nil && m.IsOpen() {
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

func (r *run) wordCount(v *variant) int { return max(len(r.values)+len(r.ops)+len(v.Words), 1) }

// fillWords sets the words, with every operand at offset zero.
func (r *run) fillWords(p *piece) []uint64 {
	words := resize(r.args.words, r.wordCount(p.variant))
	clear(words[copy(words, r.values):])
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
		switch *u = (coherence.Use{Name: o.Name, Pos: r.Pos, Dense: t.dense}); {
		case t.all().IsEmpty():
			continue
		case o.resident():
			u.Region = o.array.Lend(!t.write.IsEmpty())
		default:
			u.Region = r.clusterOf(o).region
		}
		start := addressOf(o.base) - u.Region.Address().Lo
		u.Lasting = len(r.pieces) == 1 && (o.resident() || r.private.IsEmpty())
		u.Read, u.Write = t.read.Shift(start), t.write.Shift(start)
		u.Pin()
	}
	offsets := r.fillWords(p)[len(r.values):]
	for k := range r.ops {
		o, u := &r.ops[k], &a.uses[k]
		if u.Region == nil {
			if a.mems = append(a.mems, anchor); o.scattered && o.base != nil {
				offsets[k] = uint64(addressOf(o.base) - int64(anchorAt))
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
	if v.Indirect && open(&a.indirect, int64(len(a.words)), "arguments") {
		copy(a.indirect.Words(), a.words)
		err = a.indirect.Send(q)
	}
	return err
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
	return err == nil, err
}

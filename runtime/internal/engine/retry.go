package engine

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// A launch that may have to be run again must be able to take back its changes to what it both reads and writes.
// A range of which it writes every byte is saved, and restored. Any other may have elements that belong to other
// goroutines, which restoring would overwrite. So the launch is staged: it works on a copy, and stores back only if it succeeds.

// A stage is some of the user's memory, with a copy from before the launch and the one that the launch changes.
type stage struct{ home, before, after []byte }

// A backup is what a launch needs to be taken back.
type backup struct {
	saved   []clone
	stages  []stage
	atomics []atomicCopy
	hasRows bool // among the stages

	buffers [][]byte // which later launches use again
	used    int
}

func (b *backup) buffer(size int64) []byte {
	if b.used++; b.used > len(b.buffers) {
		b.buffers = append(b.buffers, nil)
	}
	b.buffers[b.used-1] = scratchOf(b.buffers[b.used-1], size)
	return b.buffers[b.used-1]
}

func (b *backup) snapshot(home []byte) []byte {
	data := b.buffer(int64(len(home)))
	coherence.Snapshot(data, home)
	return data
}

func (b *backup) reset() {
	clear(b.saved)
	clear(b.stages)
	*b = backup{saved: b.saved[:0], stages: b.stages[:0], buffers: b.buffers}
}

// backUp prepares a launch that may have to be run again.
func (r *run) backUp() (err error) {
	if !r.hasRetry || r.isolated {
		return nil
	}
	var p piece
	p.reset(0, r.trips, nil)
	known := r.pick(&p) == nil
	if known && !p.variant.Faults {
		return nil
	}
	if r.hasAtomics {
		err = r.stageAtomics()
	}
	for k := 0; err == nil && k < len(r.ops); k++ {
		switch o := &r.ops[k]; {
		case !r.updates(k):
		case o.Kind == plan.Rows:
			err = r.stageRows(k)
		case known:
			err = r.protect(o, p.touches[k])
		default:
			err = r.protect(o, touch{write: span{Hi: o.size}})
		}
	}
	return err
}

// updates reports whether a second try could read, in the kth operand, what the first has written.
func (r *run) updates(k int) bool {
	switch o := &r.ops[k]; {
	case !o.mayWrite || o.copied || o.staged || o.isScratch:
		return false
	case o.Class > 0:
		return r.more.classes[o.Class].Updated
	case o.Kind == plan.Rows && r.makesAll(k-1):
		return false
	}
	return r.ops[k].Borrowed || slices.ContainsFunc(r.variants, func(v *variant) bool { return v.Uses[k].Read != 0 })
}

const mayRunAgain = "a loop may have to be run again"

// protect saves or stages an operand that lies in one piece.
func (r *run) protect(o *operand, t touch) (err error) {
	if t.write.IsEmpty() {
		return nil
	}
	b, home, access := &r.tables.backup, bytesAt(o.home, o.size), coherence.Update
	if t.dense {
		access = coherence.Read
	}
	if o.array != nil {
		err = o.array.Borrow(true, mayRunAgain)
	}
	if err == nil && !r.scope.IsEmpty() {
		device.Mu.Lock()
		err = r.scope.ReleaseRow(t.all().Shift(addressOf(o.home)), access, mayRunAgain)
		device.Mu.Unlock()
	}
	if err != nil {
		return err
	}
	written := home[t.write.Lo:t.write.Hi]
	if t.dense {
		b.saved = append(b.saved, clone{b.snapshot(written), written})
		return nil
	}
	pad := addressOf(o.home) % 128
	copied := b.buffer(pad + o.size)[pad:]
	coherence.Snapshot(copied[t.all().Lo:], home[t.all().Lo:t.all().Hi])
	after := copied[t.write.Lo:t.write.Hi]
	b.stages = append(b.stages, stage{written, b.snapshot(after), after})
	o.base, o.demoted, o.staged = unsafe.Pointer(&copied[0]), o.array != nil, true
	return nil
}

// stageRows gathers the kth operand for the whole launch. For a class of objects, that takes all of its component.
func (r *run) stageRows(k int) error {
	t := &r.tables
	if err := r.reclaim(mayRunAgain); err != nil {
		return err
	}
	if class := r.ops[k].Class; class == 0 {
		r.gather(k)
		r.ops[k].staged = true
	} else {
		c := r.more.classes[class].component
		if err := r.placeComponent(c, false); err != nil {
			return err
		}
		for n := range r.ops {
			r.ops[n].staged = r.ops[n].staged || r.more.classes[r.ops[n].Class].component == c
		}
	}
	for _, s := range t.gathered {
		after := bytesAt(unsafe.Add(r.ops[s.operand].base, s.offset), s.size)
		t.backup.stages = append(t.backup.stages, stage{bytesAt(s.home, s.size), s.before[s.offset:], after})
	}
	t.gathered, t.backup.hasRows = t.gathered[:0], true
	return nil
}

// stageAtomics has the launch count in copies. That is right only for changes that commute with other goroutines'.
func (r *run) stageAtomics() (err error) {
	for k := range r.ops {
		if o := &r.ops[k]; o.isAtomic() && !o.copied && !o.commutes() {
			return r.tell("it may have to be run again, and its atomic operations on " + o.Name + " could not be taken back")
		}
	}
	r.tables.backup.atomics, err = r.copyAtomics()
	return err
}

// conclude follows backUp and the launch, whose error is err. If a check that is marked Retry failed first, it returns a
// refusal. That leads to the original loop, unless an instance with more room takes over.
func (r *run) conclude(launched error) (err error) {
	if err = launched; r.hasRetry {
		err = r.commit(launched)
	}
	if err != nil || r.isolated {
		r.unmakeRows()
	}
	return err
}

func (r *run) commit(launched error) error {
	b := &r.tables.backup
	defer b.reset()
	if err := cmp.Or(r.fetchStaged(), launched); err != nil {
		return err
	} else if r.fault != nil && r.Checks[r.fault.Check].Retry {
		return r.undo(&r.Checks[r.fault.Check])
	}
	for _, s := range b.stages {
		coherence.StoreChanged(s.home, s.before, s.after)
	}
	if len(b.atomics) > 0 {
		atomicTurn.RLock()
		defer atomicTurn.RUnlock()
	}
	return applyAtomics(b.atomics, nil)
}

// fetchStaged takes the copies that the launch has worked on out of the scope.
func (r *run) fetchStaged() (err error) {
	for k := range r.ops {
		if o := &r.ops[k]; o.staged && !r.scope.IsEmpty() {
			device.Mu.Lock()
			err = cmp.Or(r.scope.Evict(span{Hi: o.size}.Shift(addressOf(o.base)), mayRunAgain), err)
			device.Mu.Unlock()
		}
	}
	return err
}

func (r *run) undo(check *plan.Check) error {
	const why = "a loop is run again"
	if err := cmp.Or(syncScope(r.scope, why, r.Pos), r.borrow(true, why)); err != nil {
		return err
	}
	for _, c := range r.tables.backup.saved {
		copy(c.original, c.data)
	}
	switch {
	case r.Values.Roomier:
		r.more.outgrown.Store(true)
		return refusal("it needs more memory for each iteration")
	case check.Explicit:
		return r.tell(check.Pos + ": " + check.Text)
	}
	return refusal("a check failed that Go might not have reached")
}

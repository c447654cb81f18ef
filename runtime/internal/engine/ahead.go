package engine

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

// The host runs ahead of a launch if it leaves the launch's sums and its report of faults in the scope's backlog.
// A launch that comes after such a one follows it: its kernels, built a second time with the macros below, take late
// params from the device's memory, and do nothing if a launch before them has faulted. One that cannot follow catches up first.

// followerMacros fills in the hooks that plan.Variant describes. A late param's word is lateMark, the sign bit to flip, and its slot.
func (in *instance) followerMacros() string {
	text := "#define NU_MORE , global const ulong *before, global ulong *after, global const ulong *late\n" +
		fmt.Sprintf("#define NU_FIRST if ((before[0] & before[%d]) != ~0UL) {", plan.FaultSigns-1) +
		" if (!(get_global_id(0) | get_global_id(1) | get_global_id(2))) after[0] = 0; return; }"
	for i, p := range in.Params {
		if strings.HasPrefix(p.Type, "float") {
			text += fmt.Sprintf(" if ((%[1]s & %#[2]xUL) == %#[3]xUL) %[1]s = late[%[1]s & 0xff] ^ (%[1]s & %#[4]xUL);", fmt.Sprintf("words.w[%d]", i), lateMask, lateMark, lateSigns)
		}
	}
	return text + "\n"
}

const (
	lateMark  uint64 = 0x7ff46e75 << 32 // a NaN that no arithmetic makes
	lateMask  uint64 = 0x7fffffff << 32
	lateSigns uint64 = 1<<63 | 1<<31
)

// An offer is what generated code says of the launch under way, beyond its roots.
type offer struct {
	params []lateParam
	// keepsSums says that variables can hold all the results as Lates. The launch then leaves them in sums, if it wishes.
	keepsSums bool
	sums      []*Late
}

type lateParam struct {
	index int
	*Late
}

var offers = sync.Pool{New: func() any { return new(offer) }}

// A Shadow holds the value of a variable while that is late.
type Shadow struct{ Late *Late }

// RunAhead is Run for a caller that confirms the scope before it does anything that outlasts a panic.
// shadows has, for the first roots, nil or the shadow of the variable that the root is a copy of.
func (l *Loop) RunAhead(scope *Scope, stream device.Stream, split int, shadows []*Shadow, roots []Root) (done bool, check *Check, failure *Failure) {
	in, failure := l.instance(roots)
	if failure != nil {
		return false, nil, failure
	}
	o := offers.Get().(*offer)
	defer func() {
		clear(o.params)
		clear(o.sums)
		*o, scope.offer = offer{params: o.params[:0], sums: o.sums[:0]}, nil
		offers.Put(o)
	}()
	var err error
	if in != nil && in.mayFollow(settings.Get()) && stream.IsDefault() && split <= 1 {
		scope.offer, o.keepsSums = o, in.keepsSums(shadows)
	} else {
		err = scope.Confirm()
	}
	for root, s := range shadows {
		if err != nil || s == nil || s.Late == nil {
			continue
		}
		if s.Late.backlog != nil && scope.offer != nil && !in.needsOnHost(root) {
			for i := range in.Params {
				if in.Params[i].Path.Root == root {
					o.params = append(o.params, lateParam{i, s.Late})
				}
			}
		} else {
			err = s.Late.backlog.catchUp()
			storeFloat(roots[root].Ptr, s.Late.bits, s.Late.single)
		}
	}
	if err != nil {
		return false, nil, l.instances[0].failure(err)
	}
	if done, check, failure = l.Run(scope, stream, split, roots); !done {
		return false, check, failure
	}
	for i := range in.Results {
		if s := shadowOf(shadows, &in.Results[i]); s != nil && len(o.sums) > 0 {
			s.Late = o.sums[i]
			storeFloat(in.results[i].find(roots), floatBits(math.NaN(), s.Late.single), s.Late.single)
		} else if s != nil {
			s.Late = nil
		}
	}
	return true, check, failure
}

func storeFloat(at unsafe.Pointer, bits uint64, single bool) {
	if single {
		*(*uint32)(at) = uint32(bits)
	} else {
		*(*uint64)(at) = bits
	}
}

// mayFollow reports whether a launch does nothing that the program could see until it runs on a device or on goroutines.
func (in *instance) mayFollow(config *settings.Settings) bool {
	return !in.hasRetry && !in.hasAtomics && len(in.Prints) == 0 && len(in.Values.Classes)+len(in.Values.Made) == 0 &&
		config.Tune == 0 && !config.Check && !in.isWatched(config)
}

func shadowOf(shadows []*Shadow, p *plan.Param) *Shadow {
	if p.Path.Root < len(shadows) {
		return shadows[p.Path.Root]
	}
	return nil
}

func (in *instance) keepsSums(shadows []*Shadow) bool {
	for i := range in.Results {
		if shadowOf(shadows, &in.Results[i]) == nil {
			return false
		}
	}
	return in.Sums
}

// needsOnHost reports whether more than the kernels use a root, which is a float.
func (in *instance) needsOnHost(root int) bool {
	isRoot := func(param int) bool { return in.Params[param].Path.Root == root }
	return slices.ContainsFunc(in.Results, func(p plan.Param) bool { return p.Path.Root == root }) ||
		slices.ContainsFunc(in.small.params, func(s scalar) bool { return s.root == root }) ||
		slices.ContainsFunc(in.ChecksRestOn, isRoot) ||
		slices.ContainsFunc(in.variants, func(v *variant) bool { return slices.ContainsFunc(v.memo.reads, isRoot) })
}

// ahead is how a launch stands to its scope's backlog.
type ahead struct {
	offer *offer // nil unless the host may run ahead
	whole int64  // the launch's iterations
	// These hold for the slice under way.
	leaves  bool // its outcome goes to the backlog
	follows bool // its kernels are followers
	gated   bool // they may skip themselves
}

// catchUp prepares for a launch that does not follow. It panics if an earlier loop does. The caller must not hold the lock.
func (r *run) catchUp() (err error) {
	if r.leaves, r.follows, r.gated = false, false, false; r.offer == nil {
		return nil
	}
	if b := backlogOf(r.scope); b.mayFault() || slices.ContainsFunc(r.offer.params, func(p lateParam) bool { return p.backlog != nil }) {
		err = b.catchUp()
	}
	for _, p := range r.offer.params {
		r.values[p.index] = p.bits
	}
	return err
}

// goAhead has an arranged launch follow the backlog and add to it, as far as it can. stays says that its memory stays in the scope.
func (r *run) goAhead(stays bool) error {
	p := &r.pieces[0]
	// On a CPU, the wait for a long launch costs less than the core that would build its follower.
	if r.offer == nil || !stays || len(r.pieces) > 1 || r.trips != r.whole || r.automatic && p.device.Flat && !r.isShort() || !r.fitsBacklog(p) {
		return r.catchUp()
	}
	b := backlogOf(r.scope)
	if b != nil && (b.device != p.device || len(b.records)+len(b.reports) >= mostOutcomes || len(b.lates)+r.Record > mostLates) {
		if err := b.catchUp(); err != nil {
			return err
		}
		b = nil
	}
	if r.Record > 0 && !p.device.Shared {
		calculator(p.device, r.automatic) // so that the records need not be copied
	}
	// A launch that only adds up can do no harm with what a faulted one has left.
	gated := b.mayFault() && (p.variant.Faults || r.Guessed || slices.ContainsFunc(p.touches, func(t touch) bool { return !t.write.IsEmpty() }))
	late := slices.ContainsFunc(r.offer.params, func(p lateParam) bool { return p.backlog != nil })
	var kernels []*device.Kernel
	var k []*device.Kernel
	if gated || late {
		kernels = r.followers(p)
	}
	if late {
		k = calculator(p.device, r.automatic)
	}
	if (gated || late) && kernels == nil || late && k == nil || r.looksLate() {
		err := r.catchUp()
		r.leaves = true
		return err
	}
	if r.leaves, r.follows, r.gated = true, gated || late, gated; r.follows {
		p.kernels = kernels
	}
	for i := 0; gated && i < len(p.touches); i++ {
		p.touches[i].dense = false
	}
	return r.nameLates(b, k)
}

// fitsBacklog reports whether the backlog can take p's outcome. Checks that sizes decide are waited for once, and then never.
func (r *run) fitsBacklog(p *piece) bool {
	if r.Record > 0 && !r.offer.keepsSums {
		return false
	} else if !p.variant.Faults {
		return true
	}
	device.Mu.Lock()
	defer device.Mu.Unlock()
	return !r.sizesOf(p) || r.repeats(p)
}

// looksLate reports whether a follower would take some param for a late one that is not.
func (r *run) looksLate() bool {
	return slices.ContainsFunc(r.values, func(w uint64) bool { return w&lateMask == lateMark })
}

// followers returns p's kernels as followers, or nil if it cannot have them yet.
func (r *run) followers(p *piece) []*device.Kernel {
	v, d, in, background := p.variant, p.device, r.instance, r.automatic
	// With fastmath a second build may round otherwise, and when one in the background is ready is a matter of timing.
	if v.Indirect || v.Needs.FastMath && background {
		return nil
	}
	follower := &v.builds.on(d).follower
	kernels, built := follower.ready()
	if !built {
		kernels = follower.ask(background, func() ([]*device.Kernel, error) {
			s := in.source(v)
			s.Name, s.Text, s.Background = s.Name+" following", in.followerMacros()+s.Text, background
			return d.Build(s)
		})
	}
	for i, k := range kernels {
		if !k.Allows(&p.grids[i]) {
			return nil
		}
	}
	return kernels
}

// nameLates sets the words of the late params, and has the calculator k compute them.
func (r *run) nameLates(b *backlog, k []*device.Kernel) (err error) {
	for _, p := range r.offer.params {
		l, word := p.Late, lateMark
		if l.backlog == nil {
			r.values[p.index] = l.bits
			continue
		}
		if l.op == Negate && l.a.backlog != nil { // which spares a launch in y -= a*x
			l, word = l.a, word|signBit(l.single)
		}
		if r.values[p.index] = word | uint64(l.slot); err == nil && l.slot > b.calculated {
			device.Mu.Lock()
			err = b.calculate(k[0])
			device.Mu.Unlock()
		}
	}
	return err
}

// followerBuffers adds the arguments of NU_MORE. The caller holds the lock.
func (r *run) followerBuffers(p *piece) (err error) {
	b := backlogOf(r.scope)
	if err = b.openSlots(); err != nil {
		return err
	}
	var before device.Mem
	after := &b.slots
	if !r.gated {
		before, err = noFault(p.queue)
	} else if before = b.reports[len(b.reports)-1].Mem(); p.fault.IsOpen() {
		after = &p.fault
	}
	r.args.mems = append(r.args.mems, before, after.Mem(), b.slots.Mem())
	return err
}

// leaveOutcome moves the mailboxes of p, which has been launched, to the backlog. The caller holds the lock.
func (r *run) leaveOutcome(p *piece) {
	b := backlogOf(r.scope)
	if b == nil && !p.records.IsOpen() && !p.fault.IsOpen() {
		return
	} else if b == nil {
		b = backlogs.Get().(*backlog)
		b.scope, b.device, b.queue, r.scope.Backlog = r.scope, p.device, p.queue, b
	}
	if b.last = p.queue.Last(); p.fault.IsOpen() {
		b.reports, p.fault = append(b.reports, report{p.fault, r.instance}), device.Mailbox{}
	}
	if !p.records.IsOpen() {
		return
	}
	partial := &records{p.records, r.Record}
	b.records, p.records = append(b.records, partial), device.Mailbox{}
	for i, start := range r.initial {
		l := &Late{op: addUp, bits: start, single: r.results[i].size == 4, records: partial, word: i}
		b.add(l)
		r.offer.sums = append(r.offer.sums, l)
	}
}

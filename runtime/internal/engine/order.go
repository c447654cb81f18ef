package engine

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

// A loop whose order matters runs a piece at a time, in the phases of its plan.Order. tiling.go cuts the pieces.

// A Rest is launch.Rest.
type Rest struct{ Done, Offset int64 }

// An ordered is a launch of a loop whose order matters. It must not hold the scope, which would then leave the stack of every caller.
type ordered struct {
	*plan.Progress
	head   *instance
	plans  []instance // from the head on
	roots  []Root     // on the heap, and followed by the package variables and the Progress
	config *settings.Settings
	stream device.Stream
	split  int

	trips  int64
	whole  placement
	atHome bool
	grain  grain
	joined int64 // how many of the piece's tiles the Final phase runs as one
	check  *Check

	// For a loop that is not exact: the cost of the piece, and the loop's count of work before it.
	pieceWork, counted int64
}

var progresses = sync.Pool{New: func() any { return new(plan.Progress) }}

// RunInOrder is Run for a loop of which some instances have phases. If it is not done, the caller must run the rest.
func (l *Loop) RunInOrder(scope *Scope, stream device.Stream, split int, roots []Root) (done bool, check *Check, rest Rest, failure *Failure) {
	done, check, failure = l.run(scope, stream, split, roots, &rest)
	return done, check, rest, failure
}

func (l *Loop) plansFrom(head *instance) []instance {
	plans := l.instances
	for &plans[0] != head {
		plans = plans[1:]
	}
	return plans
}

// mayLeave reports whether an iteration may end the loop.
func (in *instance) mayLeave() bool {
	return in.Order != nil && slices.ContainsFunc(in.Order.Phases, func(p plan.Phase) bool { return p.Role == plan.Find })
}

// freshen brings the loop's scalars up to date on the host.
func (in *instance) freshen(scope *Scope, roots []Root) *Failure {
	if scope.IsEmpty() || !in.readsFrom(scope.held, roots) {
		return nil
	}
	return in.failure(scope.Sync("a loop reads one of its variables on the host"))
}

// bound returns the value that a bound has now.
func (in *instance) bound(b plan.Bound, roots []Root) int64 {
	if b.Param < 0 {
		return b.Const
	}
	return int64(in.params[b.Param].word(in.params[b.Param].find(roots)))
}

// run runs pieces until the loop is done, or the original loop must take over.
func (o *ordered) run(scope *Scope, roots []Root, rest *Rest) (done bool, check *Check, failure *Failure) {
	in := o.head
	o.atHome, o.grain = scope.IsEmpty() && in.arraysAtHome(roots), o.chooseGrain()
	o.Progress = scope.takeProgress()
	o.From, o.Size = 0, 0
	o.roots = onHeap(roots, append(slices.Clip(in.globals), o.Progress))
	defer copyBack(roots, o.roots)
	for more := true; more && failure == nil && o.From < o.trips; {
		more, failure = o.piece(scope)
	}
	if done = o.From == o.trips; failure == nil && !done {
		if *rest = (Rest{o.From, o.From * in.bound(in.Header.Step, roots)}); in.Header.Down {
			rest.Offset = -rest.Offset
		}
		failure = in.failure(scope.Sync("a loop runs as plain Go"))
	}
	// Each phase finds its own place. Together, they are timed against the original loop.
	if t := o.whole.timings; t != nil && o.From > 0 && !in.mayLeave() {
		t.add(onGoroutines, float64(o.whole.work), time.Since(o.whole.began).Seconds()*float64(o.trips)/float64(o.From))
	}
	scope.putProgress(o.Progress)
	return done, o.check, failure
}

// onHeap returns roots that may be stored, followed by some pointers.
func onHeap(roots []Root, pointers []any) []Root {
	all := make([]Root, len(roots), len(roots)+len(pointers))
	for i, r := range roots {
		t := reflect.TypeOf(r.Type)
		if all[i] = r; r.Copied && r.Ptr != nil {
			copied := reflect.New(t.Elem())
			copied.Elem().Set(reflect.NewAt(t.Elem(), r.Ptr).Elem())
			all[i].Ptr = copied.UnsafePointer()
		}
	}
	for _, p := range pointers {
		v := reflect.ValueOf(p)
		all = append(all, Root{Type: reflect.Zero(v.Type()).Interface(), Ptr: v.UnsafePointer()})
	}
	return all
}

func copyBack(roots, copies []Root) {
	for i, r := range roots {
		if t := reflect.TypeOf(r.Type).Elem(); r.Copied && r.Ptr != nil {
			reflect.NewAt(t, r.Ptr).Elem().Set(reflect.NewAt(t, copies[i].Ptr).Elem())
		}
	}
}

// piece runs the next piece, and reports whether the loop may go on in the same way.
func (o *ordered) piece(scope *Scope) (more bool, failure *Failure) {
	if !o.cut(scope) {
		return false, nil
	}
	spent := [][]byte{o.Kept} // the rest may as well stay for the scope's next loop
	if scope == nil {         // the phases share what they take to a device
		scope, spent = new(Scope), append(append(spent, o.Totals), o.Rows[:]...)
		defer func() { failure = cmp.Or(failure, o.head.failure(scope.Sync("the loop's phases have run"))) }()
	}
	defer func() { failure = cmp.Or(failure, o.head.failure(o.discard(scope, spent))) }()
	whole := o.Tiles
	if clear(o.Lengths[:]); !o.head.Exact {
		count := &o.head.history.work
		o.pieceWork = min(o.Tiles*o.Size*o.perIteration(), unknownWork)
		if o.counted = count.Load(); isEager(o.config) {
			count.Store(repaysBuild)
		} else if o.counted < repaysBuild {
			count.Add(min(o.pieceWork, repaysBuild))
		}
	}
	for _, p := range o.head.Order.Phases {
		o.Leaving = o.Tiles
		done := false
		switch {
		case o.joined > 1 && p.Role != plan.Starts:
			done, failure = o.joining(scope, p)
		case p.Role == plan.Starts:
			done, failure = o.sweep(scope, p, 0, o.Tiles)
		case p.Role == plan.Final && len(o.head.Order.Appended) > 0:
			done, failure = o.appending(scope, p)
		default:
			done, failure = o.phase(scope, p)
		}
		if o.Tiles = o.Leaving; !done || o.Tiles == 0 {
			return false, failure
		}
	}
	o.From += o.Tiles * o.Size
	return o.Tiles == whole, nil
}

// discard keeps scratch memory from being copied back.
func (o *ordered) discard(scope *Scope, spent [][]byte) (err error) {
	if d := foundDevice(o.config); d != nil && !d.Shared {
		for _, bytes := range spent {
			err = cmp.Or(err, scope.hand(bytes, coherence.Overwrite, "a loop is done with its scratch memory"))
		}
	}
	return err
}

// hand lets the host access some bytes, and leaves the rest of the scope where it is.
func (s *Scope) hand(bytes []byte, how coherence.Access, why string) error {
	if s.IsEmpty() || len(bytes) == 0 {
		return nil
	}
	device.Mu.Lock()
	defer device.Mu.Unlock()
	return s.held.Release(span{Hi: int64(len(bytes))}.Shift(addressOf(unsafe.Pointer(&bytes[0]))), how, why)
}

// joining runs a phase of a piece whose tiles are joined in the end.
func (o *ordered) joining(scope *Scope, p plan.Phase) (done bool, failure *Failure) {
	size, tiles, pitch := o.Size, o.Tiles, o.Pitch
	defer func() { o.Size, o.Tiles, o.Pitch = size, tiles, pitch }()
	if o.Tiles -= o.joined; p.Role == plan.Final {
		o.Size, o.Tiles = size*o.joined, tiles/o.joined
		for k := range o.Pitch {
			o.Pitch[k] *= o.joined
		}
	}
	return o.phase(scope, p)
}

// sweep turns the totals of some parts into their starts: if they make several groups, by way of the groups' own.
func (o *ordered) sweep(scope *Scope, starts plan.Phase, first, end int64) (done bool, failure *Failure) {
	groups := (end - first + o.Radix - 1) / o.Radix
	launch := func(down int64) (bool, *Failure) {
		o.First, o.End, o.Groups, o.Cells, o.Down = first, end, groups, groups*o.Width, down
		return o.phase(scope, starts)
	}
	if groups > 1 {
		if done, failure = launch(0); done {
			done, failure = o.sweep(scope, starts, end, end+groups)
		}
		if !done {
			return false, failure
		}
	}
	return launch(1)
}

// movesWithOthers reports whether a phase might round otherwise in another place. All such must agree on what each iteration does.
func (o *ordered) movesWithOthers(p plan.Phase) bool { return !o.head.Exact && p.Role != plan.Starts }

// ready returns a phase's instance.
func (o *ordered) ready(p plan.Phase) (*instance, *Failure) {
	in := &o.plans[p.Plan]
	in.prepare.Do(func() {
		if o.movesWithOthers(p) {
			in.Exact, in.ExactOnCPU = false, o.head.ExactOnCPU
		}
		in.more.hold(o.roots) // the head's guards, which tell the paths what interfaces hold
		in.err = in.resolve(o.roots)
	})
	return in, in.failure(in.err)
}

// phase runs one of a piece's phases, however small, unless its values call for the original loop.
func (o *ordered) phase(scope *Scope, p plan.Phase) (done bool, failure *Failure) {
	in, failure := o.ready(p)
	if failure != nil {
		return false, failure
	}
	if failure = in.freshen(scope, o.roots); failure != nil {
		return false, failure
	}
	trips, cost, _ := in.measure(o.roots)
	if trips == 0 {
		return true, nil
	}
	if o.movesWithOthers(p) {
		cost = o.pieceWork
		in.history.work.Store(o.counted)
	}
	r := newRun(in, o.config, o.stream)
	r.trips, r.split, r.uncompared = trips, o.split, p.Role != plan.Final || !o.isCompared()
	r.placement = in.placementOf(o.config, o.stream, trips, cost, scope.IsEmpty() && in.arraysAtHome(o.roots))
	r.middling = r.tiny
	if done, o.check, failure = r.loop(scope, o.roots); in.more.isOutgrown() { // the next launch takes the plans with more room
		for _, p := range o.head.Order.Phases {
			o.plans[p.Plan].more.outgrown.Store(true)
		}
		o.head.more.outgrown.Store(true)
	}
	if o.check != nil {
		o.check.phase = &lastPhase{o.head, o.Lengths}
	}
	return done, failure
}

// isCompared reports whether NU_CHECK can compare the piece with the original loop: it is the whole loop, and rounds as Go does.
func (o *ordered) isCompared() bool {
	return o.Tiles*o.Size == o.trips && o.head.Exact && !o.head.roundsUnlikeGo()
}

// A lastPhase is what a Check knows of the loop whose Final phase it has run.
type lastPhase struct {
	head    *instance
	lengths [plan.MaxLists]int64
}

// resume returns the phase's roots, and has c compare what the original loop writes too: no scratch memory, and slices where they are now.
func (l *lastPhase) resume(c *Check, roots []Root) ([]Root, *Failure) {
	for _, s := range c.in.operands {
		c.outputs = slices.DeleteFunc(c.outputs, func(o placed) bool { return s.isScratch && o.name == s.Name })
	}
	for k, operand := range l.head.Order.Appended {
		s := &l.head.operands[operand]
		list := (*sliceHeader)(s.find(roots))
		if list == nil || c.fault != nil {
			continue
		} else if int64(list.len) != l.lengths[k] {
			return nil, l.head.failure(fmt.Errorf("NU_CHECK: len(%s) is %d %s, but %d %s", s.Name, l.lengths[k], c.where, list.len, c.reference))
		}
		for i := range c.outputs {
			if o := &c.outputs[i]; o.name == s.Name {
				o.home = unsafe.Add(list.data, o.first*o.elem)
			}
		}
	}
	return onHeap(roots, append(slices.Clip(l.head.globals), new(plan.Progress))), nil
}

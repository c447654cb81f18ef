package engine

import (
	"reflect"
	"slices"
	"sync"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

// A loop whose order matters runs a piece at a time, in the phases of its plan.Order. Pieces and tiles follow from
// the loop's sizes alone, so floats are grouped in the same way on every run and in every place.

const (
	// A piece has at most maxPiece iterations and, unless they are fewer than minPiece, maxPieceCost.
	minPiece, maxPiece, maxPieceCost = 1 << 16, 1 << 24, 1 << 32
	// maxTiles bounds what one work-item adds up when it finds where the tiles start.
	maxTiles = 1 << 13
	// minTileCost is the work that repays a tile's totals; minTiles, of a piece, keep the cores busy.
	minTileCost, minTiles = 1 << 10, 64
	// wholeVectors divides the size of a large tile.
	wholeVectors = 64
	// iterationsPerBucket is how many a tile has for each element of its rows, which cost as much to clear, add up and read.
	iterationsPerBucket = 16
	// minSearchCost is the work of the first piece of a loop that may end early. Each later piece is half of all before it.
	minSearchCost = 4 * minParallelCost
)

// A Rest is launch.Rest.
type Rest struct{ Done, Offset int64 }

// An ordered is a launch of a loop whose order matters.
type ordered struct {
	*plan.Progress
	head   *instance
	plans  []instance // from the head on
	roots  []Root     // on the heap, and followed by the package variables and the Progress
	config *settings.Settings
	scope  *Scope
	stream device.Stream
	split  int

	trips, perIteration int64
	atHome              bool
}

var progresses = sync.Pool{New: func() any { return new(plan.Progress) }}

// RunInOrder is Run for a loop of which some instances have phases. If it is not done, the caller must run the rest.
func (l *Loop) RunInOrder(scope *Scope, stream device.Stream, split int, roots []Root) (done bool, check *Check, rest Rest, failure *Failure) {
	in, failure := l.instance(roots)
	config := settings.Get()
	if failure != nil || in == nil || in.Order == nil || config.Err != nil {
		done, check, failure = l.Run(scope, stream, split, roots)
		return done, check, rest, failure
	}
	if failure = in.freshen(scope, roots); failure != nil {
		return false, nil, rest, failure
	}
	atHome := scope.IsEmpty() && in.arraysAtHome(roots)
	trips, cost, ok := in.measure(roots)
	if !ok || trips == 0 || config.Device == settings.Serial {
		done, check, failure = l.Run(scope, stream, split, roots) // which launches none of these
		return done, check, rest, failure
	}
	if in.placementOf(config, stream, trips, cost, atHome).tiny && !in.roundsUnlikeGo() {
		in.small.last.Store(in.small.key(roots))
		return false, nil, rest, in.leave(scope, "it is too small to repay a launch", true)
	}
	o := &ordered{head: in, config: config, scope: scope, stream: stream, split: split, trips: trips, perIteration: max(cost/trips, 1), atHome: atHome}
	for i := range l.instances {
		if &l.instances[i] == in {
			o.plans = l.instances[i:]
		}
	}
	if config.Check { // only the last phase does what the original loop could be compared with
		o.config = new(*config)
		o.config.Check = false
	}
	failure = o.run(roots, l.Globals)
	if done = o.From == trips; failure == nil && !done {
		if rest = (Rest{o.From, o.From * in.bound(in.Header.Step, roots)}); in.Header.Down {
			rest.Offset = -rest.Offset
		}
	}
	scope.putProgress(o.Progress)
	return done, nil, rest, failure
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
func (o *ordered) run(roots []Root, globals []any) (failure *Failure) {
	o.Progress = o.scope.takeProgress()
	o.From = 0
	o.roots = onHeap(roots, append(slices.Clip(globals), o.Progress))
	defer copyBack(roots, o.roots)
	for more := true; more && o.From < o.trips; {
		if more, failure = o.piece(); failure != nil {
			return failure
		}
	}
	if o.From < o.trips {
		return o.head.failure(o.scope.Sync("a loop runs as plain Go"))
	}
	return nil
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
func (o *ordered) piece() (more bool, failure *Failure) {
	if !o.cut() {
		return false, nil
	}
	scope := o.scope
	if scope == nil { // the phases share what they take to a device
		scope = new(Scope)
		defer func() {
			if err := scope.Sync("the loop's phases have run"); failure == nil {
				failure = o.head.failure(err)
			}
		}()
	}
	whole := o.Tiles
	for _, p := range o.head.Order.Phases {
		o.Leaving = o.Tiles
		done := false
		if p.Role == plan.Final && len(o.head.Order.Appended) > 0 {
			done, failure = o.appending(scope, p)
		} else {
			if p.Role == plan.Starts {
				clear(o.Lengths[:])
			}
			done, failure = o.phase(scope, p)
		}
		if o.Tiles = o.Leaving; !done || o.Tiles == 0 {
			return false, failure
		}
	}
	o.From += o.Tiles * o.Size
	return o.Tiles == whole, nil
}

// phase runs one of a piece's phases, however small, unless its values call for the original loop.
func (o *ordered) phase(scope *Scope, p plan.Phase) (done bool, failure *Failure) {
	in := &o.plans[p.Plan]
	in.prepare.Do(func() {
		in.err = in.resolve(o.roots)
		in.hasRetry = in.hasRetry && p.Role == plan.Final // the others write only scratch memory, which needs no backup
	})
	if in.err != nil {
		return false, in.failure(in.err)
	}
	if failure = in.freshen(scope, o.roots); failure != nil {
		return false, failure
	}
	trips, cost, _ := in.measure(o.roots)
	if trips == 0 {
		return true, nil
	}
	r := newRun(in, o.config, o.stream)
	r.trips, r.split = trips, o.split
	r.placement = in.placementOf(o.config, o.stream, trips, cost, scope.IsEmpty() && in.arraysAtHome(o.roots))
	r.middling = r.tiny
	if done, _, failure = r.loop(scope, o.roots); in.more.isOutgrown() { // the next launch takes the plans with more room
		for _, p := range o.head.Order.Phases {
			o.plans[p.Plan].more.outgrown.Store(true)
		}
		o.head.more.outgrown.Store(true)
	}
	return done, failure
}

// cut sizes the next piece and its scratch memory. It reports false if the original loop had better run what is left.
func (o *ordered) cut() bool {
	order, n := o.head.Order, o.trips-o.From
	if o.From > 0 && n < o.Size && o.atHome && o.scope.IsEmpty() && !o.head.roundsUnlikeGo() {
		return false
	}
	if slices.ContainsFunc(order.Phases, func(p plan.Phase) bool { return p.Role == plan.Find }) {
		n = min(n, max(o.From/2, minSearchCost/o.perIteration, minTiles*wholeVectors))
	}
	var buckets int64
	for k, b := range order.Buckets {
		length := o.head.bound(b.Len, o.roots)
		buckets, o.Pitch[k] = buckets+length, (length*b.Bytes+127)&^127 // no two rows share a cache line
	}
	most := min(maxPiece, max(maxPieceCost/o.perIteration, minPiece))
	if n = min(n, max(most, 2*iterationsPerBucket*buckets)); buckets > n && o.atHome && o.config.Device == "" {
		_ = o.head.original(nil, "it has more buckets than iterations")
		return false
	}
	o.Size = max(n/maxTiles, min(minTileCost/o.perIteration, n/minTiles), min(iterationsPerBucket*buckets, n/2), 1)
	if o.Size > wholeVectors && len(order.Buckets) == 0 {
		o.Size = (o.Size + wholeVectors - 1) &^ (wholeVectors - 1)
	}
	o.Tiles = n / o.Size
	o.Totals = scratchOf(o.Totals, o.Tiles*order.TileBytes)
	for k := range order.Buckets {
		o.Rows[k] = scratchOf(o.Rows[k], o.Tiles*o.Pitch[k])
	}
	return true
}

func scratchOf(have []byte, size int64) []byte {
	if int64(cap(have)) < size {
		return device.Aligned(size, 128)
	}
	return have[:size]
}

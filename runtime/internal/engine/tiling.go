package engine

import (
	"runtime"
	"slices"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// This file cuts a loop whose order matters into pieces, and those into tiles.

// A grain is how many cores the tiles are cut for, or fine.
//
// Cores get a few long tiles each.
// Fine tiles suit a GPU: they are short however long the loop is, and follow from its sizes alone.
type grain int64

const fine grain = 0

const (
	// A piece has at most maxPiece iterations and, unless they are fewer than minPiece, maxPieceCost.
	minPiece, maxPiece, maxPieceCost = 1 << 16, 1 << 24, 1 << 32
	// Nor does it keep more bytes than stay in the cache of each core, or than fineKept.
	keptOfCore, fineKept = 2 << 20, 64 << 20
	// tilesOfCore balance uneven work.
	tilesOfCore = 32
	// With more than fewCores, balancing their work gains more than not counting one's share.
	fewCores = 4
	// A fine tile has at most fineTile iterations, and fewer if they cost over fineTileCost or the piece would have under minTiles.
	fineTile, fineTileCost, minTiles = 64, 1 << 12, 64
	// fineRadix bounds the parts that one work-item goes through in a sweep.
	fineRadix = 64
	// wholeVectors divides the size of a long tile.
	wholeVectors = 64
	// A tile has this many iterations for each element of its rows, which cost as much to clear, add up and read.
	iterationsPerBucket, finePerBucket = 32, 4
	// minSearchCost is the work of the first piece of a loop that may end early. Each later piece is half of all before it.
	minSearchCost = 4 * minParallelCost
)

// chooseGrain is fine if the loop may run on a GPU. So it is if floats are grouped by tiles, to have the same bits in every place.
func (o *ordered) chooseGrain() grain {
	var devices []*device.Device
	if !o.whole.automatic || isEager(o.config) {
		devices, _ = o.stream.Devices(o.config) // the first phase meets the error again
	} else if d := foundDevice(o.config); d != nil {
		devices = []*device.Device{d}
	}
	if !o.head.Exact || slices.ContainsFunc(devices, func(d *device.Device) bool { return d.Target() == plan.GPU }) {
		return fine
	}
	var units int64
	for _, d := range devices {
		units += d.Units
	}
	return grain(max(units, int64(runtime.GOMAXPROCS(0))))
}

func (o *ordered) perIteration() int64 {
	if o.whole.work == unknownWork { // the product has overflowed
		return maxPieceCost / minPiece
	}
	return max(o.whole.work/o.trips, 1)
}

// cut sizes the next piece and its scratch memory. It reports false if the original loop had better run what is left.
func (o *ordered) cut(scope *Scope) bool {
	order, n := o.head.Order, o.trips-o.From
	if n < o.Size && n*o.perIteration() < minParallelCost && o.atHome && scope.IsEmpty() && !o.head.roundsUnlikeGo() {
		return false
	}
	var buckets int64
	o.Width = 1
	for k, b := range order.Buckets {
		length := o.head.bound(b.Len, o.roots)
		buckets, o.Width, o.Pitch[k] = buckets+length, max(o.Width, length), (length*b.Bytes+127)&^127 // no two rows share a cache line
	}
	if buckets > n && o.atHome && o.config.Device == "" {
		_ = o.head.original(nil, "it has more buckets than iterations")
		return false
	}
	whole := o.config.Check && o.trips <= maxPiece && o.From == 0
	if !whole {
		n = min(n, o.longestPiece(buckets))
	}
	o.Size = o.tile(n, buckets)
	for whole && n%o.Size != 0 { // so that it can be compared
		if o.Size--; buckets > 0 {
			o.Size += 2
		}
	}
	if o.joined = 1; !whole && o.joinsTiles(n, buckets) {
		o.joined = int64(o.grain)
		o.Size = n / (o.joined * o.joined)
	}
	o.Tiles, o.Radix = n/o.Size, fineRadix
	if o.Tiles -= o.Tiles % o.joined; o.grain != fine {
		o.Radix = max(o.Tiles, 2)
	}
	o.Span = (o.Tiles*o.Size + 7) &^ 7
	parts := o.Tiles
	for level := o.Tiles; level > o.Radix; parts += level {
		level = (level + o.Radix - 1) / o.Radix
	}
	o.Totals, o.Kept = scratchOf(o.Totals, parts*order.TileBytes), scratchOf(o.Kept, o.Span*order.KeptBytes)
	for k := range order.Buckets {
		o.Rows[k] = scratchOf(o.Rows[k], parts*o.Pitch[k])
	}
	return true
}

// joinsTiles reports whether the Final phase is to join a piece's tiles into one for each core. No tile then starts
// from the totals of the last core's, and the others share out what is left to count: on two cores, that is half.
func (o *ordered) joinsTiles(n, buckets int64) bool {
	order, cores := o.head.Order, int64(o.grain)
	return 1 < cores && cores <= fewCores && n >= cores*cores*iterationsPerBucket*buckets &&
		buckets > 0 && order.TileBytes+order.KeptBytes == 0 && !o.head.mayLeave() && !o.head.Guessed
}

func (o *ordered) longestPiece(buckets int64) int64 {
	most := maxPieceCost / o.perIteration()
	if bytes := o.head.Order.KeptBytes; bytes > 0 && o.grain == fine {
		most = min(most, fineKept/bytes)
	} else if bytes > 0 {
		most = min(most, int64(o.grain)*keptOfCore/bytes)
	}
	most = min(max(most, minPiece), maxPiece)
	if o.head.mayLeave() {
		most = min(most, max(o.From/2, minSearchCost/o.perIteration(), minTiles*wholeVectors))
	}
	return max(most, 2*finePerBucket*buckets)
}

// tile returns how many of a piece's n iterations a tile has.
func (o *ordered) tile(n, buckets int64) int64 {
	if o.grain == fine {
		return max(min(fineTile, fineTileCost/o.perIteration(), n/minTiles), min(finePerBucket*buckets, n/2), 1)
	}
	size := max(n/(int64(o.grain)*tilesOfCore), min(iterationsPerBucket*buckets, n/2), 1)
	if size > 16*wholeVectors && buckets == 0 { // an odd number of them, since tiles that run as one must not share cache sets
		size = (size/wholeVectors - 1 | 1) * wholeVectors
	}
	return size
}

func scratchOf(have []byte, size int64) []byte {
	if int64(cap(have)) < size {
		return device.Aligned(size, 128)
	}
	return have[:size]
}

package engine

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// Several devices share a loop's iterations in slots of equal length, and each has one run of slots.
// All loops use the same shares, so that a device keeps its part of the data from one to the next.
//
// Shares follow measured times, and results must not. An exact loop may be cut anywhere.
// Any other is cut at every slot if the devices are alike, since a slot then gives the same bits on each;
// if they are not, the shares are those of speeds that were measured once and stored.

const slotsPerDevice = 16

const (
	// worthMoving is the part of their time that new shares must save, since data has to follow them.
	worthMoving = 0.1
	// The devices' times are compared after they have worked for firstLook. Each move doubles that, up to lastLook.
	firstLook, lastLook = 30 * time.Millisecond, 4 * time.Second
	// worthProbing is the cost, in operations, of a first launch that must not wait to be its own measurement.
	worthProbing          = 1 << 33
	mostSamples, mostSeen = 64, 4096
)

// A balance is the shares of a list of devices. device.Mu guards it.
type balance struct {
	begin  sync.Once
	speeds []float64 // in proportion to each other
	shares []int     // slots; replaced, never changed
	stored []int     // the shares for unlike devices, or nil if they are alike
	pinned bool      // a loop has needed the stored shares, so all keep to them
	timed  bool

	look    time.Duration
	samples []sample
	open    sample        // the launch that is being queued, if it is timed
	seen    []observation // since the last look
	worked  time.Duration // the sum of their weights
}

// An observation is what one launch showed.
type observation struct {
	parts []float64 // of the devices' summed speed; zero for one that had no share
	// weight is the shortest of the devices' times, which does not grow when something holds one of them up.
	weight time.Duration
}

// A sample is one launch's kernels, on each device.
type sample []device.Stopwatch

// balances is by a list's first device, which is in no other list.
var balances perDevice[balance]

// shares returns each device's slots, and whether the loop must be cut at each of them.
func (r *run) shares() (shares []int, everySlot bool) {
	b := balances.on(r.devices[0])
	b.begin.Do(func() {
		if b.start(len(r.devices)); !device.Alike(r.devices) {
			b.learn(device.StoredSpeeds(r.devices))
			b.stored = b.shares
		}
	})
	device.Mu.Lock()
	defer device.Mu.Unlock()
	exact := !slices.ContainsFunc(r.devices, func(d *device.Device) bool { return !r.isExactOn(d) })
	if b.pinned = b.pinned || b.stored != nil && !exact; b.pinned {
		return b.stored, false
	}
	if b.collect(); !b.timed && r.cost() >= worthProbing {
		b.timed = true
		device.Mu.Unlock()
		speeds := device.Speeds(r.devices)
		device.Mu.Lock()
		b.learn(speeds)
	}
	return b.shares, !exact
}

func (b *balance) start(devices int) {
	b.speeds, b.shares = slices.Repeat([]float64{1}, devices), slices.Repeat([]int{slotsPerDevice}, devices)
	b.look = firstLook
}

// learn takes in new speeds, or nil, and moves the shares if that is worth it.
func (b *balance) learn(speeds []float64) {
	if b.timed = true; speeds == nil {
		return
	}
	b.speeds, b.seen, b.worked = speeds, nil, 0
	if shares := apportion(speeds); finish(shares, speeds) < (1-worthMoving)*finish(b.shares, speeds) {
		for _, s := range b.samples { // They are of the old shares.
			s.discard()
		}
		b.shares, b.samples, b.look = shares, nil, min(2*b.look, lastLook)
	}
}

// apportion gives each slot to the device that would finish it first.
func apportion(speeds []float64) []int {
	shares := make([]int, len(speeds))
	for range slotsPerDevice * len(speeds) {
		best := 0
		for i := range speeds {
			if float64(shares[i]+1)/speeds[i] < float64(shares[best]+1)/speeds[best] {
				best = i
			}
		}
		shares[best]++
	}
	return shares
}

// finish returns when the last device would finish.
func finish(shares []int, speeds []float64) (last float64) {
	for i, n := range shares {
		last = max(last, float64(n)/speeds[i])
	}
	return last
}

// collect observes the launches that have ended.
func (b *balance) collect() {
	for len(b.samples) > 0 && !slices.ContainsFunc(b.samples[0], device.Stopwatch.IsRunning) {
		busy := make([]time.Duration, len(b.shares))
		for i, watch := range b.samples[0] {
			busy[i] = watch.Stop()
		}
		b.samples = b.samples[1:]
		b.observe(busy)
	}
}

// observe takes in the devices' times for one launch. Fewer than three count only if they are very long.
func (b *balance) observe(busy []time.Duration) {
	o, sum := observation{make([]float64, len(busy)), slices.Max(busy)}, 0.0
	for i, t := range busy {
		if t > 0 && b.shares[i] > 0 {
			o.parts[i], o.weight = float64(b.shares[i])/t.Seconds(), min(o.weight, t)
			sum += o.parts[i]
		} else if b.shares[i] > 0 {
			return // The driver gave no times.
		}
	}
	for i := range o.parts {
		o.parts[i] /= sum
	}
	b.seen, b.worked = append(b.seen, o), b.worked+o.weight
	if b.worked >= b.look && len(b.seen) >= 3 || b.worked >= 4*b.look || len(b.seen) == mostSeen {
		b.learn(b.measured())
	}
}

// measured returns the speeds that the observations show, on the scale of the old ones.
// Each is a weighted median, so that a launch that was held up moves no data.
func (b *balance) measured() []float64 {
	speeds, scale := slices.Clone(b.speeds), 0.0
	for i, n := range b.shares {
		if n > 0 {
			scale += speeds[i]
		}
	}
	for i, n := range b.shares {
		if n == 0 {
			speeds[i] *= 1.01 // It is tried again in the end.
			continue
		}
		slices.SortFunc(b.seen, func(x, y observation) int { return cmp.Compare(x.parts[i], y.parts[i]) })
		rest := b.worked / 2
		median := slices.IndexFunc(b.seen, func(o observation) bool { rest -= o.weight; return rest <= 0 })
		speeds[i] = scale * b.seen[median].parts[i]
	}
	return speeds
}

func (s sample) discard() {
	for _, watch := range s {
		watch.Stop()
	}
}

// isShared reports whether the launch is cut by shares.
func (r *run) isShared() bool { return len(r.devices) > 1 && r.wanted() > 1 && !r.tight }

// startSample readies the timing of a shared launch. The caller holds device.Mu until its last kernel is queued.
func (r *run) startSample() {
	b := balances.on(r.devices[0])
	// With fewer iterations than slots, the pieces are not in proportion to the shares.
	if b.open = nil; !b.pinned && len(b.samples) < mostSamples && r.trips >= int64(slotsPerDevice*len(r.devices)) {
		b.open = make(sample, len(r.devices))
		b.samples = append(b.samples, b.open)
	}
}

// timeKernel is told of each kernel that is queued.
func (r *run) timeKernel(t device.Ticket) {
	if !r.isShared() {
		return
	}
	if s := balances.on(r.devices[0]).open; s != nil {
		s[slices.Index(r.devices, t.Queue.Device)].Add(t)
	}
}

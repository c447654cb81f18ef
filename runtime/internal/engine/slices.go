package engine

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"time"

	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
)

// A long launch runs as slices of its outermost loop, one after another. On a device that keeps it under
// a display driver's watchdog, and lets other goroutines' loops in. On goroutines it lets the device take over.

const (
	sliceTime = 0.025 // seconds
	// sliceWork is what a compute unit does in about that time. Where slices change how floats round, they are cut by this alone.
	sliceWork = 200_000_000
	// A slice's work must dwarf copying its operands again, in operations for each byte,
	workPerByte = 200
	// and packing them or gathering their rows again.
	packedSlices = 32
	// Where the cost is a guess, and is at least minProbed, the first slice is one part in probeShare,
	minProbed, probeShare = 10_000_000, 16
	// and none is more than this many times the one before, since iterations may differ.
	maxGrowth = 4
)

// execute runs the bound launch, on devices or goroutines.
func (r *run) execute() (err error) {
	if watch := record.Watch(r.Name, r.Pos); watch != nil {
		defer func() { err = r.endWatch(watch, err) }()
	}
	if r.waitAgain() {
		return nil
	}
	total, each := r.trips, float64(r.work)/float64(r.trips)
	defer func() { r.first, r.trips = 0, total }()
	var rate, sum float64 // the device's seconds for an operation in the last slice, and in all
	for last := int64(0); err == nil && r.first < total && (last == 0 || r.fault == nil); r.first += last {
		r.trips = total - r.first
		v := r.decide(int64(each * float64(r.trips)))
		if r.work == 0 {
			_, err = r.runAt(v)
			return err
		}
		if v.place == onDevice {
			r.devices, _ = r.stream.Devices(r.config) // runAt meets the error again
		}
		r.trips = r.slice(v.place, each, rate, last)
		var seconds float64
		seconds, err = r.runSlice(v, each*float64(r.trips), r.trips < total)
		if last = r.trips; seconds > 0 {
			rate, sum = seconds/(each*float64(last)), sum+seconds
		}
		if why, refused := errors.AsType[refusal](err); refused && r.first > 0 {
			return fmt.Errorf("it cannot be finished: %s", string(why)) // the original loop would repeat what has been done
		}
	}
	if sum > 0 && r.Guessed {
		r.history.deviceRate.Store(math.Float64bits(sum / float64(r.work)))
	}
	return err
}

// slice returns how many of r.trips iterations, which cost this much each, to run next in a place.
// rate is the device's in the slice before, and last that slice's iterations.
func (r *run) slice(at place, each, rate float64, last int64) int64 {
	left := each * float64(r.trips)
	if left < minProbed && (!r.Guessed || r.trips < 64) || r.isolated || r.split > 1 || r.config.Tune > 0 || r.work == unknownWork {
		return r.trips
	}
	var d *device.Device
	work, timed := math.Inf(1), true
	switch {
	case at == onDevice && len(r.devices) == 1:
		d = r.devices[0]
		if work, timed = float64(sliceWork*d.Units), r.Guessed && r.isExactOn(d); rate == 0 {
			rate = math.Float64frombits(r.history.deviceRate.Load())
		}
	case at == onGoroutines && r.timings != nil && !hasNoDevice(r.config):
		rate = r.timings.expect(onGoroutines, 1)
	default:
		return r.trips
	}
	if timed && rate > 0 {
		work = sliceTime / rate
	} else if timed && r.work >= minProbed && (r.Guessed || float64(r.work)*perOperation > 2*sliceTime) {
		work = min(work, float64(r.work)/probeShare)
	}
	if timed && last > 0 {
		work = min(work, maxGrowth*each*float64(last))
	}
	if left < 2*work {
		return r.trips
	}

	// Whether the loop may run in this place at all is settled on all that is left of it.
	r.pieces = r.pieces[:0]
	p, err := r.addPiece(0, r.trips, d)
	if err != nil {
		return r.trips
	}
	parallel := 16 * float64(runtime.GOMAXPROCS(0)) // iterations, to keep every core or unit busy
	if d != nil {
		if parallel = 8192 * float64(d.Units); d.Kind() == "CPU" {
			parallel = 64 * float64(d.Units)
		}
		if !d.Shared {
			work = max(work, workPerByte*r.copyTime()/perByte)
		}
	}
	if scratch, _ := p.scratch(); scratch > 0 && d != nil || r.hasTables && d != nil && !r.rowsInPlace() {
		work *= packedSlices
	}
	for _, inner := range p.innerTrips() {
		parallel /= float64(max(p.number(inner), 1))
	}
	const block = 32 // rows that a schedule may take together
	count := math.Ceil(max(work/each, parallel)/block) * block
	if float64(r.trips) < 2*count {
		return r.trips
	}
	return int64(count)
}

// runSlice runs r.trips iterations, of this cost. It returns the seconds that they took on a device, if they were timed.
func (r *run) runSlice(v verdict, cost float64, isPart bool) (seconds float64, err error) {
	// A launch on a device may return before it has run. The user's own streams are never held up to time one.
	var d *device.Device
	if v.place == onDevice && len(r.devices) == 1 && r.stream.IsDefault() {
		d = r.devices[0]
	}
	wait := d != nil && (isPart && r.Guessed && r.isExactOn(d) || r.timings != nil && r.timings.wantsSample())
	if r.sampled = wait || r.Guessed; wait {
		if err := r.settleScope(); err != nil {
			return 0, err
		}
		if err := r.onQueue(d, func(q *device.Queue) error { return q.Finish("a loop is about to be timed") }); err != nil && !v.impatient {
			return 0, err
		}
	}
	clocked := r.timings != nil || d != nil && r.Guessed
	if clocked && (wait || r.first > 0 || r.timings == nil) {
		r.began = time.Now()
	}
	at, err := r.runAt(v)
	if err != nil {
		return 0, err
	}
	if at == onDevice && wait {
		err = r.onQueue(d, func(q *device.Queue) error { return q.Finish("a loop is being timed") })
	} else if share := cost / sliceWork; at == onDevice && d != nil && share >= 0.01 && r.work < unknownWork {
		err = r.onQueue(d, func(q *device.Queue) error { return q.Ration(share / float64(d.Units)) })
	}
	if !clocked {
		return 0, err
	}
	seconds = time.Since(r.began).Seconds()
	if at == onDevice && (!r.history.launched.Swap(true) || !wait && seconds < 2*sliceTime) {
		seconds = 0 // the driver may have been compiling, or the launch may not have ended
	}
	if r.timings != nil {
		if at != v.place {
			r.timings.built.Store(false)
		}
		r.history.note(r.timings, at, max(int64(cost), 1), max(seconds-v.moving, seconds/8))
		if r.work < minTimedCost && !isPart && 0 < seconds && seconds < quick { // its cost was a guess, and a fair one
			r.raiseCheap(min(int64(float64(r.work)*max(quick/seconds, 2)), minTimedCost))
		}
	}
	if at != onDevice {
		return 0, err
	}
	return seconds, err
}

func (r *run) onQueue(d *device.Device, f func(*device.Queue) error) error {
	device.Mu.Lock()
	defer device.Mu.Unlock()
	q, err := r.stream.Queue(d)
	if err != nil {
		return err
	}
	return f(q)
}

package engine

import (
	"errors"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

// With NU_DEVICE unset, this file decides where a launch runs. Results must not depend on timing. So a loop that
// gives the same bits everywhere goes where it has been measured to be quickest, and any other by a count of its work.
// docs/placement.md has the rules in words.

// A place is where a launch may run.
type place int

const (
	asOriginal place = iota
	onGoroutines
	onDevice
	places
)

// What things are taken to cost, in seconds, until they have been measured.
const (
	perOperation = 0.25e-9 // on one core
	perByte      = 0.15e-9 // between the host and a card
	perLaunch    = 20e-6
	perCall      = 2e-6 // a direct launch
)

const (
	// repaysBuild is the work after which a loop whose bits depend on the place moves to the device.
	// Plain Go would have taken some seconds by then, as long as a first build that it may have to wait for.
	repaysBuild = int64(4 / perOperation)
	// minDeviceCost is the work of a launch that repays a device's latency many times over.
	minDeviceCost = int64(10 * perLaunch / perOperation)
	// unknownWork stands for a cost that has no useful bound.
	unknownWork = 1 << 61
)

// placement is what a launch knows of where it may run.
type placement struct {
	work      int64    // the cost of the whole launch; zero for a launch that is not the program's own
	automatic bool     // the runtime chooses
	tiny      bool     // it is not worth leaving the caller's goroutine
	plain     bool     // the original loop is the quickest, or is due to be tried
	timings   *timings // nil unless the place follows from them

	first     int64 // of the slice under way, whose iterations are the run's trips
	began     time.Time
	sampled   bool // it is being timed, so it is not held back
	impatient bool // it waits for no build
	quicker   bool // goroutines were chosen for their speed
}

// A verdict is a place, and the reason if that is goroutines.
type verdict struct {
	place              place
	why                string
	quicker, impatient bool
	moving             float64 // the seconds expected for copies that later launches will not need
}

func stay(why string) verdict   { return verdict{place: onGoroutines, why: why} }
func prefer(why string) verdict { return verdict{place: onGoroutines, why: why, quicker: true} }

var warming atomic.Int32

// Warm is nu.Warm.
func Warm(f func()) {
	warming.Add(1)
	defer warming.Add(-1)
	f()
}

func isEager(config *settings.Settings) bool { return warming.Load() > 0 || config.WantsDevice() }

// foundDevice returns the device that loops use, if the drivers have been loaded and there is one.
func foundDevice(config *settings.Settings) *device.Device {
	if v := device.Found(config); v != nil && len(v.Used) > 0 {
		return v.Used[0]
	}
	return nil
}

// hasNoDevice reports whether that is known, or can be found out at once.
func hasNoDevice(config *settings.Settings) bool {
	return (device.Found(config) != nil || len(device.Installed()) == 0) && len(device.Look(config).Used) == 0
}

// isExactOn reports whether goroutines and d give the same bits.
func (in *instance) isExactOn(d *device.Device) bool {
	return in.Exact || in.ExactOnCPU && d.Kind() == "CPU" && d.Target() == plan.CPU
}

// placementOf decides what can be decided before the launch is bound. atHome says that no device holds any of its data.
func (in *instance) placementOf(config *settings.Settings, stream device.Stream, trips, cost int64, atHome bool) placement {
	p := placement{work: min(max(cost, 1), unknownWork), automatic: config.Automatic() && !stream.IsBound()}
	if !p.automatic {
		return p
	}
	d := foundDevice(config)
	atHome = atHome || d == nil || d.Shared
	// Where the data is may depend on timing, so it can keep only an exact loop from running as the original.
	p.tiny = cost < in.small.cheap.Load() && (atHome || !in.Exact && !config.WantsDevice())
	if !p.tiny && !config.WantsDevice() && (in.Exact || in.ExactOnCPU) && (d == nil || in.isExactOn(d)) {
		p.timings, p.began = in.history.class(trips, p.work), time.Now()
		p.plain = in.Exact && atHome && !in.roundsUnlikeGo() && warming.Load() == 0 && p.timings.wantsOriginal(p.work)
	}
	return p
}

// timeOriginal returns a Check whose Verify notes how long the original loop has taken.
func (in *instance) timeOriginal(p placement) *Check {
	return &Check{stop: func() {
		seconds := time.Since(p.began).Seconds()
		if in.history.note(p.timings, asOriginal, p.work, seconds); p.work < minParallelCost && seconds < quick && p.timings.favourOriginal() {
			in.raiseCheap(2 * p.work) // timing so short a loop costs a share of it
		}
	}}
}

// decide returns the place for the next iterations of a bound launch, which cost this much.
func (r *run) decide(cost int64) verdict {
	switch {
	case r.middling:
		return prefer("it is too small to repay a launch")
	case !r.automatic:
		return verdict{place: onDevice}
	case isEager(r.config):
		return r.eagerly()
	}
	counted := false
	if !r.Exact && r.first == 0 {
		if counted = r.history.work.Load() >= repaysBuild || r.history.work.Add(min(r.work, repaysBuild)) >= repaysBuild; counted {
			device.Look(r.config)
		}
	}
	if d := foundDevice(r.config); r.timings == nil || counted && d != nil && !r.isExactOn(d) {
		r.timings = nil
		return r.byCount(counted)
	}
	return r.byTime(cost)
}

// eagerly places a launch of a program that wants the device, and will wait for it.
func (r *run) eagerly() verdict {
	r.history.work.Store(repaysBuild)
	r.history.open(r.config, r.ID)
	if r.work < minParallelCost {
		if _, toHost := r.away(foundDevice(r.config)); toHost == 0 {
			return prefer("it is too small to repay a launch")
		}
	}
	return verdict{place: onDevice}
}

// byCount places a loop whose bits depend on the place. It may use nothing that varies from run to run.
func (r *run) byCount(counted bool) verdict {
	if !counted {
		if r.work >= minDeviceCost && hasNoDevice(r.config) {
			return stay(lackOfDevice(r.config))
		}
		if r.history.work.Load() >= repaysBuild/4 {
			r.prepare()
		}
		return prefer("its rounding depends on the place, and it has not yet done the work that repays a build")
	}
	d := foundDevice(r.config)
	switch {
	case d == nil:
		return stay(lackOfDevice(r.config))
	case r.work < minDeviceCost && (d.Shared || !r.dataMayStay()):
		return prefer("it is too small to repay a launch on the device")
	case !d.Shared && !r.dataMayStay() && r.copyTime() > float64(r.work)*perOperation/float64(runtime.GOMAXPROCS(0)):
		return prefer("copying its data would take longer")
	}
	return verdict{place: onDevice}
}

// byTime places a loop that gives the same bits on goroutines and on the device.
func (r *run) byTime(cost int64) verdict {
	t := r.timings
	if !t.built.Load() {
		if v, ok := r.awaitDevice(t.expect(onGoroutines, cost)); !ok {
			return v
		}
	}
	d := foundDevice(r.config)
	if !r.isExactOn(d) {
		return stay("its rounding depends on the place")
	}
	var moving [places]float64
	least := perLaunch
	if d.MayBeCalled() {
		least = perCall
	} else if !d.Shared && r.dataMayStay() {
		toDevice, toHost := r.away(d)
		moving[onDevice], moving[onGoroutines] = float64(toDevice)*perByte, float64(toHost)*perByte
	} else if !d.Shared {
		least += r.copyTime()
	}
	at, held := t.choose(r.work, cost, least, &moving)
	v := verdict{place: at, moving: moving[at], quicker: true, impatient: true, why: "they have been quicker than the device, or are due to be timed"}
	if held {
		v.why = "its data is on the host, and moving it would not yet pay"
	}
	return v
}

// awaitDevice gets the device ready for the loop, if that is likely to pay, and reports whether it is.
// The launch has this many seconds to go on goroutines.
func (r *run) awaitDevice(ahead float64) (_ verdict, ok bool) {
	if r.work >= minDeviceCost && hasNoDevice(r.config) {
		return stay(lackOfDevice(r.config)), false
	}
	u := r.history.urgency(r.config, r.ID, ahead)
	if u == notYet {
		return prefer("it has not yet taken long enough to repay a kernel"), false
	}
	if r.impatient = u != overdue; u == overdue {
		device.Look(r.config)
	}
	err := r.build()
	pending := errors.Is(err, errOpening) || errors.Is(err, errBuilding)
	if r.timings.pending.Store(pending); pending && u == needed {
		r.history.noteUnfinished()
	}
	switch {
	case err == nil:
		r.timings.built.Store(true)
		return verdict{}, true
	case errors.Is(err, device.ErrNone):
		return stay(lackOfDevice(r.config)), false
	default:
		return stay(err.Error()), false
	}
}

// prepare has the launch's kernel built in the background.
func (r *run) prepare() {
	r.impatient = true
	_ = r.build() // the launch that needs the kernel will meet the error again
}

var errOpening = errors.New("the driver is being loaded")

// build returns nil once the kernel that the launch would run is ready.
func (r *run) build() error {
	if device.Found(r.config) == nil {
		device.LookSoon(r.config)
		return errOpening
	}
	d := foundDevice(r.config)
	if d == nil {
		return device.ErrNone
	}
	r.pieces = r.pieces[:0]
	p, err := r.addPiece(0, r.trips, d)
	if err == nil {
		err = r.ready(p)
	}
	if _, refused := errors.AsType[refusal](err); err != nil && !refused && !errors.Is(err, errBuilding) {
		r.history.noteUseless()
		r.sayUnable(err)
	}
	return err
}

// dataMayStay reports whether what the launch takes to a device can be left there for the next.
func (r *run) dataMayStay() bool { return r.scope != nil || r.hasArrays }

// copyTime returns the seconds that it takes to bring all the operands to a card, and the written ones back.
func (r *run) copyTime() (seconds float64) {
	for k := range r.ops {
		o := &r.ops[k]
		if seconds += float64(o.size) * perByte; o.mayWrite {
			seconds += float64(o.size) * perByte
		}
	}
	return seconds
}

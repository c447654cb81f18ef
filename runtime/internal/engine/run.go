package engine

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

// A refusal says why the launch's values call for the original loop.
type refusal string

func (r refusal) Error() string { return string(r) }

// Run runs a marked loop, or reports that the caller must. It panics if the loop does.
func (l *Loop) Run(scope *Scope, stream device.Stream, split int, roots []Root) (done bool, check *Check, failure *Failure) {
	return l.run(scope, stream, split, roots, nil)
}

// run is Run. A loop whose order matters may also stop part of the way, and then says where in rest.
func (l *Loop) run(scope *Scope, stream device.Stream, split int, roots []Root, rest *Rest) (done bool, check *Check, failure *Failure) {
	in, failure := l.instance(roots)
	if failure != nil {
		return false, nil, failure
	} else if in == nil {
		return false, nil, l.instances[0].original(scope, "it was not translated for what its variables hold")
	}
	config := settings.Get()
	if config.Err != nil {
		return false, nil, in.failure(config.Err)
	}
	if !scope.IsEmpty() && in.readsFrom(scope.held, roots) {
		if err := scope.Sync("a loop reads one of its variables on the host"); err != nil {
			return false, nil, in.failure(err)
		}
	}
	trips, cost, ok := in.measure(roots)
	if ok && trips > 0 && in.isWatched(config) {
		r := newRun(in, config, stream)
		r.trips = trips
		if err := r.watch(scope, roots); err != nil {
			return false, nil, in.failure(err)
		}
	}
	switch {
	case !ok:
		return false, nil, in.original(scope, "its step is zero or leads away, or its index would wrap")
	case trips == 0:
		return true, nil, nil
	case config.Device == settings.Serial:
		return false, nil, in.original(scope, "NU_DEVICE=serial")
	}
	p := in.placementOf(config, stream, trips, cost, scope.IsEmpty() && in.arraysAtHome(roots))
	if p.tiny && !in.roundsUnlikeGo() {
		if !in.isWatched(config) {
			in.small.last.Store(in.small.key(roots))
		}
		return false, nil, in.leave(scope, "it is too small to repay a launch", true)
	}
	if p.plain && !in.mayLeave() { // or nothing would stop the clock
		return false, in.timeOriginal(p), in.leave(scope, "it is timed as plain Go, which may be quicker", true)
	}
	if in.Order != nil {
		o := &ordered{head: in, plans: l.plansFrom(in), config: config, stream: stream, split: split, trips: trips, whole: p}
		return o.run(scope, roots, rest)
	}
	r := newRun(in, config, stream)
	r.trips, r.split, r.placement, r.middling = trips, split, p, p.tiny
	if done, check, failure = r.loop(scope, roots); !done && failure == nil && in.more.isOutgrown() {
		return l.run(scope, stream, split, roots, rest) // a watch has run out of room too, so it starts again
	} else if check == nil || !in.roundsUnlikeGo() {
		return done, check, failure
	}
	r = newRun(in, config, stream)
	r.trips = trips
	done, failure = r.checkOnGoroutines(check, scope, roots)
	return done, nil, failure
}

// original prepares for the caller to run the original loop, because nothing else can.
func (in *instance) original(scope *Scope, why string) *Failure { return in.leave(scope, why, false) }

// leave prepares for the caller to run the original loop.
func (in *instance) leave(scope *Scope, why string, quicker bool) *Failure {
	err := scope.Sync("a loop runs as plain Go")
	if record.On() {
		record.Emit(&record.Event{Kind: record.Host, Name: in.Name, Pos: in.Pos, Why: "the original loop ran: " + why, Quicker: quicker})
	}
	return in.failure(err)
}

// loop runs a loop that is worth it.
func (r *run) loop(scope *Scope, roots []Root) (done bool, check *Check, failure *Failure) {
	in := r.instance
	if scope != nil {
		if scope.held == nil {
			scope.held = scopes.Get().(*coherence.Scope)
		}
		r.scope, r.offer, r.whole = scope.held, scope.offer, r.trips
	}
	err := r.bind(roots)
	if err == nil && r.config.Check && !r.uncompared {
		err = r.isolate()
	}
	if err == nil {
		err = r.backUp()
	}
	if err == nil {
		err = r.execute()
	}
	if err == nil {
		err = r.passSuspects()
	}
	err = r.conclude(err)
	if scope != nil && scope.held.IsEmpty() {
		scopes.Put(scope.held)
		scope.held = nil
	}
	raised := r.fault
	switch {
	case err != nil:
		raised = nil
	case r.isolated:
		check, err = r.newCheck(), refusal("NU_CHECK=1")
	default:
		r.deliver(roots)
		r.noteStreams()
	}
	r.free()
	if why, ok := errors.AsType[refusal](err); ok {
		return false, check, in.original(scope, string(why))
	}
	if raised != nil {
		in.raise(raised)
	}
	return err == nil, nil, in.failure(err)
}

// runAt runs r.trips iterations of the bound launch where it is told or, if devices cannot, on goroutines. It returns where they ran.
func (r *run) runAt(v verdict) (_ place, err error) {
	if r.started, r.quicker, r.impatient = false, v.quicker, v.impatient; v.place == onDevice {
		if v.why, err = r.tryDevices(); v.why == "" {
			return onDevice, err
		}
	}
	if err := r.catchUp(); err != nil {
		return onGoroutines, err
	}
	return onGoroutines, r.atomically(nil, func() error { return r.onGoroutines(v.why) })
}

// tryDevices returns the reason to use goroutines, or else the outcome of using the devices.
func (r *run) tryDevices() (why string, err error) {
	if r.devices, err = r.stream.Devices(r.config); err != nil {
		return "", err
	}
	if len(r.devices) == 0 {
		if r.config.Device != "" {
			return "NU_DEVICE asks for no device", nil
		}
		return lackOfDevice(r.config), nil
	}
	if r.config.Tune > 0 && r.grid == nil && !r.isolated {
		err = r.tune()
	}
	if err == nil {
		err = r.atomically(r.devices, r.onDevices)
	}
	_, refused := errors.AsType[refusal](err)
	switch {
	case err == nil || r.started || errors.Is(err, coherence.ErrLost):
		return "", err
	case errors.Is(err, errBuilding), refused && (r.impatient || r.first > 0): // whether the original loop runs must not depend on timing
		return err.Error(), nil
	case refused || r.config.Device != "" || r.stream.IsBound():
		return "", err
	}
	r.sayUnable(err)
	return err.Error(), nil
}

// sayUnable says, once, why the device cannot run the loop.
func (in *instance) sayUnable(err error) {
	if !in.warned.Swap(true) {
		fmt.Fprintf(os.Stderr, "nugo: the %s runs on goroutines: %v\n", in.what(), err)
	}
}

var noDevice sync.Once

// lackOfDevice says, once, that there is no device, and returns that as a reason for the trace.
func lackOfDevice(config *settings.Settings) string {
	if len(device.Look(config).All) == 0 { // otherwise it has said why it passed over each
		noDevice.Do(func() { fmt.Fprintf(os.Stderr, "nugo: running on goroutines: %v\n", device.ErrNone) })
	}
	return "there is no OpenCL device"
}

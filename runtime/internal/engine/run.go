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
	free := config.Automatic() && !stream.IsBound() && scope.IsEmpty() && in.arraysAtHome(roots)
	trips, cost, ok := in.measure(roots, free)
	if ok && trips > 0 && in.isWatched(config) {
		r := newRun(in, config, stream)
		r.trips = trips
		if err := r.watch(scope, roots); err != nil {
			return false, nil, in.failure(err)
		}
	}
	small := free && cost < minParallelCost
	var why string
	switch {
	case !ok:
		why = "its step is zero or leads away, or its index would wrap"
	case trips == 0:
		return true, nil, nil
	case small && !in.roundsUnlikeGo():
		why = "it is too small to repay a launch"
		if !in.isWatched(config) {
			in.small.last.Store(in.small.key(roots))
		}
	case config.Device == settings.Serial:
		why = "NU_DEVICE=serial"
	default:
		r := newRun(in, config, stream)
		r.trips, r.split = trips, split
		r.middling = small || free && config.Tune == 0 && in.staysOnGoroutines(cost)
		if done, check, failure = r.loop(scope, roots); !done && failure == nil && in.more.isOutgrown() {
			return l.Run(scope, stream, split, roots)
		} else if check == nil || !in.roundsUnlikeGo() {
			return done, check, failure
		}
		r = newRun(in, config, stream)
		r.trips = trips
		done, failure = r.checkOnGoroutines(check, scope, roots)
		return done, nil, failure
	}
	if scope.IsEmpty() && !record.On() {
		return false, nil, nil
	}
	return false, nil, in.original(scope, why)
}

// original prepares for the caller to run the original loop.
func (in *instance) original(scope *Scope, why string) *Failure {
	err := scope.Sync("a loop runs as plain Go")
	if record.On() {
		record.Emit(&record.Event{Kind: record.Host, Name: in.Name, Pos: in.Pos, Why: "the original loop ran: " + why})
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
		r.scope = scope.held
	}
	err := r.bind(roots)
	if err == nil && r.config.Check {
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
	if err == nil && r.fault != nil && in.Checks[r.fault.Check].Retry {
		err = r.undo(&in.Checks[r.fault.Check])
	}
	if scope != nil && scope.held.IsEmpty() {
		scopes.Put(scope.held)
		scope.held = nil
	}
	raised := r.fault
	switch {
	case err != nil:
		raised = nil
	case r.config.Check:
		check, err = r.newCheck(), refusal("NU_CHECK=1")
	default:
		r.deliver(roots)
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

var noDevice sync.Once

// execute runs the bound launch on devices or, failing that, on goroutines.
func (r *run) execute() error {
	why, err := r.tryDevices()
	if why == "" {
		return err
	}
	return r.atomically(nil, func() error { return r.onGoroutines(why) })
}

// tryDevices returns the reason to use goroutines, or else the outcome of using the devices.
func (r *run) tryDevices() (why string, err error) {
	if r.middling {
		return "it is too small to repay opening the driver", nil
	}
	if r.devices, err = r.stream.Devices(r.config); err != nil {
		return "", err
	}
	if len(r.devices) == 0 {
		if r.config.Device != "" {
			return "NU_DEVICE asks for no device", nil
		}
		if len(device.Look(r.config).All) == 0 { // otherwise it has said why it passed over each
			noDevice.Do(func() { fmt.Fprintf(os.Stderr, "nugo: running on goroutines: %v\n", device.ErrNone) })
		}
		return "there is no OpenCL device", nil
	}
	if r.config.Tune > 0 && r.grid == nil && !r.isolated {
		err = r.tune()
	}
	if err == nil {
		err = r.atomically(r.devices, r.onDevices)
	}
	if _, refused := errors.AsType[refusal](err); err == nil || refused || r.started || errors.Is(err, coherence.ErrLost) || r.config.Device != "" || r.stream.IsBound() {
		return "", err
	}
	if !r.warned.Swap(true) {
		fmt.Fprintf(os.Stderr, "nugo: the %s runs on goroutines: %v\n", r.what(), err)
	}
	return err.Error(), nil
}

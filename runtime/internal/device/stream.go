package device

import (
	"errors"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

// A Stream is a sequence of work that a user ordered. The zero Stream is the default one.
type Stream struct {
	devices []*Device // nil if the stream uses the devices that NU_DEVICE chooses
	state   *streamState
}

type streamState struct {
	number int
	queues *[]*Queue // outlives the stream, so that they can be used again
}

var streams atomic.Int64

// NewStream returns a stream on d, which may be nil. The caller need not hold Mu.
func NewStream(d *Device) Stream {
	s := Stream{state: &streamState{number: int(streams.Add(1)), queues: new([]*Queue)}}
	if d != nil {
		s.devices = []*Device{d}
	}
	runtime.AddCleanup(s.state, func(queues *[]*Queue) {
		Mu.Lock()
		defer Mu.Unlock()
		for _, q := range *queues {
			q.Device.spare = append(q.Device.spare, q)
		}
	}, s.state.queues)
	return s
}

// Queue opens d, and returns the stream's queue there.
func (s Stream) Queue(d *Device) (q *Queue, err error) {
	if err := d.open(); err != nil || s.state == nil {
		return d.main, err
	}
	for _, q := range *s.state.queues {
		if q.Device == d {
			return q, nil
		}
	}
	free := func(q *Queue) bool { return q.Last().Poll() && q.idle() && !q.faults.unreported() }
	if i := slices.IndexFunc(d.spare, free); i >= 0 {
		q = d.spare[i]
		d.spare = slices.Delete(d.spare, i, i+1)
	} else if q, err = d.newQueue(); err != nil {
		return nil, err
	}
	q.stream = s.state.number
	*s.state.queues = append(*s.state.queues, q)
	return q, nil
}

// Wait waits for the stream's work, which for the default stream is all work,
// and returns the faults of its kernels. It gives up Mu meanwhile.
func (s Stream) Wait() error {
	var queues []*Queue
	if s.state == nil {
		queues = allQueues()
	} else {
		queues = slices.Clone(*s.state.queues)
	}
	var errs []error
	for _, q := range queues {
		err := q.Finish("the program waits")
		if err == nil {
			err = q.collectFaults()
		}
		if err != nil && !slices.Contains(errs, err) {
			errs = append(errs, err)
		}
	}
	if s.state == nil {
		// Once that has been said, a lost device concerns only those who need it.
		opened = slices.DeleteFunc(opened, func(d *Device) bool { return slices.Contains(errs, d.lost) })
	}
	return errors.Join(append(errs, s.takeFault())...)
}

func allQueues() (queues []*Queue) {
	for _, d := range opened {
		queues = append(append(queues, d.main), d.streams...)
	}
	return queues
}

// Devices returns where the stream's work runs; nowhere means on the host. The caller need not hold Mu.
func (s Stream) Devices(config *settings.Settings) ([]*Device, error) {
	if s.devices != nil {
		return s.devices, config.Err
	}
	return Used(config)
}

// IsBound reports whether the user chose the stream's device.
func (s Stream) IsBound() bool { return s.devices != nil }

package device

import (
	"cmp"
	"errors"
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
	number  int
	queues  []*Queue
	pending int   // its kernels whose fault reports have not been read
	fault   error // the first that has been found and not reported
}

// maxQueues bounds the queues that a device has for the user's streams. Further streams share
// them, which only orders their work more than they ask. So a stream holds nothing to release.
const maxQueues = 32

var (
	streams       atomic.Int64
	defaultStream streamState
)

// NewStream returns a stream on d, which may be nil. The caller need not hold Mu.
func NewStream(d *Device) Stream {
	s := Stream{state: &streamState{number: int(streams.Add(1))}}
	if d != nil {
		s.devices = []*Device{d}
	}
	return s
}

func (s Stream) get() *streamState { return cmp.Or(s.state, &defaultStream) }

// Queue returns the stream's queue on d, which is open.
func (s Stream) Queue(d *Device) (q *Queue, err error) {
	if d.lost != nil || s.state == nil {
		return d.main, d.lost
	}
	for _, q := range s.state.queues {
		if q.Device == d {
			return q, nil
		}
	}
	if q, err = d.queueFor(s.state.number); err == nil {
		s.state.queues = append(s.state.queues, q)
	}
	return q, err
}

// queueFor deals out the queues in turn, but passes over those that are busy unless all are.
func (d *Device) queueFor(stream int) (q *Queue, err error) {
	for n := stream - 1; n < stream+maxQueues; n++ {
		if q = d.queues[n%maxQueues]; q == nil {
			if q, err = d.newQueue(); err == nil {
				q.stream, d.queues[n%maxQueues] = n%maxQueues+1, q
			}
			return q, err
		}
		if q.Last().Poll() {
			break
		}
	}
	return q, nil
}

// Wait waits for the stream's work, which for the default stream is all work,
// and returns the faults of its kernels. It gives up Mu meanwhile.
func (s Stream) Wait() error {
	var queues []*Queue
	if s.state == nil {
		queues = allQueues()
	} else {
		queues = slices.Clone(s.state.queues)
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

// Devices returns where the stream's work runs, opened; nowhere means on the host. The caller must not hold Mu.
func (s Stream) Devices(config *settings.Settings) ([]*Device, error) {
	if s.devices != nil {
		return s.devices, cmp.Or(config.Err, s.devices[0].Open())
	}
	return Used(config)
}

// IsDefault reports whether s is the default stream.
func (s Stream) IsDefault() bool { return s.state == nil }

// IsBound reports whether the user chose the stream's device.
func (s Stream) IsBound() bool { return s.devices != nil }

package device

import "slices"

// An explicit kernel's panic is reported once: by the next Wait of its stream or of all,
// or to the first who looks at a result that may rest on it.

// faulted lists the streams that have a fault to report, oldest first.
var faulted []*streamState

// Fault records the fault of a kernel that ran on the host, to be reported as a device's would be.
func (s Stream) Fault(err error) { s.get().addFault(err) }

func (s *streamState) addFault(err error) {
	if s.fault == nil {
		s.fault, faulted = err, append(faulted, s)
	}
}

// takeFault returns the stream's fault, once. The default stream takes any.
func (s Stream) takeFault() error {
	if s.state == nil && len(faulted) > 0 {
		return faulted[0].take()
	}
	return s.get().take()
}

func (s *streamState) take() (err error) {
	if err, s.fault = s.fault, nil; err != nil {
		faulted = slices.DeleteFunc(faulted, func(other *streamState) bool { return other == s })
	}
	return err
}

func (s *streamState) isCleared() bool { return s.pending == 0 && s.fault == nil }

// possibleQueues returns the queues on which s may have a kernel whose fault report has not been read.
func (s *streamState) possibleQueues() []*Queue {
	if s == &defaultStream && s.pending > 0 {
		return allQueues()
	}
	return s.queues
}

// Suspects are the streams on whose kernels some data rests, while those may have a fault to report.
type Suspects struct{ streams []*streamState }

// Reset leaves none.
func (s *Suspects) Reset() {
	clear(s.streams)
	s.streams = s.streams[:0]
}

// Any reports whether there are any.
func (s *Suspects) Any() bool {
	s.streams = slices.DeleteFunc(s.streams, (*streamState).isCleared)
	return len(s.streams) > 0
}

// Add adds a stream.
func (s *Suspects) Add(stream Stream) { s.add(stream.get()) }

func (s *Suspects) add(stream *streamState) {
	if !stream.isCleared() && (!s.Any() || !slices.Contains(s.streams, stream)) {
		s.streams = append(s.streams, stream)
	}
}

// Join adds those of other.
func (s *Suspects) Join(other *Suspects) {
	for _, stream := range other.streams {
		s.add(stream)
	}
}

// Fault returns the fault of a suspect's kernel, once. The host asks before it looks at data that is ready.
func (s *Suspects) Fault() error { return s.fault(false) }

// Await is Fault for data that may not be ready. It waits for the suspects' kernels.
func (s *Suspects) Await() error { return s.fault(true) }

func (s *Suspects) fault(wait bool) error {
	for _, stream := range s.streams {
		for _, q := range stream.possibleQueues() {
			i := slices.IndexFunc(q.faults.pending, func(p pendingFault) bool { return p.stream == stream })
			if i >= 0 && (wait || q.faults.pending[i].ticket.Poll()) {
				if err := q.collectFaults(); err != nil {
					return err
				}
			}
		}
		if err := stream.take(); err != nil {
			return err
		}
	}
	return nil
}

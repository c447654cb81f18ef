package device

import (
	"cmp"
	"slices"
	"time"
)

// A Stopwatch measures how long one device works on some commands.
type Stopwatch struct{ events []*event }

// Add includes a command that has just been queued.
func (s *Stopwatch) Add(t Ticket) {
	s.events = append(s.events, t.Queue.command(t.number).share(t.Queue.Device.api))
}

// IsRunning reports whether any of the commands has yet to end.
func (s Stopwatch) IsRunning() bool {
	for _, e := range slices.Backward(s.events) {
		if done, err := e.api.Finished(e.handle); !done && err == nil {
			return true
		}
	}
	return false
}

// Stop returns how long at least one of the commands that have ended was running. It is called once, last.
func (s Stopwatch) Stop() (busy time.Duration) {
	type interval struct{ start, end int64 }
	var all []interval
	for _, e := range s.events {
		_, start, end, _ := e.Times()
		all = append(all, interval{start, end})
		e.Release()
	}
	slices.SortFunc(all, func(a, b interval) int { return cmp.Compare(a.start, b.start) })
	var reached int64
	for _, i := range all {
		busy += time.Duration(max(i.end-max(i.start, reached), 0))
		reached = max(reached, i.end)
	}
	return busy
}

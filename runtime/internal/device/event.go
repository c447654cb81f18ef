package device

import (
	"sync"
	"sync/atomic"

	"github.com/nugo-gpu/nugo/runtime/internal/cl"
)

// An event is a command's, once its queue shares it with a waiter or with the trace, whose record.Timer it is.
// Counting its owners here is cheaper than asking the driver to. Its methods need no lock.
type event struct {
	api    *cl.Platform
	handle cl.Event
	owners atomic.Int32
	// ended says that a later command has. Mesa marks the earlier ones only afterwards.
	ended atomic.Bool
}

var events = sync.Pool{New: func() any { return new(event) }}

// share returns c's event, for one more owner to release.
func (c *command) share(api *cl.Platform) *event {
	if c.shared == nil {
		c.shared = events.Get().(*event)
		c.shared.api, c.shared.handle = api, c.handle
		c.shared.owners.Store(1)
		c.shared.ended.Store(false)
	}
	c.shared.owners.Add(1)
	return c.shared
}

// release ends the queue's ownership.
func (c *command) release(api *cl.Platform) {
	if c.shared == nil {
		api.ReleaseEvent(c.handle)
		return
	}
	c.shared.Release()
	c.shared = nil
}

func (e *event) Release() {
	if e.owners.Add(-1) == 0 {
		e.api.ReleaseEvent(e.handle)
		events.Put(e)
	}
}

func (e *event) Times() (queued, start, end int64, done bool) {
	if queued, start, end, done = e.times(); e.api.IsRemote() {
		queued = 0 // It was queued there some unknown time after it was here.
	}
	return queued, start, end, done
}

func (e *event) times() (queued, start, end int64, done bool) {
	// Only a command that has ended well has times, so its status seldom needs asking.
	if queued, start, end = e.api.Times(e.handle); end != 0 {
		return queued, start, end, true
	}
	done, err := e.api.Finished(e.handle)
	if done && err == nil { // it may have ended between the two questions
		queued, start, end = e.api.Times(e.handle)
	}
	return queued, start, end, done || err != nil || e.ended.Load()
}

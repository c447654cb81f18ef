// Package threads runs loops and explicit kernels on goroutines.
package threads

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Waking a thread takes tens of microseconds, longer than many a step of a simulation. So helpers
// look out for the next run for about that long before they end, and the caller waits only for
// those that have joined in. Both yield to other goroutines meanwhile.
const (
	spinRounds = 128 // of about a microsecond, after each of which a goroutine yields
	spinLooks  = 1024
)

// A Team hands out items to goroutines as they become free. It can be used
// again and again without allocating, but must not be copied.
type Team struct {
	body  func(item int64)
	chunk int64
	homes []home

	// door counts the helpers at work, beside the flags below. Waiting only reads it, which leaves its cache line to them.
	door  atomic.Int32
	left  chan struct{} // tells a caller that is asleep that the last has
	visit func()        // lends a hand once
}

const (
	open   = 1 << 30
	asleep = 1 << 29
)

func (t *Team) enter() bool {
	for d := t.door.Load(); d&open != 0; d = t.door.Load() {
		if t.door.CompareAndSwap(d, d+1) {
			return true
		}
	}
	return false
}

func (t *Team) leave() {
	if t.door.Add(-1) == asleep {
		t.left <- struct{}{}
	}
}

// close waits for the helpers that have entered, and lets no other in.
func (t *Team) close() {
	if t.door.Add(-open) != 0 && !spin(func() bool { return t.door.Load() == 0 }) && t.door.Add(asleep) != asleep {
		<-t.left
	}
}

// A home is the items that one goroutine starts with. They are the same from run to run, so their data stays in its core's cache.
type home struct {
	next, end int64     // next is atomic while the door is open
	_         [112]byte // keeps each on its own pair of cache lines
}

// A seat is where the nth helper of any team finds its next run.
type seat struct {
	team  atomic.Pointer[Team] // nil if nobody sits there, and vacant if somebody waits
	start func()
	_     [112]byte
}

var (
	seats  [256]seat
	vacant Team
	setUp  sync.Once
)

// Run calls body for each item below count, on about size goroutines, the caller's among them.
func (t *Team) Run(size int, count int64, body func(item int64)) {
	n := min(int64(size), count, int64(len(seats)))
	if n <= 1 {
		for item := range count {
			body(item)
		}
		return
	}
	if int64(cap(t.homes)) < n {
		t.homes = make([]home, n)
	}
	t.body, t.chunk, t.homes = body, max(count/(32*n), 1), t.homes[:n]
	for i := range n {
		t.homes[i].next, t.homes[i].end = count/n*i+min(i, count%n), count/n*(i+1)+min(i+1, count%n)
	}
	if t.visit == nil {
		t.left = make(chan struct{}, 1)
		t.visit = func() {
			if t.enter() {
				defer t.leave()
				t.work(len(t.homes) - 1)
			}
		}
	}
	t.door.Store(open)
	setUp.Do(func() {
		for i := range seats {
			seats[i].start = func() { help(i) } // so that starting a helper allocates nothing
		}
	})
	for i := int64(1); i < n; i++ {
		switch s := &seats[i]; {
		case s.team.CompareAndSwap(&vacant, t):
		case s.team.CompareAndSwap(nil, t):
			go s.start()
		default:
			go t.visit()
		}
	}
	defer t.close()
	t.work(0)
}

// help serves teams from the nth seat, until none has come for a while.
func help(n int) {
	s := &seats[n]
	for {
		t := s.team.Load()
		joined := t.enter()
		if joined {
			t.work(n % len(t.homes))
		}
		// The seat is vacant before the caller can go on, or its next run would find it taken.
		if s.team.Store(&vacant); joined {
			t.leave()
		}
		if !spin(func() bool { return s.team.Load() != &vacant }) && s.team.CompareAndSwap(&vacant, nil) {
			return
		}
	}
}

// spin reports whether done comes true soon.
func spin(done func() bool) bool {
	for range spinRounds {
		for range spinLooks {
			if done() {
				return true
			}
		}
		runtime.Gosched()
	}
	return false
}

// work runs the items of one home, and then what is left of the others.
func (t *Team) work(first int) {
	for i := range t.homes {
		h := &t.homes[(first+i)%len(t.homes)]
		for atomic.LoadInt64(&h.next) < h.end {
			end := atomic.AddInt64(&h.next, t.chunk)
			for item := end - t.chunk; item < min(end, h.end); item++ {
				t.body(item)
			}
		}
	}
}

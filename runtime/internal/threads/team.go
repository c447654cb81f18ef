// Package threads runs loops and explicit kernels on goroutines.
package threads

import (
	"sync"
	"sync/atomic"
)

// A Team hands out items to goroutines as they become free. It can be used
// again and again without allocating, but must not be copied.
type Team struct {
	body         func(item int64)
	count, chunk int64
	next         atomic.Int64
	running      sync.WaitGroup
	helper       func()
}

// Run calls body for each item below count, on at most size goroutines, the caller's among them.
func (t *Team) Run(size int, count int64, body func(item int64)) {
	if t.helper == nil {
		t.helper = func() {
			defer t.running.Done()
			t.work()
		}
	}
	t.body, t.count, t.chunk = body, count, max(count/int64(64*size), 1)
	t.next.Store(0)
	for range min(int64(size), count) - 1 {
		t.running.Add(1)
		go t.helper()
	}
	defer t.running.Wait()
	t.work()
}

func (t *Team) work() {
	for {
		end := t.next.Add(t.chunk)
		if end-t.chunk >= t.count {
			return
		}
		for item := end - t.chunk; item < min(end, t.count); item++ {
			t.body(item)
		}
	}
}

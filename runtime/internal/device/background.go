package device

import (
	"sync"
	"sync/atomic"

	"github.com/nugo-gpu/nugo/runtime/internal/cl"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

// Nothing in this file needs Mu, or takes long.

var (
	jobs    atomic.Int32
	oneJob  sync.Mutex
	looking atomic.Pointer[settings.Settings]
)

// InBackground calls job on another goroutine, after any earlier ones. Nothing waits for it at exit.
func InBackground(job func()) {
	jobs.Add(1)
	go func() {
		defer jobs.Add(-1)
		oneJob.Lock()
		defer oneJob.Unlock()
		job()
	}()
}

// IsBusy reports whether a job in the background wants a core.
func IsBusy() bool { return jobs.Load() > 0 }

// Found returns what [Look] has found, or nil if that has not been called or has not ended.
func Found(s *settings.Settings) *Survey {
	if v := newest.Load(); v != nil && v.settings == s {
		return v
	}
	return nil
}

// LookSoon starts [Look] in the background, once.
func LookSoon(s *settings.Settings) {
	if looking.Load() != s && looking.Swap(s) != s {
		InBackground(func() {
			for _, d := range look(s, true).Used {
				d.DividesExactly() // which may take a build of its own
			}
		})
	}
}

// Installed names the drivers that seem to be there, without starting any. With none, [Look] is quick, and finds nothing.
var Installed = sync.OnceValue(func() []string { return cl.DefaultSearch().Candidates() })

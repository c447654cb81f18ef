package cl

import (
	"runtime"
	"sync"
)

// An action is room for a struct sigaction, which starts with the handler.
type action [4]uintptr

// Signals is the process's signal handlers at one moment.
//
// Drivers that embed LLVM install their own handlers, after which a nil
// dereference in Go kills the process instead of panicking.
type Signals [32]action

// original is the handlers from before any driver was loaded.
var original = sync.OnceValue(currentSignals)

func currentSignals() *Signals {
	s := new(Signals)
	for n := 1; n < len(s); n++ {
		sigaction(n, nil, &s[n])
	}
	return s
}

// foreign reports whether a handler is one that neither Go nor the program installed.
func foreign(n int, a *action) bool {
	const ignore, segv = 1, 11 // SIG_IGN follows SIG_DFL; Go always handles SIGSEGV
	return a[0] > ignore && a[0] != original()[segv][0] && a[0] != original()[n][0]
}

// SaveSignals returns the handlers in force, but for any that a driver has just taken on another thread.
func SaveSignals() *Signals {
	before, s := original(), currentSignals()
	for n := range s {
		if foreign(n, &s[n]) {
			s[n] = before[n]
		}
	}
	return s
}

// GuardSignals calls f, which may run a driver's compiler, and keeps that from taking the signal handlers.
//
// Putting them back afterwards would be too late: while LLVM has them, a nil dereference
// on any goroutine makes it delete the files that it is writing.
func GuardSignals(f func()) {
	defer SaveSignals().Restore() // where the ban is not to be had
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // for good, so that the thread and its ban end with the goroutine
		if isMainThread() {    // which cannot end; while it is held here, the next goroutine gets another
			defer runtime.UnlockOSThread()
			GuardSignals(f)
			return
		}
		banSigaction()
		f()
	}()
	<-done
}

// Restore puts back the handlers that a driver has taken. It leaves alone what
// the program has done meanwhile through os/signal.
func (s *Signals) Restore() {
	now := currentSignals()
	for n := range s {
		if foreign(n, &now[n]) {
			sigaction(n, &s[n], nil)
		}
	}
}

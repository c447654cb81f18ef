package threads

import (
	"runtime"
	"slices"
	"strings"
)

// A local is the memory of one call of Local in a kernel. A device inlines every function, so a call
// is known by the chain of calls that leads to it, and not by how many came before, which a branch changes.
type local struct {
	chain  []uintptr
	memory any // nil until a thread of the running group asks
}

// Local returns the group's memory for the calling statement, zeroed when first asked for.
func Local[T any](t *Thread, n int) []T {
	l := t.group.local()
	if l.memory == nil {
		l.memory = make([]T, n)
	}
	s, ok := l.memory.([]T)
	if !ok || len(s) != n {
		panic("the threads of a group ask for different local memory")
	}
	return s
}

func (g *group) local() *local {
	const own = 3 // frames: Callers, this and Local
	chain := g.chain[:runtime.Callers(own, g.chain)]
	for i := range g.locals {
		if known := g.locals[i].chain; len(known) <= len(chain) && slices.Equal(known, chain[:len(known)]) {
			return &g.locals[i]
		}
	}
	// What lies above the kernel's own function differs from thread to thread.
	chain = make([]uintptr, 256)
	chain = chain[:runtime.Callers(own, chain)]
	if top := slices.IndexFunc(chain, func(pc uintptr) bool {
		return strings.HasSuffix(runtime.FuncForPC(pc-1).Name(), "threads.(*group).call")
	}); top >= 0 {
		chain = chain[:top+1]
	}
	if len(chain) > len(g.chain) {
		g.chain = make([]uintptr, len(chain))
	}
	g.locals = append(g.locals, local{chain: chain})
	return &g.locals[len(g.locals)-1]
}

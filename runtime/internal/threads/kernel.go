package threads

import (
	"fmt"
	"iter"
	"path"
	"runtime"
	"strings"
	"sync"
)

// A Grid is an explicit kernel's threads. Unused dimensions have size 1, and Local divides Global.
type Grid struct{ Global, Local [3]int }

// A Fault is a thread's panic.
type Fault struct {
	Pos   string // "file.go:line"
	Value any

	thread int // in row-major order; the lowest is reported
}

// A Thread is one thread of a kernel.
type Thread struct {
	Grid         *Grid
	Local, Group [3]int

	group *group
	yield func(finished bool) bool
}

// A group runs one work-group at a time, on one goroutine. Threads take turns from barrier to barrier.
type group struct {
	body    func(*Thread)
	threads []Thread
	resume  []func() (finished, ok bool)
	stop    []func()
	waiting []int
	locals  []local
	chain   []uintptr // room for the longest of theirs
	fault   *Fault
	direct  bool // the threads are being called, not resumed
}

// RunKernel runs body for each thread of the grid, on at most size goroutines.
func RunKernel(size int, grid Grid, body func(*Thread)) (fault *Fault) {
	var mu sync.Mutex
	var all, idle []*group
	nx, ny, nz := grid.Global[0]/grid.Local[0], grid.Global[1]/grid.Local[1], grid.Global[2]/grid.Local[2]
	new(Team).Run(size, int64(nx*ny*nz), func(item int64) {
		mu.Lock()
		if len(idle) == 0 {
			all = append(all, newGroup(&grid, body))
			idle = append(idle, all[len(all)-1])
		}
		g := idle[len(idle)-1]
		idle = idle[:len(idle)-1]
		mu.Unlock()

		n := int(item)
		g.run([3]int{n % nx, n / nx % ny, n / nx / ny})

		mu.Lock()
		idle = append(idle, g)
		mu.Unlock()
	})
	for _, g := range all {
		for _, stop := range g.stop {
			stop()
		}
		if g.fault != nil && (fault == nil || g.fault.thread < fault.thread) {
			fault = g.fault
		}
	}
	return fault
}

func newGroup(grid *Grid, body func(*Thread)) *group {
	nx, ny, nz := grid.Local[0], grid.Local[1], grid.Local[2]
	g := &group{body: body, threads: make([]Thread, nx*ny*nz)}
	for n := range g.threads {
		g.threads[n] = Thread{Grid: grid, Local: [3]int{n % nx, n / nx % ny, n / nx / ny}, group: g}
	}
	return g
}

func (g *group) run(id [3]int) {
	g.waiting, g.direct = g.waiting[:0], false
	for i := range g.locals {
		g.locals[i].memory = nil
	}
	for n := range g.threads {
		g.threads[n].Group = id
	}
	for n := range g.threads {
		if !g.step(n) {
			g.waiting = append(g.waiting, n)
		} else if n == 0 && g.fault == nil {
			// All threads reach a barrier or none does, so the others need no coroutine.
			g.direct = true
			for n := 1; n < len(g.threads); n++ {
				g.call(&g.threads[n])
			}
			return
		}
	}
	for len(g.waiting) > 0 {
		still := g.waiting[:0]
		for _, n := range g.waiting {
			if !g.step(n) {
				still = append(still, n)
			}
		}
		g.waiting = still
	}
}

// step runs the nth thread up to its next barrier, and reports whether it has ended instead.
func (g *group) step(n int) (finished bool) {
	for len(g.resume) <= n {
		t := &g.threads[len(g.resume)]
		resume, stop := iter.Pull(func(yield func(bool) bool) {
			t.yield = yield
			for g.call(t); yield(true); {
				g.call(t)
			}
		})
		g.resume, g.stop = append(g.resume, resume), append(g.stop, stop)
	}
	finished, _ = g.resume[n]()
	return finished
}

func (g *group) call(t *Thread) {
	defer func() {
		if v := recover(); v != nil {
			size := t.Grid.Global
			n := t.Global(0) + size[0]*(t.Global(1)+size[1]*t.Global(2))
			if g.fault == nil || n < g.fault.thread {
				g.fault = &Fault{Pos: panicLine(), Value: v, thread: n}
			}
		}
	}()
	g.body(t)
}

// panicLine returns the line of the user's code that is panicking.
func panicLine() string {
	var pcs [32]uintptr
	frames := runtime.CallersFrames(pcs[:runtime.Callers(2, pcs[:])])
	for {
		f, more := frames.Next()
		ours := strings.Contains(f.Function, "nugo-gpu/nugo/runtime/") && !strings.HasSuffix(f.File, "_test.go")
		if !more || !ours && !strings.HasPrefix(f.Function, "runtime.") {
			return fmt.Sprintf("%s:%d", path.Base(f.File), f.Line)
		}
	}
}

// Global returns the thread's index in the grid.
func (t *Thread) Global(dim int) int { return t.Group[dim]*t.Grid.Local[dim] + t.Local[dim] }

// Barrier returns once every thread of the group that has not ended has called it.
func (t *Thread) Barrier() {
	if t.group.direct {
		panic("only part of the group reaches this barrier")
	}
	t.yield(false)
}

// A Handle is nu.Thread, which must not show a Thread's fields.
type Handle struct{ thread *Thread }

// HandleOf returns t's handle.
func HandleOf(t *Thread) Handle { return Handle{t} }

// Thread returns the handle's thread.
func (h Handle) Thread() *Thread { return h.thread }

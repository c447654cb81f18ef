package record

import (
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

// A CPU driver runs kernels on threads of its own, whose samples a profile shows as <unknown>.
// Go asks a function for the stack of such a thread, and ours answers with that of the loop's launch.

// stackWords is the room that Go gives for an answer, which a zero ends.
const stackWords = 32

// A blame is the stack of a launch under way.
type blame [stackWords]uintptr

var (
	// blamed is read by traceback, in a signal handler. A sample that meets a change may mix two stacks.
	blamed blame
	// tracebackAddress is set in assembly.
	tracebackAddress unsafe.Pointer

	install  sync.Once
	underWay []*blame // under mu; the oldest is likeliest to be running

	profiling atomic.Bool
	askedAt   atomic.Int64
)

// traceback follows C's convention, and is not for Go to call.
func traceback() //nolint:unused // tracebackAddress points to it.

// isProfiling reports whether the timer of Go's CPU profiler is set. It asks once a millisecond at most.
func isProfiling() bool {
	if now, asked := Now(), askedAt.Load(); asked == 0 || now-asked > int64(time.Millisecond) {
		const profileTimer = 2
		var timer struct{ interval, value syscall.Timeval }
		_, _, errno := syscall.RawSyscall(syscall.SYS_GETITIMER, profileTimer, uintptr(unsafe.Pointer(&timer)), 0)
		profiling.Store(errno == 0 && timer.interval != syscall.Timeval{})
		askedAt.Store(now)
	}
	return profiling.Load()
}

func startBlame() *blame {
	install.Do(func() {
		defer func() { _ = recover() }() // The program has a function of its own, which then knows the driver's stacks.
		runtime.SetCgoTraceback(0, tracebackAddress, nil, nil)
	})
	var pcs [mostFrames + stackWords]uintptr
	stack, b := pcs[:runtime.Callers(2, pcs[:])], new(blame)
	for i := range stack {
		if f, _ := runtime.CallersFrames(stack[i : i+1]).Next(); isUsers(f) {
			copy(b[:stackWords-1], stack[i:])
			break
		}
	}
	mu.Lock()
	defer mu.Unlock()
	underWay = append(underWay, b)
	blamed = *underWay[0]
	return b
}

func (b *blame) end() {
	mu.Lock()
	defer mu.Unlock()
	if underWay = slices.DeleteFunc(underWay, func(other *blame) bool { return other == b }); len(underWay) > 0 {
		blamed = *underWay[0]
	} else {
		blamed[0] = 0
	}
}

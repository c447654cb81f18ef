package engine

import (
	"os"
	"sync/atomic"

	"github.com/nugo-gpu/nugo/runtime/internal/goroutine"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

// A Line is the scope that the functions on one goroutine's stack share. A callee finds it by its
// goroutine, so that no function changes its signature, and none needs a second version.
type Line struct {
	Scope
	// Open says that the next function to enter is called directly by one that will bring the data back.
	Open bool
	// Ahead says, further, that the caller confirms the scope, and takes a late result.
	Ahead bool
	// Arguments and Result are on their way between a caller and a callee.
	Arguments [4]*Late
	Result    *Late

	owner atomic.Uintptr
	next  atomic.Pointer[Line]
	_     [64]byte // other goroutines write the neighbours
}

const lineBits = 8

// lines are chains, by a hash of the goroutine. A line is used again, and never freed.
var lines [1 << lineBits]Line

// keeping says that lines are worth their few nanoseconds: some loop has gone to a device, or is told to. It is never cleared.
var keeping atomic.Bool

// MayHaveLine reports whether any goroutine may have a line.
func MayHaveLine() bool { return keeping.Load() }

// WantsLine reports whether a caller should claim a line.
func WantsLine() bool { return keeping.Load() || !settings.IsAutomatic() && isDeviceNamed() }

// isDeviceNamed does not load the settings, which the program may change until its first launch.
func isDeviceNamed() bool {
	if os.Getenv("NU_DEVICE") != "" {
		keeping.Store(true)
	}
	return keeping.Load()
}

func bucket(id uintptr) *Line { return &lines[uint64(id)*0x9e3779b97f4a7c15>>(64-lineBits)] }

// FindLine returns this goroutine's line, or nil.
func FindLine() *Line {
	id := goroutine.ID()
	for l := bucket(id); l != nil && id != 0; l = l.next.Load() {
		if l.owner.Load() == id {
			return l
		}
	}
	return nil
}

// ClaimLine gives this goroutine, which has no line, an empty one. It returns nil if goroutines cannot be told apart.
func ClaimLine() *Line {
	id := goroutine.ID()
	if id == 0 {
		return nil
	}
	l := bucket(id)
	for !l.owner.CompareAndSwap(0, id) {
		if l.next.Load() == nil {
			l.next.CompareAndSwap(nil, new(Line))
		}
		l = l.next.Load()
	}
	return l
}

// Release gives up an empty line.
func (l *Line) Release() { l.owner.Store(0) }

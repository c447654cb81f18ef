// Package pages moves arrays that loops stream over again and again onto huge pages.
//
// Where Linux gives those only on request, Go's heap has none, and a loop that is bound by
// memory takes up to a third longer for it. No address or content changes.
package pages

import (
	"sync"
	"unsafe"
)

const (
	hugePage = 2 << 20
	// Least is the smallest array that is worth it: one that a core's table of small pages cannot cover.
	Least = 8 << 20
	// patience is the passes to wait for. A move takes one core the time that some fifty passes
	// gain by it, and a program that has made this many mostly goes on to make more.
	patience = 16
)

// A tally counts the passes over the arrays that were seen last.
type tally struct {
	sync.Mutex
	arrays [32]array
	next   int // the entry to replace
}

// An array is known by numbers alone, so that it can be collected.
type array struct {
	address, size uintptr
	passes        int
}

// pass counts one, and reports whether it is time to move the array. That comes again
// at each doubling, since another array may have taken the place of the first.
func (t *tally) pass(address, size uintptr) bool {
	t.Lock()
	defer t.Unlock()
	for i := range t.arrays {
		if a := &t.arrays[i]; a.address == address && a.size == size {
			a.passes++
			return a.passes >= patience && a.passes&(a.passes-1) == 0
		}
	}
	t.arrays[t.next], t.next = array{address, size, 1}, (t.next+1)%len(t.arrays)
	return false
}

var (
	seen   tally
	moving sync.Mutex // so that moves take one core at most
)

// Streamed notes that a loop has passed over some memory. In time, that is moved in the background.
func Streamed(data []byte) {
	if len(data) >= Least && seen.pass(uintptr(unsafe.Pointer(&data[0])), uintptr(len(data))) && onRequest() {
		go move(data)
	}
}

// toPage returns the bytes up to the first boundary of a huge page.
func toPage(data []byte) uintptr { return -uintptr(unsafe.Pointer(&data[0])) % hugePage }

// move goes a page at a time, which is as long as another thread or the program's exit may have to wait.
func move(data []byte) {
	moving.Lock()
	defer moving.Unlock()
	for data = data[toPage(data):]; len(data) >= hugePage && collapse(data[:hugePage]) == nil; {
		data = data[hugePage:]
	}
}

package engine

import (
	"encoding/json"
	"fmt"
	"math"
	"math/bits"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/nugo-gpu/nugo/runtime/internal/cache"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

// A history is what placement remembers of a loop: from this run of the program, and from earlier ones.
type history struct {
	work       atomic.Int64  // the cost of its launches, up to repaysBuild; counted only if it is not exact
	deviceRate atomic.Uint64 // the bits of the seconds that an operation took there, if its cost is a guess
	launched   atomic.Bool   // on a device

	mu      sync.Mutex
	classes map[[2]int]*timings
	spent   float64 // the seconds of its timed launches

	shelf              cache.Shelf
	key                string // empty until the ledger has been read
	ledger             ledger
	known              bool // there was a ledger
	counted, hasty     bool // this run is among its Unfinished; among its Hasty
	isFirst, isOverdue bool
	hasKernel          bool // one has been built or loaded in this run

	// Since the last review: the loop's seconds with a kernel ready, and those that the device has saved. Each comes twice as late.
	since, saved, review float64
}

// A ledger is what one run of a program tells the next about a loop.
type ledger struct {
	// Unfinished counts the runs in a row that had use for a kernel, and ended before it was built.
	Unfinished int `json:"unfinished,omitempty"`
	// Hasty counts the same of runs in which the loop took too little time to be worth a wait.
	Hasty int `json:"hasty,omitempty"`
	// NoGain says that the device was no quicker than the host.
	NoGain bool `json:"noGain,omitempty"`
}

// The seconds that a program must have spent in its loops for the driver to be loaded, and a kernel built or loaded.
const (
	forAKnownGain = 0.01
	forABuild     = 0.2
	forAWait      = 0.1 // in the loop itself
	forAChance    = 1.0 // until then it gains a lead over plain Go, which giving a core to the compiler does not use up
)

const (
	maxUnfinished   = 3
	firstReview     = 0.03 // seconds
	leastGain       = 0.1  // of the loop's time
	leastShareOfAll = 0.02 // of the time of all loops, for one to have its kernel built
)

// allSpent is the nanoseconds of all timed launches.
var allSpent atomic.Int64

// class returns the timings of launches within a factor of two of this one. Few long iterations are not like many short ones.
func (h *history) class(trips, cost int64) *timings {
	const many = 1 << 10
	key := [2]int{bits.Len64(uint64(min(trips, many))), bits.Len64(uint64(cost))}
	h.mu.Lock()
	defer h.mu.Unlock()
	t := h.classes[key]
	if t == nil {
		if t = new(timings); h.classes == nil {
			h.classes = map[[2]int]*timings{}
		}
		h.classes[key] = t
	}
	return t
}

// note takes in that work of this cost has taken these seconds in p, or was not timed if they are zero.
func (h *history) note(t *timings, p place, cost int64, seconds float64) {
	took, onHost := t.add(p, float64(cost), seconds)
	allSpent.Add(int64(took * 1e9))
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.spent += took; !t.built.Load() || onHost == 0 {
		return
	}
	if h.since += took; p == onDevice {
		h.saved += onHost - took
	}
	if h.since >= max(h.review, firstReview) && t.isSettled() {
		h.store(ledger{Unfinished: h.ledger.Unfinished, NoGain: h.saved < leastGain*h.since})
		h.since, h.saved, h.review = 0, 0, 2*h.since
	}
}

// An urgency says when a loop wants its kernel.
type urgency int

const (
	notYet  urgency = iota
	welcome         // in the background
	needed          // likewise, and a run that ends without it is counted
	overdue         // so many have been counted that the launch waits
)

// urgency returns that of a loop which has this many seconds to go on goroutines.
func (h *history) urgency(config *settings.Settings, id string, ahead float64) urgency {
	h.mu.Lock()
	defer h.mu.Unlock()
	own, all := h.spent+ahead, float64(allSpent.Load())/1e9+ahead
	if !h.hasKernel && own < min(max(forAKnownGain, leastShareOfAll*all), forABuild) {
		return notYet
	}
	h.read(config, id)
	switch slight := all < forABuild || own < forAWait; {
	case !h.hasKernel && (h.isFirst || h.ledger.NoGain) && all < forAChance:
		if h.isFirst && !slight {
			h.count()
		}
		return notYet
	case slight && !h.hasKernel && !h.hasty:
		l := h.ledger
		if l.Hasty >= maxUnfinished && all < math.Ldexp(forABuild, l.Hasty-maxUnfinished) {
			return notYet
		}
		l.Hasty, h.hasty = l.Hasty+1, true
		h.store(l)
		return welcome
	case slight:
		return welcome
	case h.isOverdue:
		return overdue
	}
	return needed
}

// open reads the ledger, so that builds are noted in it.
func (h *history) open(config *settings.Settings, id string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.read(config, id)
}

func (h *history) read(config *settings.Settings, id string) {
	if h.key != "" {
		return
	}
	h.shelf = cache.Shelf{Root: config.Cache, Folder: "placement", Format: "nugo-placement-1"}
	h.key = cache.Key(id, fmt.Sprint(device.Installed(), runtime.GOMAXPROCS(0)))
	h.known = json.Unmarshal(h.shelf.Load(h.key), &h.ledger) == nil
	h.isFirst, h.isOverdue = !h.known, h.ledger.Unfinished >= maxUnfinished
}

// noteUnfinished counts this run as one that ends before a kernel is built, until that proves wrong.
func (h *history) noteUnfinished() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.count()
}

func (h *history) count() {
	if !h.counted {
		h.counted = true
		l := h.ledger
		l.Unfinished++
		h.store(l)
	}
}

// noteBuilt records that a kernel is ready. One that only had to be loaded says nothing of the others that the loop may need.
func (h *history) noteBuilt(loaded bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	l := h.ledger
	if !loaded {
		l.Unfinished = 0
	} else if h.counted {
		l.Unfinished = max(l.Unfinished-1, 0)
	}
	h.hasKernel, h.counted, l.Hasty = true, false, 0
	h.store(l)
}

// noteUseless records that the device cannot run the loop.
func (h *history) noteUseless() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.store(ledger{NoGain: true})
}

func (h *history) store(l ledger) {
	if h.key != "" && (l != h.ledger || !h.known) {
		h.ledger, h.known = l, true
		text, _ := json.Marshal(l)     // plain data cannot fail
		_ = h.shelf.Store(h.key, text) // costs only time
	}
}

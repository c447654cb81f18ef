package engine

import (
	"runtime"
	"slices"
	"sync"
	"time"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
	"github.com/nugo-gpu/nugo/runtime/internal/record"
	"github.com/nugo-gpu/nugo/runtime/internal/threads"
)

// A Frame is launch.Frame.
type Frame struct {
	Words []uint64
	Mem   []unsafe.Pointer
	run   *run
	// watcher, if not nil, takes the prints.
	watcher *watcher
}

// hostState is what a launch on goroutines needs.
type hostState struct {
	frame   Frame
	team    threads.Team
	step    func(*Frame, int64)
	body    func(item int64) // calls step
	call    call
	scratch [][]byte
	records []uint64
	mu      sync.Mutex // guards the run's fault and prints
}

// Fault reports a failed check.
func (f *Frame) Fault(iteration int64, check int, x, y int64) {
	r := f.run
	r.host.mu.Lock()
	defer r.host.mu.Unlock()
	if r.fault == nil || iteration < r.fault.Iteration {
		r.fault = &plan.Fault{Iteration: iteration, Check: check, X: x, Y: y}
	}
}

// Print reports a println statement.
func (f *Frame) Print(iteration int64, statement int, args []uint64) {
	if f.watcher != nil {
		f.watcher.see(statement, args)
		return
	}
	r := f.run
	r.host.mu.Lock()
	defer r.host.mu.Unlock()
	r.prints = append(r.prints, printed{iteration, statement, slices.Clone(args)})
}

// nowhere stands for an empty operand.
var nowhere [16]uint64

// onGoroutines runs a marked loop's host variant.
func (r *run) onGoroutines(why string) error {
	if err := r.reclaim("a loop runs on goroutines"); err != nil {
		return err
	}
	// With -race, Go forbids pointer arithmetic that leads from one allocation to another.
	r.placeRows(!coherence.RaceDetector)
	r.pieces = r.pieces[:0]
	p, err := r.addPiece(0, r.trips, nil)
	if err == nil {
		err = r.borrow(true, "a loop runs on goroutines")
	}
	if err != nil {
		return err
	}
	h := r.newFrame(p)
	r.startOutcome()
	var start int64
	if record.On() {
		start = record.Now()
	}
	size, printed := runtime.GOMAXPROCS(0), len(r.prints)
	if r.automatic && r.work < r.small.cheap.Load() {
		size = 1
	} else if device.IsBusy() && size > 1 {
		size-- // a helper that shared its core with the compiler would hold up every launch
	}
	var setUp time.Duration
	if r.hasTables && r.timings != nil {
		setUp = time.Since(r.began)
	}
	for i, step := range p.variant.Steps {
		h.step = p.variant.steps[i]
		h.team.Run(size, p.number(step.Global[0]), h.body)
	}
	if setUp > 0 && 2*setUp > time.Since(r.began) {
		r.timings.isLaden.Store(true)
	}
	r.scatter()
	r.merge(h.records)
	r.orderPrints(printed)
	r.ranOnHost(why, start)
	return nil
}

func (r *run) newFrame(p *piece) *hostState {
	h := &r.host
	if h.body == nil {
		h.body = func(item int64) { h.step(&h.frame, item) }
	}
	mem := h.frame.Mem[:0]
	for k := range r.ops {
		if mem = append(mem, r.ops[k].base); mem[k] == nil {
			mem[k] = unsafe.Pointer(&nowhere)
		}
	}
	h.scratch = resize(h.scratch, len(p.variant.Scratch))
	for i, n := range p.variant.Scratch {
		if size := max(p.number(n), 1); int64(len(h.scratch[i])) < size {
			h.scratch[i] = device.Aligned(size, 128)
		}
		mem = append(mem, unsafe.Pointer(&h.scratch[i][0]))
	}
	words := int(p.number(p.variant.Records)) * r.Record
	if h.records = resize(h.records, words+1)[:words]; r.Record > 0 {
		mem = append(mem, unsafe.Pointer(unsafe.SliceData(h.records)))
	}
	h.frame = Frame{Words: r.fillWords(p), Mem: mem, run: r}
	return h
}

// ranOnHost records a launch on goroutines.
func (r *run) ranOnHost(why string, start int64) {
	if record.On() {
		record.Emit(&record.Event{Kind: record.Host, Name: r.Name, Pos: r.Pos, Dur: record.Now() - start, Why: "it ran on goroutines: " + why, Quicker: r.quicker})
	}
}

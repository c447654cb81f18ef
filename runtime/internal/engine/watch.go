package engine

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/settings"
)

// A watcher follows a loop's iterations in order, and finds the first two that meet at an element.
// Comparing results would find them only if the device happened to run them the other way round.
type watcher struct {
	r       *run
	shadows []shadow // for each operand
	meeting error
}

// A shadow has a cell for each grain of an operand that has been used.
type shadow struct {
	grain int64 // the size of the smallest access
	pages map[int64]*[pageCells]cell
}

const pageCells = 256

// A cell remembers enough of the accesses to a grain to tell whether the next meets any of them.
type cell struct {
	reader, updater, writer *visit
	changed                 bool // iterations that store what is there already do not disturb each other
}

// A visit is one access by one iteration.
type visit struct {
	*plan.Access
	index [plan.MaxIndices]int64
	depth int // how many of index count
}

// apart reports whether v and w belong to iterations that may run in either order.
func (v *visit) apart(w *visit) bool {
	if w == nil {
		return false
	}
	n := min(v.depth, w.depth)
	return !slices.Equal(v.index[:n], w.index[:n])
}

// replace makes v the witness in a cell if it is apart from more iterations than the one there.
func (v *visit) replace(witness **visit) {
	if w := *witness; w == nil || !v.apart(w) && v.depth > w.depth {
		*witness = v
	}
}

func (v *visit) String() string {
	var index any = v.index[:v.depth]
	if v.depth == 1 {
		index = v.index[0]
	}
	return fmt.Sprintf("iteration %d %s it (%s at %s)", index, v.Does, v.Text, v.Pos)
}

// enter records a visit, and returns an earlier one that it meets, if any.
func (c *cell) enter(v *visit, changes bool) *visit {
	earlier := [...]*visit{nil, c.updater, nil}
	if c.changed || changes {
		earlier[0] = c.writer
	}
	switch v.Does {
	case plan.Reads:
		v.replace(&c.reader)
	case plan.Updates:
		earlier = [...]*visit{c.writer, nil, c.reader}
		v.replace(&c.updater)
	case plan.Writes:
		if changes {
			earlier[2], c.changed = c.reader, true
		} else {
			earlier[0] = nil
		}
		if changes || c.writer == nil {
			c.writer = v
		}
	}
	if i := slices.IndexFunc(earlier[:], v.apart); i >= 0 {
		return earlier[i]
	}
	return nil
}

// see takes what the variant prints before an access.
func (w *watcher) see(access int, words []uint64) {
	v := &visit{Access: &w.r.Watched[access], depth: len(words) - 2}
	for i, word := range words[2:] {
		v.index[i] = int64(word)
	}
	offset, s := int64(words[0]), &w.shadows[v.Operand]
	stored, present := binary.LittleEndian.AppendUint64(make([]byte, 0, 8), words[1]), bytesAt(unsafe.Add(w.r.ops[v.Operand].base, offset), v.Size)
	for at := int64(0); at < v.Size && w.meeting == nil; at += s.grain {
		n := (offset + at) / s.grain
		page := s.pages[n/pageCells]
		if page == nil {
			page = new([pageCells]cell)
			s.pages[n/pageCells] = page
		}
		changes := v.Does != plan.Reads && !slices.Equal(stored[at:][:s.grain], present[at:][:s.grain])
		if earlier := page[n%pageCells].enter(v, changes); earlier != nil {
			w.meeting = fmt.Errorf("its iterations are not independent: two meet at %s: %v, and then %v; "+
				"give each iteration its own element, or remove //nu:work", strings.TrimSuffix(w.r.element(v.Operand, offset, v.Size), ","), earlier, v)
		}
	}
}

// isWatched reports whether a launch first tests the user's word.
func (in *instance) isWatched(config *settings.Settings) bool {
	return len(in.Watched) > 0 && (config.Check || coherence.RaceDetector)
}

// watch runs the loop in order on a copy of its data, and returns an error that names the first two iterations that meet.
func (r *run) watch(scope *Scope, roots []Root) error {
	defer r.free()
	defer r.unmakeRows()
	if !scope.IsEmpty() {
		r.scope = scope.held
	}
	err := r.bind(roots)
	if err == nil {
		err = r.isolate()
	}
	var p *piece
	items := r.trips
	if r.pieces = r.pieces[:0]; err == nil {
		if p, err = r.addPiece(0, r.trips, nil); r.Order != nil { // which has no other variant, and one item for all its iterations
			err, items = nil, 1
		}
	}
	if _, refused := errors.AsType[refusal](err); refused {
		return nil // the original loop will run, so the order is Go's
	} else if err != nil {
		return err
	}
	v := r.variants[slices.IndexFunc(r.variants, func(v *variant) bool { return v.Target == plan.Watch })]
	r.evaluate(p, v)
	w := &watcher{r: r, shadows: make([]shadow, len(r.ops))}
	for _, a := range r.Watched {
		if s := &w.shadows[a.Operand]; s.pages == nil || a.Size < s.grain {
			*s = shadow{a.Size, map[int64]*[pageCells]cell{}}
		}
	}
	frame := &r.newFrame(p).frame
	frame.watcher = w
	for i := int64(0); i < items && r.fault == nil && w.meeting == nil; i++ {
		v.steps[0](frame, i)
	}
	frame.watcher = nil
	return w.meeting
}

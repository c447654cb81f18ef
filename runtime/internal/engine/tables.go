package engine

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/plan"
	"github.com/nugo-gpu/nugo/runtime/internal/coherence"
	"github.com/nugo-gpu/nugo/runtime/internal/device"
)

// tables is a launch's slices of slices, in the form that kernels take.
type tables struct {
	words    [][]int64 // for each operand that is a table: offset, length and capacity of each element
	rows     []row     // of the operands that hold elements, by address
	gathered []segment
	graph    graph
	backup   []byte // see backUp
}

// A row is one non-empty slice of a table.
type row struct {
	home    unsafe.Pointer
	size    int64
	operand int32
	entry   int32 // in the table, which is the operand before
}

func (w *row) addresses() span { return span{Hi: w.size}.Shift(addressOf(w.home)) }

// A segment is rows that touch or overlap, and their place in the gathered operand.
type segment struct {
	row
	offset int64
	before []byte // the gathered operand as it was, if it may be written
}

const entryWords = 3

func (t *tables) reset() {
	clear(t.rows)
	clear(t.gathered)
	t.rows, t.gathered = t.rows[:0], t.gathered[:0]
	t.graph.reset()
}

// findRows builds the tables, but for the offsets of the rows.
func (r *run) findRows() error {
	t := &r.tables
	t.words = resize(t.words, len(r.ops))
	for k := range r.ops {
		t.words[k] = t.words[k][:0]
	}
	for k := range r.ops {
		if o := &r.ops[k]; o.Table && o.Kind != plan.Rows {
			r.addHeaders(k, o.home, o.homeSize)
		}
	}
	for k := range r.ops {
		if o := &r.ops[k]; o.Table {
			o.base, o.size = unsafe.Pointer(unsafe.SliceData(t.words[k])), 8*int64(len(t.words[k]))
		}
	}
	// Rows that are only read, where they are, need no order.
	if len(r.Values.Classes) > 0 || slices.ContainsFunc(r.ops, func(o operand) bool { return o.Kind == plan.Rows && o.mayWrite }) {
		t.sortRows()
	}
	if err := r.distinctRows(); err != nil {
		return err
	}
	return r.findObjects()
}

func (t *tables) sortRows() {
	slices.SortFunc(t.rows, func(a, b row) int { return cmp.Compare(uintptr(a.home), uintptr(b.home)) })
}

// addHeaders appends size bytes of the user's slices or strings to the kth operand's table.
func (r *run) addHeaders(k int, headers unsafe.Pointer, size int64) {
	t, next := &r.tables, r.ops[k+1].source
	for at := int64(0); at < size; at += r.ops[k].headers {
		data, n, h := next.header(unsafe.Add(headers, at))
		var offset int64
		if next.Table {
			offset = 8 * int64(len(t.words[k+1]))
			r.addHeaders(k+1, data, n*next.Elem)
		} else if n*next.Elem > 0 {
			t.rows = append(t.rows, row{data, n * next.Elem, int32(k + 1), int32(len(t.words[k]) / entryWords)})
		}
		t.words[k] = append(t.words[k], offset, int64(h.len), int64(h.cap))
	}
}

// distinctRows refuses a loop that may write memory which a row shares with anything else.
func (r *run) distinctRows() error {
	var end, writtenEnd int64
	for i := range r.tables.rows {
		w := &r.tables.rows[i]
		at, o := w.addresses(), &r.ops[w.operand]
		shared := at.Lo < writtenEnd || o.mayWrite && at.Lo < end
		if end = max(end, at.Hi); o.mayWrite {
			writtenEnd = end
		}
		for k := range r.ops {
			other := &r.ops[k]
			shared = shared || (o.mayWrite || other.mayWrite) && !other.Table && at.Overlaps(other.extent())
		}
		for _, v := range r.watched {
			shared = shared || (o.mayWrite || v.isResult) && at.Overlaps(v.addresses)
		}
		if shared {
			return refusal("a row of " + o.Name + " overlaps other data")
		}
	}
	return nil
}

// placeRows fills in the rows' offsets: to where they are, or to a gathered copy.
func (r *run) placeRows(inPlace bool) {
	t := &r.tables
	if !r.hasTables || r.isolated { // isolate has gathered them
		return
	}
	if t.gathered = t.gathered[:0]; !inPlace {
		t.sortRows()
	}
	r.placeObjects(inPlace)
	for k := range r.ops {
		o := &r.ops[k]
		if o.Kind != plan.Rows || o.Table || o.Class > 0 {
			continue
		}
		o.base, o.size, o.scattered = nil, 0, inPlace
		if !inPlace {
			r.gather(k)
			continue
		}
		for _, w := range t.rows {
			if int(w.operand) == k {
				o.base = cmp.Or(o.base, w.home)
				t.words[k-1][entryWords*w.entry] = addressOf(w.home) - addressOf(o.base)
			}
		}
	}
}

// gather copies the kth operand's rows together.
func (r *run) gather(k int) {
	t, o, first := &r.tables, &r.ops[k], len(r.tables.gathered)
	for _, w := range t.rows {
		if int(w.operand) != k {
			continue
		}
		at := w.addresses()
		if n := len(t.gathered); n == first || t.gathered[n-1].addresses().Hi <= at.Lo {
			// The copy keeps each address modulo 8.
			t.gathered = append(t.gathered, segment{row: w, offset: o.size + (at.Lo-o.size)&7})
		}
		s := &t.gathered[len(t.gathered)-1]
		s.size = s.addresses().Hull(at).Len()
		o.size = s.offset + s.size
		t.words[k-1][entryWords*w.entry] = s.offset + at.Lo - s.addresses().Lo
	}
	data := device.Aligned(o.size, 128)
	o.base = unsafe.Pointer(unsafe.SliceData(data))
	for _, s := range t.gathered[first:] {
		coherence.Snapshot(data[s.offset:], bytesAt(s.home, s.size))
	}
	if o.mayWrite {
		before := slices.Clone(data)
		for i := range t.gathered[first:] {
			t.gathered[first+i].before = before
		}
	}
}

// scatter stores back what the launch changed in gathered rows.
func (r *run) scatter() {
	for _, s := range r.tables.gathered {
		if s.before != nil && !r.isolated {
			coherence.StoreChanged(bytesAt(s.home, s.size), s.before[s.offset:], bytesAt(unsafe.Add(r.ops[s.operand].base, s.offset), s.size))
		}
	}
}

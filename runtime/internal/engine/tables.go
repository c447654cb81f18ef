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
	parts    []coherence.Part // of one operand
	kept     bool             // the rows and the words are copies that outlive the launch
	graph    graph
	backup   backup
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
	clear(t.parts[:cap(t.parts)])
	t.rows, t.gathered, t.kept = t.rows[:0], t.gathered[:0], false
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
	r.pointAtWords()
	// Rows that are only read, where they are, need no order.
	if len(r.Values.Classes) > 0 || slices.ContainsFunc(r.ops, func(o operand) bool { return o.Kind == plan.Rows && o.mayWrite }) {
		t.sortRows()
	}
	if err := r.distinctRows(); err != nil {
		return err
	}
	return r.findObjects()
}

func (r *run) pointAtWords() {
	for k := range r.ops {
		if o, words := &r.ops[k], r.tables.words[k]; o.Table {
			o.base, o.size = unsafe.Pointer(unsafe.SliceData(words)), 8*int64(len(words))
		}
	}
}

func (t *tables) sortRows() {
	slices.SortFunc(t.rows, func(a, b row) int { return cmp.Compare(uintptr(a.home), uintptr(b.home)) })
}

// addHeaders appends size bytes of the user's slices or strings to the kth operand's table.
func (r *run) addHeaders(k int, headers unsafe.Pointer, size int64) {
	t, next := &r.tables, r.ops[k+1].source
	count := int(size / r.ops[k].headers)
	if t.words[k] = slices.Grow(t.words[k], entryWords*count); !next.Table {
		t.rows = slices.Grow(t.rows, count)
	}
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
	if !slices.ContainsFunc(r.ops, func(o operand) bool { return o.mayWrite }) && !slices.ContainsFunc(r.watched, func(v variable) bool { return v.isResult }) {
		return nil
	}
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
	r.pointAtWords()
	_ = r.placeObjects(inPlace) // the callers have emptied the scope
	for k := range r.ops {
		o := &r.ops[k]
		if o.Kind != plan.Rows || o.Table || o.Class > 0 || o.staged {
			continue
		}
		o.base, o.size, o.array, o.scattered, t.kept = nil, 0, nil, inPlace, false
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

// layOut gives the kth operand's rows, which are sorted, their places in a copy. It returns the copy's parts.
func (r *run) layOut(k int) []coherence.Part {
	t, o := &r.tables, &r.ops[k]
	parts := t.parts[:0]
	var last span // the addresses of the last part
	o.size = 0
	for _, w := range t.rows {
		if int(w.operand) != k {
			continue
		}
		at := w.addresses()
		if last.Hi <= at.Lo {
			// The copy keeps each address modulo 8.
			parts, last = append(parts, coherence.Part{Home: w.home, Offset: o.size + (at.Lo-o.size)&7}), at
		}
		p := &parts[len(parts)-1]
		last = last.Hull(at)
		p.Size, o.size = last.Len(), p.Offset+last.Len()
		t.words[k-1][entryWords*w.entry] = p.Offset + at.Lo - last.Lo
	}
	t.parts = parts
	return parts
}

// gather copies the kth operand's rows together, for this launch.
func (r *run) gather(k int) {
	t, o := &r.tables, &r.ops[k]
	parts := r.layOut(k)
	data := coherence.Gathered(parts, o.size)
	o.base = unsafe.Pointer(unsafe.SliceData(data))
	var before []byte
	if o.mayWrite {
		before = slices.Clone(data)
	}
	for _, w := range t.rows {
		if len(parts) > 0 && int(w.operand) == k && w.home == parts[0].Home {
			w.size = parts[0].Size
			t.gathered, parts = append(t.gathered, segment{w, parts[0].Offset, before}), parts[1:]
		}
	}
}

// keepRows is placeRows for copies that outlive the launch: in the scope, or under nu.Keep.
func (r *run) keepRows(scope *coherence.Scope) (err error) {
	t := &r.tables
	t.sortRows()
	t.gathered, t.kept = t.gathered[:0], true
	if err := r.placeObjects(false); err != nil {
		return err
	}
	device.Mu.Lock()
	defer device.Mu.Unlock()
	for k := 0; err == nil && k < len(r.ops); k++ {
		if o := &r.ops[k]; o.Kind == plan.Rows && !o.Table && o.Class == 0 {
			parts := r.layOut(k)
			if o.base, o.array, o.scattered = nil, nil, false; o.size > 0 && !o.mayWrite && coherence.AnyKept() {
				o.array = coherence.KeptGathered(parts, o.size)
			}
			if o.array != nil {
				o.base, _, _ = o.array.Memory()
			} else if o.size > 0 {
				o.base, err = scope.Gather(parts, o.size, o.mayWrite, o.Name, r.Pos)
			}
		}
	}
	r.pointAtWords()
	for k := 0; err == nil && k < len(r.ops); k++ {
		if o := &r.ops[k]; o.Table && o.size > 0 {
			o.base, err = scope.Intern(bytesAt(o.base, o.size), o.Name, r.Pos)
		}
	}
	return err
}

// scatter stores back what the launch changed in gathered rows.
func (r *run) scatter() {
	for _, s := range r.tables.gathered {
		if s.before != nil && !r.isolated {
			coherence.StoreChanged(bytesAt(s.home, s.size), s.before[s.offset:], bytesAt(unsafe.Add(r.ops[s.operand].base, s.offset), s.size))
		}
	}
}

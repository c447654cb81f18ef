package interp

import (
	encoding "encoding/binary"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// Memory is bytes, and who has touched each. It belongs to one Machine.
type Memory struct {
	Bytes []byte
	// Undefined says that a byte may not be read before it is written.
	Undefined bool

	stamps []stamp
	tags   map[int64]uint64
}

// A Region is the part of a Memory that a Mem stands for. Regions may overlap.
type Region struct {
	*Memory
	// Start is the place in Bytes of offset 0.
	Start int64
	// Read and Write are the offsets of the bytes that may be read and written.
	Read, Write plan.Interval
}

// Region returns size bytes from start on, all of which may be read and written.
func (m *Memory) Region(start, size int64) Region {
	all := plan.Interval{Lo: 0, Hi: size - 1}.Meet(plan.Any)
	return Region{m, start, all, all}
}

// Word returns the value of kind k that starts at a byte.
func (m *Memory) Word(k ir.Kind, at int64) uint64 {
	switch b := m.Bytes[at:]; k.Size() {
	case 1:
		return wrap(k, uint64(b[0]))
	case 2:
		return wrap(k, uint64(encoding.LittleEndian.Uint16(b)))
	case 4:
		return wrap(k, uint64(encoding.LittleEndian.Uint32(b)))
	default:
		return encoding.LittleEndian.Uint64(b)
	}
}

// SetWord undoes Word.
func (m *Memory) SetWord(k ir.Kind, at int64, word uint64) {
	for i := range k.Size() {
		m.Bytes[at+i] = byte(word >> (8 * i))
	}
}

// Written reports whether a run has written a byte.
func (m *Memory) Written(at int64) bool {
	return len(m.stamps) > 0 && m.stamps[at][writing]|m.stamps[at][updating] != 0
}

// Reset gives m a copy of other bytes, untouched, for use by another Machine.
func (m *Memory) Reset(bytes []byte) {
	m.Bytes, m.stamps, m.tags = append(m.Bytes[:0], bytes...), m.stamps[:0], nil
}

func (m *Memory) forget() {
	clear(m.stamps)
	clear(m.tags)
}

// A clock counts turns. A turn is one work-item's run from a barrier to the next.
// Groups run one after another, and so do the phases between their barriers. So the
// numbers of the turns that began the launch, the group and the phase tell which turns could have overlapped this one.
type clock struct {
	now, launch, groupStart, phase uint32
	// fenced is the first turn after the last barrier that ordered global memory too, and width the turns in a phase.
	fenced, width uint32
}

func (c *clock) concurrent(turn uint32, space ir.Space) bool {
	switch {
	case turn == c.now || turn < c.launch || space == ir.Private:
		return false
	case turn >= c.phase || turn < c.groupStart:
		return true
	}
	return space == ir.Global && turn >= c.fenced && (c.now-turn)%c.width != 0
}

// A stamp has, for each use, a turn that made it: one that is still concurrent, if there is any.
type stamp [3]uint32

type use int

const (
	reading use = iota
	writing
	updating // atomically
)

var useNames = [...]string{"a read", "a write", "an atomic update"}

// A region is a Mem in one run. That of private memory is each work-item's own.
type region struct {
	Region
	mem *ir.Mem
	// watched says that its bytes may be undefined, or written in this run.
	watched bool
}

// bind finds the regions of the program's memory.
func (m *Machine) bind() {
	p := m.program
	mems := slices.Clip(p.mems)
	if m.byTag = m.byTag[:0]; p.tagged {
		for _, mem := range m.Tags {
			if !slices.Contains(mems, mem) {
				mems = append(mems, mem)
			}
			m.byTag = append(m.byTag, int32(slices.Index(mems, mem)))
		}
	}
	m.regions = m.regions[:0]
	for _, mem := range mems {
		r, ok := m.Regions[mem]
		switch {
		case mem.Space == ir.Private:
			r = (*Memory)(nil).Region(0, mem.Size)
		case mem.Space == ir.Local:
			r = (&Memory{Bytes: make([]byte, mem.Size), Undefined: true}).Region(0, mem.Size)
		case !ok:
			r = new(Memory).Region(0, 0)
		}
		m.regions = append(m.regions, region{Region: r, mem: mem})
	}
	for i := range m.regions {
		r := &m.regions[i]
		r.watched = r.Memory == nil || r.Undefined || p.tagged
		for k, written := range p.written {
			r.watched = r.watched || written && r.overlaps(&m.regions[k].Region)
		}
		if r.watched && r.Memory != nil && len(r.stamps) == 0 {
			r.stamps = append(r.stamps, make([]stamp, len(r.Bytes))...)
		}
	}
}

func (r *Region) overlaps(other *Region) bool {
	a, b := r.Read.Hull(r.Write), other.Read.Hull(other.Write)
	return r.Memory == other.Memory && r.Start+a.Lo <= other.Start+b.Hi && other.Start+b.Lo <= r.Start+a.Hi
}

func (m *Machine) allocate(it *item, index int32) {
	if it.private == nil {
		it.private = make([]*Memory, len(m.regions))
	}
	if size := m.regions[index].mem.Size; it.private[index] == nil {
		it.private[index] = &Memory{Bytes: make([]byte, size), Undefined: true, stamps: make([]stamp, size)}
	}
	it.private[index].forget()
}

func (m *Machine) access(it *item, in *instruction) {
	s, frame, index := in.stmt, it.frame, in.target
	if index < 0 {
		tag := frame[in.c]
		if tag-1 >= uint64(len(m.byTag)) {
			m.fail(it, s, "tag %d names no memory", tag)
		}
		index = m.byTag[tag-1]
	}
	r := &m.regions[index]
	if r.mem.Space == ir.Private {
		if it.private == nil || it.private[index] == nil {
			m.fail(it, s, "%s has not been allocated", r.mem.Name)
		}
		r.Memory = it.private[index]
	}
	size, gathered, each := in.kind.Size(), s.Args[0].Type.Lanes > 0, int64(1)
	if s.Do == ir.Store {
		each = int64(len(in.args) - 1)
	}
	if s.Manner == ir.Aligned && int64(frame[in.args[0]])%(size*int64(in.lanes)) != 0 {
		m.fail(it, s, "a vector at offset %d of %s is not aligned", frame[in.args[0]], r.mem.Name)
	}
	for lane := range in.lanes {
		if in.b != none && frame[in.b+lane] == 0 {
			if in.to != none {
				frame[in.to+lane] = 0
			}
			continue
		}
		offset := int64(frame[in.args[0]]) + int64(lane)*each*size
		if gathered {
			offset = int64(frame[in.args[0]+lane])
		}
		switch {
		case in.kind == ir.Tag:
			m.moveTag(it, in, r, offset, lane)
		case s.Do == ir.Load:
			frame[in.to+lane] = r.Word(in.kind, m.touch(it, in, r, offset, reading))
		case s.Do == ir.Store:
			for k, value := range in.args[1:] {
				r.SetWord(in.kind, m.touch(it, in, r, offset+int64(k)*size, writing), frame[value+lane])
			}
		default:
			m.update(it, in, r, offset, lane)
		}
	}
}

func (m *Machine) update(it *item, in *instruction, r *region, offset int64, lane int32) {
	at := m.touch(it, in, r, offset, updating)
	old, value := r.Word(in.kind, at), it.frame[in.args[1]+lane]
	switch {
	case in.op == ir.Eq && old == value:
		value = it.frame[in.args[2]+lane]
	case in.op == ir.Eq:
		value = old
	case in.op != ir.Const:
		value = binary(in.op, in.kind, old, value)
	}
	if r.SetWord(in.kind, at, value); in.to != none {
		it.frame[in.to+lane] = old
	}
}

// moveTag loads or stores a tag, which lies beside the bytes. Those in a table name its rows.
func (m *Machine) moveTag(it *item, in *instruction, r *region, offset int64, lane int32) {
	if offset < r.Read.Lo || offset > r.Read.Hi {
		m.fail(it, in.stmt, "a tag at offset %d is outside %s", offset, r.mem.Name)
	}
	switch {
	case in.stmt.Do == ir.Store:
		if r.tags == nil {
			r.tags = map[int64]uint64{}
		}
		r.tags[r.Start+offset] = it.frame[in.args[1]+lane]
	case r.mem.Rows != nil:
		it.frame[in.to+lane] = uint64(slices.Index(m.Tags, r.mem.Rows) + 1)
	default:
		it.frame[in.to+lane] = r.tags[r.Start+offset]
	}
}

// touch checks and notes one scalar's access, and returns its place in the region's Bytes.
func (m *Machine) touch(it *item, in *instruction, r *region, offset int64, u use) int64 {
	size, at, allowed := in.kind.Size(), r.Start+offset, r.Write
	if u == reading {
		allowed = r.Read
	}
	if offset < allowed.Lo || offset > allowed.Hi-size+1 {
		m.fail(it, in.stmt, "%s of %d bytes at offset %d of %s is outside %d..%d", useNames[u], size, offset, r.mem.Name, allowed.Lo, allowed.Hi)
	}
	if at&(size-1) != 0 {
		m.fail(it, in.stmt, "%s of %d bytes at offset %d of %s is not aligned", useNames[u], size, offset, r.mem.Name)
	}
	if !r.watched {
		return at
	}
	stamps := r.stamps[at : at+size]
	for i := range stamps {
		s := &stamps[i]
		if r.Undefined && u != writing && s[writing] == 0 {
			m.fail(it, in.stmt, "%s at offset %d of %s finds it undefined", useNames[u], offset, r.mem.Name)
		}
		for earlier, turn := range s {
			if (use(earlier) != u || u == writing) && m.concurrent(turn, r.mem.Space) {
				m.fail(it, in.stmt, "%s at offset %d of %s races with %s by another work-item", useNames[u], offset, r.mem.Name, useNames[earlier])
			}
		}
		if !m.concurrent(s[u], r.mem.Space) {
			s[u] = m.now
		}
	}
	return at
}

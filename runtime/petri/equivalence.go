package petri

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// The counters only ever rise, so a thread that loops would have no end of
// markings. But all that matters of a number is how far it lies beyond the
// finished commands. A search therefore compares the GPU's tokens by those
// distances, and leaves out whatever has finished.

// A sketch is a token being described in that way.
type sketch struct {
	g *GPU
	m *Marking
	b []byte
}

func (g *GPU) addEquivalence() {
	describe(g, g.cpu, func(*sketch, thread) {})
	describe(g, g.program, func(s *sketch, in instruction) { s.add(int64(in.index)) })
	describe(g, g.finished, func(*sketch, progress) {})
	describe(g, g.passed, func(*sketch, logicalProgress) {})
	describe(g, g.counter, func(*sketch, counter) {}) // follows from the commands
	describe(g, g.queued, (*sketch).command)
	describe(g, g.running, (*sketch).command)
	describe(g, g.bus, func(s *sketch, t transfer) {
		s.command(t.command)
		s.add(t.left, bit(t.sending))
	})
	describe(g, g.logical, func(s *sketch, q logicalQueue) {
		// A new step would wait for the whole queue; a command that joins an open one, for less.
		if s.beyondGate(q.device, q.count) > 0 && q.open {
			s.add(s.beyondGate(q.device, q.gate))
			s.clock(q.before)
		}
	})
	describe(g, g.ram, func(s *sketch, h hostCopy) {
		s.storage(h.storage)
		s.spans(h.zeros)
	})
	describe(g, g.device, func(s *sketch, d deviceCopy) { s.storage(d.storage) })
}

func describe[C any](g *GPU, p Place[C], draw func(*sketch, C)) {
	p.describe = func(m *Marking, _ int64, v any) string {
		s := sketch{g, m, make([]byte, 0, 32)}
		draw(&s, v.(C))
		return string(s.b)
	}
}

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

func (s *sketch) add(numbers ...int64) {
	for _, n := range numbers {
		s.b = binary.AppendVarint(s.b, n)
	}
}

func (s *sketch) beyond(t Ticket) int64 {
	if line := s.m.tokens[s.g.finished.index][t.Stream.Key()]; len(line) > 0 {
		t.Number -= line[0].value.(progress).number
	}
	return max(t.Number, 0)
}

func (s *sketch) beyondGate(device uint16, n int64) int64 {
	if line := s.m.tokens[s.g.passed.index][int64(device)]; len(line) > 0 {
		n -= line[0].value.(logicalProgress).count
	}
	return max(n, 0)
}

func (s *sketch) clock(c clock) {
	if len(c) > 1 {
		c = slices.SortedFunc(slices.Values(c), func(a, b Ticket) int { return cmp.Compare(a.Stream.Key(), b.Stream.Key()) })
	}
	for _, t := range c {
		if n := s.beyond(t); n > 0 {
			s.add(n, t.Stream.Key())
		}
	}
	s.add(0)
}

func (s *sketch) command(c *command) {
	s.add(int64(c.Op), c.Bytes, s.beyondGate(c.Stream.Device, c.gate), int64(len(c.Uses)))
	for _, u := range c.Uses {
		s.add(u.Array, u.Offset, u.Bytes, bit(u.Reads), bit(u.Writes))
	}
	s.clock(c.after)
	s.clock(c.before)
}

func (s *sketch) spans(set spans) {
	s.add(int64(len(set)))
	for _, t := range set {
		s.add(t.lo, t.hi)
	}
}

func (s *sketch) storage(st storage) {
	s.add(st.bytes)
	s.spans(st.valid)
	all := st.touches
	if len(all) > 1 {
		all = slices.SortedFunc(slices.Values(all), func(a, b *touch) int { return cmp.Compare(a.by.Stream.Key(), b.by.Stream.Key()) })
	}
	for _, t := range all {
		for ; t != nil && s.beyond(t.by) > 0; t = t.earlier {
			s.add(s.beyond(t.by), t.by.Stream.Key(), t.span.lo, t.span.hi, bit(t.writes))
		}
	}
	s.add(0)
}

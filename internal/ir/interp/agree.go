package interp

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/nugo-gpu/nugo/internal/ir"
)

// A Case is the data on which [Agree] compares two lists. The zero Case draws it all.
type Case struct {
	Seed uint64
	// Inputs fixes variables, as words. The others are drawn: integers from 0 to 19, floats from -4 to 4.
	Inputs map[*ir.Var]int64
	// Sizes fixes the bytes of global memory. The others have 16 KiB.
	// Each is filled with small numbers of the kind that its first access moves.
	Sizes map[*ir.Mem]int64
	// Overlaps puts memory on top of other memory.
	Overlaps map[*ir.Mem]Overlap
	// Before and After are the lists' work-items.
	Before, After Grid
}

// An Overlap says that memory starts some bytes, not fewer than 0, into other memory.
type Overlap struct {
	With  *ir.Mem
	Bytes int64
}

// Agree runs a list, and what a pass has made of it, on the same data. It returns an error if either commits
// a violation or if they differ: in their fault or, without one, in their reductions or in the global memory that before uses.
// Other global memory is after's scratch, and starts undefined.
func Agree(before, after []*ir.Stmt, c Case) error {
	programs := [2]*Program{Compile(before), Compile(after)}
	random := rand.New(rand.NewPCG(c.Seed, 0))
	draw := func(k ir.Kind) uint64 {
		switch {
		case k.IsFloat():
			return fromFloat(k, float64(random.IntN(9)-4))
		case k == ir.Bool:
			return random.Uint64N(2)
		}
		return random.Uint64N(20)
	}
	want := &Machine{Inputs: map[*ir.Var]uint64{}, Regions: map[*ir.Mem]Region{}}
	got := &Machine{Inputs: want.Inputs, Regions: map[*ir.Mem]Region{}}
	for _, v := range append(programs[0].Inputs(), programs[1].Inputs()...) {
		want.Inputs[v] = draw(v.Type.Kind)
		if word, fixed := c.Inputs[v]; fixed {
			want.Inputs[v] = uint64(word)
		}
	}
	size := func(m *ir.Mem) int64 {
		if n, fixed := c.Sizes[m]; fixed {
			return n
		}
		return 16 << 10
	}
	var firsts []*ir.Stmt // the first access to each
	ir.Walk(before, func(s *ir.Stmt) {
		if s.IsAccess() && s.Mem.Space == ir.Global && !slices.ContainsFunc(firsts, func(first *ir.Stmt) bool { return first.Mem == s.Mem }) {
			firsts = append(firsts, s)
		}
	})
	for _, s := range firsts {
		o, k := c.Overlaps[s.Mem], s.Moved().Kind
		owner := cmp.Or(o.With, s.Mem)
		if want.Regions[owner].Memory == nil {
			want.Regions[owner], got.Regions[owner] = new(Memory).Region(0, size(owner)), new(Memory).Region(0, size(owner))
		}
		data, copied := want.Regions[owner].Memory, got.Regions[owner].Memory
		for at := int64(len(data.Bytes)); at < max(size(owner), o.Bytes+size(s.Mem)); at += k.Size() {
			data.Bytes = append(data.Bytes, make([]byte, k.Size())...)
			data.SetWord(k, at, draw(k))
		}
		copied.Bytes = slices.Clone(data.Bytes)
		want.Regions[s.Mem], got.Regions[s.Mem] = data.Region(o.Bytes, size(s.Mem)), copied.Region(o.Bytes, size(s.Mem))
	}
	for _, m := range programs[1].mems {
		if m.Space == ir.Global && got.Regions[m].Memory == nil {
			got.Regions[m] = (&Memory{Bytes: make([]byte, size(m)), Undefined: true}).Region(0, size(m))
		}
	}
	if err := want.Run(programs[0], c.Before); err != nil {
		return fmt.Errorf("before: %w", err)
	}
	if err := got.Run(programs[1], c.After); err != nil {
		return fmt.Errorf("after: %w", err)
	}
	if err := got.SameResults(want); err != nil || want.Fault != nil {
		return err
	}
	for _, s := range firsts {
		k, x, y := s.Moved().Kind, got.Regions[s.Mem], want.Regions[s.Mem]
		for at := int64(0); at+k.Size() <= size(s.Mem); at += k.Size() {
			if a, b := x.Word(k, x.Start+at), y.Word(k, y.Start+at); !Equal(k, a, b) {
				return fmt.Errorf("%s has %v at offset %d, and should have %v", s.Mem.Name, Value(k, a), at, Value(k, b))
			}
		}
	}
	return nil
}

// SameResults returns an error if m's fault differs from want's, whatever the iteration's number, or without a fault if a reduction does.
func (m *Machine) SameResults(want *Machine) error {
	if a, b := m.Fault, want.Fault; a != nil || b != nil {
		if a == nil || b == nil || a.Check != b.Check || a.X != b.X || a.Y != b.Y {
			return fmt.Errorf("the fault is %+v, and should be %+v", a, b)
		}
		return nil
	}
	for _, results := range []map[*ir.Reduction]*Result{want.Results, m.Results} {
		for r := range results {
			zero := &Result{Words: make([]uint64, len(r.Targets))}
			for i, t := range r.Targets {
				k, a, b := t.Var.Type.Kind, cmp.Or(m.Results[r], zero).Words[i], cmp.Or(want.Results[r], zero).Words[i]
				if !Equal(k, a, b) {
					return fmt.Errorf("%s is %v, and should be %v", t.Name, Value(k, a), Value(k, b))
				}
			}
		}
	}
	return nil
}

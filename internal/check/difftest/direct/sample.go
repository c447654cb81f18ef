package direct

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"unsafe"

	"github.com/nugo-gpu/nugo/internal/check/difftest/trial"
	"github.com/nugo-gpu/nugo/internal/ir"
	"github.com/nugo-gpu/nugo/internal/ir/interp"
	"github.com/nugo-gpu/nugo/internal/plan"
)

// A sample is one trial's data, bound to a loop as the runtime would bind it.
type sample struct {
	*trial.Trial
	f      *ir.Func
	roots  []reflect.Value
	params []uint64
	trips  int64
	// arena has a copy of all operands. Those that overlap in Go overlap there.
	arena   []byte
	extents map[*ir.Mem]extent
	// pieces are the Go memory that is in the arena.
	pieces []*piece

	want outcome
	// shared has the operands that several iterations may update at any size.
	shared map[*ir.Mem]bool
}

// An extent is the bytes of the arena that an operand has.
type extent struct{ start, size int64 }

// A piece is a slice's elements, a row's, or a variable.
type piece struct {
	mem   *ir.Mem
	home  []byte
	start int64
}

func (p *piece) address() int64 { return int64(uintptr(unsafe.Pointer(unsafe.SliceData(p.home)))) }

// An outcome is what a launch leaves.
type outcome struct {
	arena   []byte
	results []uint64 // for each target of each reduction
	panic   string   // its text, if there is one
}

// bind reports false if the runtime would leave the loop to plain Go whatever its variants.
func (s *sample) bind(header *plan.Header) bool {
	for _, p := range s.f.Params {
		s.params = append(s.params, wordOf(s.follow(p.Path), p.Part))
	}
	word := func(b plan.Bound) uint64 {
		if b.Param < 0 {
			return uint64(b.Const)
		}
		return s.params[b.Param]
	}
	s.trips, _ = header.Trips(word(header.Low), word(header.High), word(header.Step))
	s.layOut()
	return s.trips > 0
}

// follow returns the variable at the end of a path, or the zero Value behind a nil pointer.
func (s *sample) follow(p plan.Path) reflect.Value {
	v := s.roots[p.Root].Elem()
	for _, step := range p.Steps {
		switch index, err := strconv.Atoi(step); {
		case !v.IsValid():
		case step == "*":
			v = v.Elem()
		case err == nil:
			v = v.Index(index)
		default:
			v = v.FieldByName(step)
		}
	}
	return v
}

func wordOf(v reflect.Value, part plan.Part) uint64 {
	float := func(x float64, bits int) uint64 {
		if bits == 32 {
			return uint64(math.Float32bits(float32(x)))
		}
		return math.Float64bits(x)
	}
	switch {
	case part == plan.IsNil && (!v.IsValid() || v.IsNil()):
		return 1
	case part == plan.IsNil || !v.IsValid():
		return 0
	case part == plan.Len:
		return uint64(v.Len())
	case part == plan.Cap:
		return uint64(v.Cap())
	case part == plan.Address:
		return uint64(v.UnsafeAddr())
	case part == plan.Data:
		return uint64(v.Pointer())
	case part == plan.Real:
		return float(real(v.Complex()), v.Type().Bits()/2)
	case part == plan.Imag:
		return float(imag(v.Complex()), v.Type().Bits()/2)
	case v.CanInt():
		return uint64(v.Int())
	case v.CanFloat():
		return float(v.Float(), v.Type().Bits())
	case v.CanUint():
		return v.Uint()
	case v.Bool():
		return 1
	}
	return 0
}

// bytesOf returns the memory of a slice's elements, or of any other variable.
func bytesOf(v reflect.Value) []byte {
	switch {
	case !v.IsValid():
		return nil
	case v.Kind() == reflect.String:
		return append(make([]byte, 0, v.Len()+8), v.String()...)
	case v.Kind() == reflect.Slice: // the harness leaves none with spare capacity
		return unsafe.Slice((*byte)(v.UnsafePointer()), uintptr(v.Len())*v.Type().Elem().Size())
	}
	return unsafe.Slice((*byte)(v.Addr().UnsafePointer()), v.Type().Size())
}

// layOut copies the operands into the arena.
func (s *sample) layOut() {
	for _, m := range s.f.Operands {
		switch o := m.Operand; {
		case o.Kind == plan.Constant:
			aligned := make([]uint64, len(o.Data)/8+1)
			s.pieces = append(s.pieces, &piece{mem: m, home: append(bytesOf(reflect.ValueOf(aligned))[:0], o.Data...)})
		case o.Kind == plan.Rows:
			for _, row := range s.follow(o.Path).Seq2() {
				s.pieces = append(s.pieces, &piece{mem: m, home: bytesOf(row)})
			}
		case !o.Table:
			s.pieces = append(s.pieces, &piece{mem: m, home: bytesOf(s.follow(o.Path))})
		}
	}
	var shift, end int64 // from addresses to places, and the address at which the arena ends
	for _, p := range slices.SortedFunc(slices.Values(s.pieces), func(a, b *piece) int { return cmp.Compare(a.address(), b.address()) }) {
		if p.address() >= end {
			shift = (int64(len(s.arena)) - p.address() + 7) &^ 7
		}
		p.start, end = p.address()+shift, max(end, p.address()+int64(len(p.home)))
		s.arena = append(s.arena, make([]byte, end+shift-int64(len(s.arena)))...)
		copy(s.arena[p.start:], p.home)
	}
	s.extents = map[*ir.Mem]extent{}
	s.arena = append(s.arena, make([]byte, -len(s.arena)&7)...)
	all := extent{0, int64(len(s.arena))}
	for _, p := range s.pieces {
		if p.mem.Table == nil {
			s.extents[p.mem] = extent{p.start, int64(len(p.home))}
			continue
		}
		table := cmp.Or(s.extents[p.mem.Table], extent{start: int64(len(s.arena))})
		length := uint64(int64(len(p.home)) / p.mem.Operand.Elem)
		for _, word := range []uint64{uint64(p.start), length, length} {
			s.arena = binary.LittleEndian.AppendUint64(s.arena, word)
		}
		s.extents[p.mem], s.extents[p.mem.Table] = all, extent{table.start, table.size + 24}
	}
}

// initial returns the values that the reductions start from.
func (s *sample) initial() (words []uint64) {
	for _, t := range targets(s.f) {
		words = append(words, wordOf(s.follow(t.Path), t.Part))
	}
	return words
}

func targets(f *ir.Func) (all []*ir.Param) {
	for _, r := range f.Reductions {
		all = append(all, r.Targets...)
	}
	return all
}

// current returns the outcome that Go's memory holds now.
func (s *sample) current() outcome {
	arena := slices.Clone(s.arena)
	for _, p := range s.pieces {
		copy(arena[p.start:], p.home)
	}
	return outcome{arena: arena, results: s.initial()}
}

// compare returns the first difference between an outcome and the sample's.
func (s *sample) compare(got outcome) error {
	if got.panic != s.want.panic {
		return fmt.Errorf("the panic is %q, and should be %q", got.panic, s.want.panic)
	} else if got.panic != "" {
		return nil
	}
	for i, t := range targets(s.f) {
		if k, a, b := t.Var.Type.Kind, got.results[i], s.want.results[i]; !interp.Equal(k, a, b) {
			return fmt.Errorf("%s is %v, and should be %v", t.Name, interp.Value(k, a), interp.Value(k, b))
		}
	}
	if bytes.Equal(got.arena, s.want.arena) {
		return nil
	}
	// NaNs and padding may differ.
	x, y := interp.Memory{Bytes: got.arena}, interp.Memory{Bytes: s.want.arena}
	for _, p := range s.pieces {
		for _, field := range p.mem.Fields {
			k := kinds[field.Type]
			for element := int64(0); element < int64(len(p.home)); element += p.mem.Stride {
				for i := range field.Count {
					at := p.start + element + field.Offset + i*k.Size()
					if a, b := x.Word(k, at), y.Word(k, at); !interp.Equal(k, a, b) && !s.mayRound(p.mem, k, b) {
						return fmt.Errorf("%s[%d] has %v, and should have %v", p.mem.Name, element/p.mem.Stride, interp.Value(k, a), interp.Value(k, b))
					}
				}
			}
		}
	}
	return nil
}

// mayRound reports whether a result may depend on the order of its terms. The generator's histograms add
// small whole numbers, but nugo takes for a histogram any element that it cannot show to be one iteration's own.
func (s *sample) mayRound(m *ir.Mem, k ir.Kind, want uint64) bool {
	x, isFloat := interp.Value(k, want).(float64)
	return isFloat && s.shared[m] && (x != math.Trunc(x) || math.Abs(x) > 1<<20)
}

var kinds = func() map[string]ir.Kind {
	byName := map[string]ir.Kind{}
	for k := range ir.Tag {
		byName[k.String()] = k
	}
	return byName
}()

package interp

import "github.com/nugo-gpu/nugo/internal/ir"

// A Result is the state of a reduction.
type Result struct {
	Words []uint64 // one for each target

	// chosen says that a numbered iteration has been selected, and winner which.
	chosen bool
	winner int64
}

func (m *Machine) reduce(it *item, in *instruction) {
	s := in.stmt
	if m.Results == nil {
		m.Results = map[*ir.Reduction]*Result{}
	}
	if m.Results[s.Reduction] == nil {
		m.Results[s.Reduction] = &Result{Words: make([]uint64, len(s.Reduction.Targets))}
	}
	result, args := m.Results[s.Reduction], make([]uint64, 0, 8)
	for lane := range width(s.Args[0].Type) {
		if in.b != none && it.frame[in.b+lane] == 0 {
			continue
		}
		args = args[:0]
		for i, r := range in.args {
			args = append(args, it.frame[r+min(lane, width(s.Args[i].Type)-1)])
		}
		result.add(s.Reduction, s.Args[0].Type.Kind, args)
	}
}

// add contributes values, the first of kind k. Those of a selection may be followed by the iteration's number.
func (have *Result) add(r *ir.Reduction, k ir.Kind, args []uint64) {
	words := have.Words
	switch {
	case r.Selects():
		lesser, greater := args[0], words[0]
		if r.Greatest {
			lesser, greater = greater, lesser
		}
		numbered, winsTie := len(args) > len(words), r.Op == ir.Le
		if numbered && have.chosen {
			winsTie = int64(args[len(words)]) >= have.winner == (r.Op == ir.Le)
		}
		wins := binary(ir.Lt, k, lesser, greater) == 1 || winsTie && binary(ir.Eq, k, lesser, greater) == 1
		if r.Last && winsTie || !r.Last && wins {
			copy(words, args)
			have.chosen, have.winner = numbered, int64(args[len(args)-1])
		}
	case len(args) == 2:
		a, b, c, d := toFloat(k, words[0]), toFloat(k, words[1]), toFloat(k, args[0]), toFloat(k, args[1])
		// The conversions keep the products from being fused with the sums.
		words[0], words[1] = fromFloat(k, float64(a*c)-float64(b*d)), fromFloat(k, float64(a*d)+float64(b*c))
	default:
		words[0] = binary(r.Op, k, words[0], args[0])
	}
}

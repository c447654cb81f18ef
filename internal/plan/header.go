package plan

import "math/bits"

// MaxIterations bounds the iterations of a nest, so that a fault can name one in 47 bits.
const MaxIterations = 1 << 47

// A Header is the outermost loop: for i := Low; i Cmp High; i += Step, or
// i -= Step if Down. Cmp is <, <=, >, >= or !=. A range loop is given in the same form.
type Header struct {
	Low    Bound  `json:"low"`
	High   Bound  `json:"high"`
	Step   Bound  `json:"step"`
	Cmp    string `json:"cmp"`
	Down   bool   `json:"down,omitempty"`
	Bits   int    `json:"bits"`
	Signed bool   `json:"signed,omitempty"`
}

// A Bound is the word of a Param or, if Param is negative, Const.
type Bound struct {
	Param int   `json:"param"`
	Const int64 `json:"const,omitempty"`
}

// Trips counts the loop's iterations, given the words of its three bounds. It
// reports false if only the original loop can tell: the step is zero or leads
// away from the bound, the index would wrap, or there are over MaxIterations.
func (h *Header) Trips(low, high, step uint64) (n int64, ok bool) {
	top := ^uint64(0) >> (64 - h.Bits)
	down := h.Down
	if h.Signed {
		// Shift the range of the index to 0..top, which keeps its order.
		half := top>>1 + 1
		low, high = low+half, high+half
		if int64(step) < 0 {
			step, down = -step, !down
		}
	}
	unequal := h.Cmp == "!="
	if h.Cmp[0] == '>' || unequal && down {
		low, high, down = top-low, top-high, !down
	}
	if unequal && low != high && (low > high || step == 0 || (high-low)%step != 0) {
		return 0, false
	}
	inclusive := len(h.Cmp) == 2 && !unequal
	if low > high || low == high && !inclusive {
		return 0, true
	}
	if down || step == 0 {
		return 0, false
	}
	last := high - low
	if !inclusive {
		last--
	}
	if step != 1 {
		last /= step
	}
	end, carry := bits.Add64(low+last*step, step, 0)
	if carry != 0 || end > top || last >= MaxIterations {
		return 0, false
	}
	return int64(last) + 1, true
}

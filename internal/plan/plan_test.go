package plan

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// number favours the values at which arithmetic goes wrong.
func number(r *rand.Rand) int64 {
	near := []int64{0, 0, 0, 63, 1 << 31, 1 << 32, 1 << 62, math.MaxInt64}[r.IntN(8)]
	if r.IntN(2) == 0 {
		near = -near
	}
	return near + r.Int64N(9) - 4
}

func around(r *rand.Rand, v int64) Interval {
	return Point(v).Hull(Point([]int64{v, v + r.Int64N(5) - 2, number(r)}[r.IntN(3)]))
}

func TestIntervalsHoldEveryResult(t *testing.T) {
	truth := map[bool]int64{true: 1}
	ops := map[Op]func(a, b int64) int64{
		OpAdd: func(a, b int64) int64 { return a + b }, OpSub: func(a, b int64) int64 { return a - b },
		OpMul: func(a, b int64) int64 { return a * b }, OpDiv: func(a, b int64) int64 { return a / b },
		OpRem: func(a, b int64) int64 { return a % b }, OpURem: func(a, b int64) int64 { return int64(uint64(a) % uint64(b)) },
		OpShl: func(a, b int64) int64 { return a << uint64(b) }, OpShr: func(a, b int64) int64 { return a >> uint64(b) },
		OpUShr: func(a, b int64) int64 { return int64(uint64(a) >> uint64(b)) },
		OpAnd:  func(a, b int64) int64 { return a & b }, OpMix: func(a, b int64) int64 { return a ^ b },
		OpMin: func(a, b int64) int64 { return min(a, b) }, OpMax: func(a, b int64) int64 { return max(a, b) },
		OpLE: func(a, b int64) int64 { return truth[a <= b] },
	}
	for op, exact := range ops {
		r := rand.New(rand.NewPCG(1, uint64(op)))
		for range 50_000 {
			a, b := number(r), number(r)
			if b == 0 && OpDiv <= op && op <= OpURem {
				continue
			}
			if x, y := around(r, a), around(r, b); !Point(exact(a, b)).Within(op.Apply(x, y)) {
				t.Fatalf("%v of %v and %v is %v, which lacks %d, for %d and %d", op, x, y, op.Apply(x, y), exact(a, b), a, b)
			}
		}
	}
}

func TestSolveAgreesWithEnumeration(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	small := func() Interval { lo := r.Int64N(9) - 4; return Interval{lo, lo + r.Int64N(5)} }
	for range 5000 {
		args, sums := []Interval{small()}, []int64{0}
		for range 1 + r.IntN(3) {
			stride, x := r.Int64N(41)-20, small()
			args = append(args, Point(stride), x)
			var next []int64
			for v := x.Lo; v <= x.Hi; v++ {
				for _, s := range sums {
					next = append(next, s+stride*v)
				}
			}
			sums = next
		}
		want := Point(0)
		for _, s := range sums {
			if Point(s).Within(args[0]) {
				want = Point(1)
			}
		}
		require.Equal(t, want, Solve(args), "%v", args)
	}
}

func TestSolveIsQuickOnRowMajorLayouts(t *testing.T) {
	const n = 1 << 20
	rows, columns := Interval{1, n - 1}, Interval{1 - n, n - 1}
	assert.Equal(t, Point(0), Solve([]Interval{{-7, 7}, Point(8 * n), rows, Point(8), columns}))
	assert.Equal(t, Point(1), Solve([]Interval{{-7, 7}, Point(8 * (n - 1)), rows, Point(8), columns}))
}

func tripsOf[T int8 | uint8](t *testing.T, signed bool) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 20_000 {
		low, high, step := T(r.Int()), T(r.Int()), T(r.IntN(9)-4)
		h := Header{Cmp: []string{"<", "<=", ">", ">="}[r.IntN(4)], Down: r.IntN(2) == 0, Bits: 8, Signed: signed}
		holds := func(i T) bool {
			return map[string]bool{"<": i < high, "<=": i <= high, ">": i > high, ">=": i >= high}[h.Cmp]
		}
		var want int64
		plain := true
		for i := low; holds(i) && plain; want++ {
			next := int(i) + int(step)
			if h.Down {
				next = int(i) - int(step)
			}
			plain, i = int(T(next)) == next && step != 0, T(next)
		}
		got, ok := h.Trips(uint64(low), uint64(high), uint64(step))
		require.Equal(t, plain, ok, "%+v from %d to %d by %d", h, low, high, step)
		if ok {
			require.Equal(t, want, got, "%+v from %d to %d by %d", h, low, high, step)
		}
	}
}

func TestTripsAgreeWithTheLoop(t *testing.T) {
	tripsOf[int8](t, true)
	tripsOf[uint8](t, false)
}

func TestProgramsAreStoredAsText(t *testing.T) {
	const text = `["param 0","count","range 0 7","mul 1 2","add 4 3"]`
	var p Program
	require.NoError(t, json.Unmarshal([]byte(text), &p))
	vals := make([]Interval, len(p)+1)
	p.Eval(vals, &Inputs{Params: []uint64{5}, Count: 3})
	assert.Equal(t, Interval{15, 22}, vals[5])

	again, err := json.Marshal(p)
	require.NoError(t, err)
	assert.JSONEq(t, text, string(again))
	assert.ErrorContains(t, json.Unmarshal([]byte(`["sqrt 1"]`), &p), `unknown operation "sqrt"`)
}

func TestHarmlessOverlap(t *testing.T) {
	// Two operands of which iteration k touches the eight bytes from 16*k.
	vals := []Interval{None, Point(100), Point(16), {0, 7}}
	use := Use{Strides: []Node{2}, Rest: 3}
	v := Variant{Trips: []Node{1}, Uses: []Use{use, use}}
	for distance, want := range map[int64]bool{0: true, 8: true, -8: true, 12: false, 16: false, -32: false, 1600: true} {
		assert.Equal(t, want, v.Harmless(vals, 0, 1, distance), "at a distance of %d", distance)
	}
	v.Distinct = true
	assert.False(t, v.Harmless(vals, 0, 1, 0))
}
